package main

import (
	"acpfs/internal/catalog"
	"acpfs/internal/search"
	"acpfs/internal/view/table"
)

// addTurnColumns adds what --live says of a session. A terminal has that below the row instead.
func (p *sessionPrinter) addTurnColumns() {
	turn := []sessionColumn{
		textField("waitsFor", func(v search.Verdict) string { return string(v.Session.Turn.WaitsFor) }),
		textField("call", func(v search.Verdict) string { return v.Session.Turn.Call }),
	}
	switch p.table.Style {
	case table.TSV:
		status := textField("status", func(v search.Verdict) string { return v.Session.Info.Status })
		p.table.Columns = append(append(p.table.Columns, status), turn...)
	case table.JSON:
		p.table.Columns = append(p.table.Columns, turn...)
	}
}

var turnWords = map[catalog.Need]string{
	catalog.Answer: "waits for your answer", catalog.Prompt: "waits for a prompt", "": "works",
}

// turnLine says how a live session stands. It is "" for any other.
func turnLine(turn *catalog.Turn) string {
	switch {
	case turn == nil:
		return ""
	case turn.Call == "":
		return turnWords[turn.WaitsFor]
	}
	return turnWords[turn.WaitsFor] + ": " + turn.Call
}
