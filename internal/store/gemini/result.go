package gemini

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decodeProgress shows how a call has changed since it was last logged.
func decodeProgress(r *store.Record, now, before *call) {
	if now.hasEnded() && !before.hasEnded() {
		decodeResult(r, now)
		return
	}
	if before.display.IsSet() || tellsOutput(before) {
		return
	}
	if printed := printedBeforeCancel(now); printed != "" {
		r.Add(event.Event{Kind: event.Update, ID: now.id, Change: event.AppendOutput, Text: `\n` + printed})
	}
}

// tellsOutput reports whether a cancelled command's result says what it had printed. Not every release's does.
func tellsOutput(c *call) bool {
	return strings.Contains(string(c.result), "output before it was cancelled")
}

// printedBeforeCancel returns the output of a cancelled command, if only the screen's copy has it.
func printedBeforeCancel(c *call) jsonv.Text {
	if c.status != "cancelled" || c.name != shellTool || tellsOutput(c) {
		return ""
	}
	rows := []jsonv.Text{c.display.Text()}
	for row := range c.display.Items() {
		var cells strings.Builder
		for cell := range row.Items() {
			cells.WriteString(string(cell.Get("text").Text()))
		}
		rows = append(rows, jsonv.Text(strings.TrimRight(cells.String(), " ")))
	}
	return jsonv.Join(rows...)
}

func decodeResult(r *store.Record, c *call) {
	e := event.Event{Kind: event.Update, ID: c.id, Status: event.Completed, Change: event.ReplaceOutput}
	readResponse(&e, c)
	if c.status == "error" || c.status == "cancelled" {
		e.Status = event.Failed
	}
	isMasked := cutMask(&e)
	cutSideFile(&e)
	e.Text = unwrapped(e.Text)
	if c.agent != "" {
		e.Trajectory = event.AgentTrajectory(store.PathName(c.agent.Plain()))
		tool.AsReport(&e)
	}
	var said []event.Event
	switch {
	case c.name == shellTool:
		decodeCommandResult(&e, c, isMasked)
	case e.Status == event.Failed:
	case c.display.Get("fileDiff").IsString():
		decodeEdit(&e, c)
	case c.name == planTool:
		e.Text = "" // it repeats the plan
	case c.name == answerTool:
		e.Text = ""
		said = []event.Event{{Kind: event.TurnEnd}}
	case c.name == "ask_user":
		said = cutAnswers(&e)
	case c.name == "exit_plan_mode":
		said = cutFeedback(&e)
	}
	if isMasked && e.Text == "" { // it is left out on purpose
		e.SideFile = ""
	}
	r.Add(e)
	r.Events = append(r.Events, said...)
}

// readResponse takes a call's own parts of its result: its response, and those up to the next call's.
func readResponse(e *event.Event, c *call) {
	isOwn := true
	for part := range partsOf(c.result) {
		var response jsonv.Value
		for key, value := range part.Members() {
			if key == "functionResponse" {
				response = value
				isOwn = cmp.Or(response.Get("id").Text(), c.id) == c.id
			}
		}
		switch {
		case !isOwn:
		case response == "":
			e.AddText(textOf(part))
			attach(e, part)
		default:
			addResponse(e, response)
		}
	}
	if e.Text == "" {
		e.Text = c.display.Text()
	}
}

func addResponse(e *event.Event, response jsonv.Value) {
	for key, value := range response.Members() {
		switch key {
		case "parts":
			for part := range value.Items() {
				attach(e, part)
			}
		case "response":
			addFields(e, value)
		}
	}
}

// addFields reads a response, which is usually {"output":"…"} or {"error":"…"}.
func addFields(e *event.Event, response jsonv.Value) {
	for field, said := range response.Members() {
		if field == "error" && said.IsSet() {
			e.Status = event.Failed
		}
		if said.IsString() {
			e.AddText(said.Text())
		} else {
			e.AddText(field + ": " + tool.Compact(said))
		}
	}
}

func unwrapped(text jsonv.Text) jsonv.Text {
	rest, starts := text.CutPrefix("<untrusted_context>\n")
	before, last := cutLastLine(rest)
	if !starts || !last.Is("</untrusted_context>") {
		return text
	}
	return before
}

// cutAnswers makes the person's answers to ask_user their own words.
func cutAnswers(e *event.Event) []event.Event {
	result, _ := jsonv.Object(e.Text.Plain())
	answers := event.Event{Kind: event.Prompt, Arrival: event.AsAnswer}
	for _, answer := range result.Get("answers").Members() {
		answers.AddText(cmp.Or(answer.Text(), tool.Compact(answer)))
	}
	if answers.Text == "" {
		return nil
	}
	e.Text = ""
	return []event.Event{answers}
}

const planRefusal = "Plan rejected. User feedback: "

// cutFeedback does the same for the reason that was typed when refusing a plan.
func cutFeedback(e *event.Event) []event.Event {
	const after = "\n\nThe plan is stored at: "
	feedback, isRefusal := strings.CutPrefix(e.Text.Plain(), planRefusal)
	end := strings.LastIndex(feedback, after)
	if !isRefusal || end < 0 {
		return nil
	}
	e.Status = event.Failed
	e.Text = jsonv.Escape(strings.TrimSpace(feedback[end:]))
	return []event.Event{{Kind: event.Prompt, Arrival: event.WithRefusal, Text: jsonv.Escape(feedback[:end])}}
}
