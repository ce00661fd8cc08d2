// Package procfs is a session's table of background processes, and its pages.
//
// The table is folded from the session's log and its agents'. A process keeps its row
// number while its state changes and others start, so cursors into the table hold.
package procfs

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/pages"
)

// Row is a process. A row never changes; a newer table has another in its place.
type Row struct {
	event.Process
	// log is the log that tells of the process. If OutputRecord is set, that record is in it.
	log store.Log
}

// Table is a session's processes at one moment, in start order.
type Table struct {
	Session  string
	Rows     []*Row
	Modified event.Time

	ids     *sync.Map // id to index; shared with newer tables, which have more rows
	listing sync.Once
	listed  []pages.Range
}

// Find returns the index of the process with this id.
func (t *Table) Find(id string) (index int, found bool) {
	value, found := t.ids.Load(id)
	index, _ = value.(int)
	return index, found && index < len(t.Rows)
}

// builder applies changes to a table.
type builder struct {
	rows     []*Row
	ids      *sync.Map
	byCall   map[string]int
	byTask   map[string]int // the newest row of each
	running  map[int]bool
	modified event.Time
	bytes    int
}

func newBuilder() *builder {
	return &builder{ids: new(sync.Map), byCall: map[string]int{}, byTask: map[string]int{}, running: map[int]bool{}}
}

func (b *builder) table(session string) *Table {
	return &Table{Session: session, Rows: slices.Clone(b.rows), Modified: b.modified, ids: b.ids}
}

// change is a change with the log that it came from.
type change struct {
	*event.ProcessChange
	log store.Log
}

func (b *builder) apply(c change) {
	ofCall, callKnown := b.byCall[c.ToolCallID]
	ofTask, taskKnown := b.byTask[c.TaskID]
	switch c.Op {
	case event.StartProcess:
		// A start without a call is only a mention, and ids of ended tasks may come again.
		if !callKnown && (!taskKnown || c.ToolCallID != "" && b.rows[ofTask].State.Ended()) {
			b.add(c)
		}
	case event.EndProcess, event.AmendProcess:
		if taskKnown {
			b.end(ofTask, c)
		}
	case event.ReportProcess:
		if callKnown {
			b.end(ofCall, c)
		} else {
			b.add(c)
		}
	case event.ReplaceProcess:
		if index, found := b.ids.Load(c.ID); found {
			b.set(index.(int), &Row{Process: c.Process, log: c.log})
		} else {
			b.add(c)
		}
	case event.LoseProcesses:
		lost := event.Process{State: event.ProcessLost, Reason: "harness_exit", EndedAt: c.EndedAt}
		for index := range b.running {
			if !b.rows[index].RunByStore {
				b.end(index, change{ProcessChange: &event.ProcessChange{Process: lost}})
			}
		}
	}
}

func (b *builder) add(c change) {
	p := c.Process
	id := p.ID
	for n := 2; ; n++ {
		if _, taken := b.ids.LoadOrStore(p.ID, len(b.rows)); !taken {
			break
		}
		p.ID = fmt.Sprintf("%s-%d", id, n)
	}
	b.rows = append(b.rows, nil)
	b.set(len(b.rows)-1, &Row{Process: p, log: c.log})
	b.bytes += rowOverhead + len(p.Command) + len(p.Cwd) + len(p.OutputFile)
}

// rowOverhead stands for a row's struct, short strings and map entries.
const rowOverhead = 640

// end ends a row once. A later word on it may still say where its output is.
func (b *builder) end(index int, c change) {
	row := *b.rows[index]
	amends := c.Op == event.AmendProcess && c.Exit.Known && row.OutputRecord == 0 && row.State != event.ProcessKilled
	if c.State.Ended() && (amends || !row.State.Ended()) {
		row.State, row.EndedAt, row.Exit = c.State, cmp.Or(row.EndedAt, c.EndedAt), c.Exit
		row.Reason, row.Detail = c.Reason, c.Detail
		if c.OutputRecord != 0 {
			row.Command = cmp.Or(c.Command, row.Command)
			row.log, row.OutputRecord, row.OutputBytes = c.log, c.OutputRecord, c.OutputBytes
		}
	} else if row.State == c.State {
		row.Exit, row.Detail = cmp.Or(row.Exit, c.Exit), cmp.Or(row.Detail, c.Detail)
	}
	row.OutputFile = cmp.Or(row.OutputFile, c.OutputFile)
	if row != *b.rows[index] {
		b.set(index, &row)
	}
}

func (b *builder) set(index int, row *Row) {
	b.rows[index] = row
	b.modified = max(b.modified, row.StartedAt, row.EndedAt)
	if row.ToolCallID != "" {
		b.byCall[row.ToolCallID] = index
	}
	if row.TaskID != "" {
		b.byTask[row.TaskID] = max(b.byTask[row.TaskID], index)
	}
	if row.State == event.ProcessRunning {
		b.running[index] = true
	} else {
		delete(b.running, index)
	}
}
