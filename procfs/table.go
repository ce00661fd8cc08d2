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

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/pages"
)

// Row is a process. A row never changes; a newer table has another in its place.
type Row struct {
	event.Process
	// log is the log whose record holds the output, if OutputRecord is set.
	log store.Log
}

// Table is a session's processes at one moment, in start order.
type Table struct {
	Session  string
	Rows     []*Row
	Modified event.Time

	ids    *sync.Map // id to index; shared with newer tables, which have more rows
	listed cache.Derived[pages.Options, []pages.Range]
}

// Find returns the index of the process with this id.
func (t *Table) Find(id string) (index int, found bool) {
	value, found := t.ids.Load(id)
	index, _ = value.(int)
	return index, found && index < len(t.Rows)
}

// folder applies changes to a table.
type folder struct {
	rows     []*Row
	ids      *sync.Map
	byCall   map[string]int
	byTask   map[string]int // the newest row of each
	running  map[int]bool
	modified event.Time
	bytes    int
}

func newFolder() *folder {
	return &folder{ids: new(sync.Map), byCall: map[string]int{}, byTask: map[string]int{}, running: map[int]bool{}}
}

func (f *folder) table(session string) *Table {
	return &Table{Session: session, Rows: slices.Clone(f.rows), Modified: f.modified, ids: f.ids}
}

// change is a change with the log that it came from.
type change struct {
	event.ProcessChange
	log store.Log
	at  event.Time
}

func (f *folder) apply(c *change) {
	ofCall, callKnown := f.byCall[c.ToolCallID]
	ofTask, taskKnown := f.byTask[c.TaskID]
	switch c.Op {
	case event.StartProcess:
		// A start without a call is only a mention, and ids of ended tasks may come again.
		if !callKnown && (!taskKnown || c.ToolCallID != "" && f.rows[ofTask].State.Ended()) {
			f.add(c.Process)
		}
	case event.EndProcess:
		if taskKnown {
			f.end(ofTask, c)
		}
	case event.ReportProcess:
		if callKnown {
			f.end(ofCall, c)
		} else {
			f.add(c.Process)
		}
	case event.ReplaceProcess:
		if index, found := f.ids.Load(c.ID); found {
			f.set(index.(int), &Row{Process: c.Process})
		} else {
			f.add(c.Process)
		}
	case event.LoseProcesses:
		for index := range f.running {
			f.end(index, &change{ProcessChange: event.ProcessChange{Process: event.Process{State: event.ProcessLost, Reason: "harness_exit", EndedAt: c.EndedAt}}})
		}
	}
}

func (f *folder) add(p event.Process) {
	id := p.ID
	for n := 2; ; n++ {
		if _, taken := f.ids.LoadOrStore(p.ID, len(f.rows)); !taken {
			break
		}
		p.ID = fmt.Sprintf("%s-%d", id, n)
	}
	f.rows = append(f.rows, nil)
	f.set(len(f.rows)-1, &Row{Process: p})
	f.bytes += rowOverhead + len(p.Command) + len(p.Cwd) + len(p.OutputFile)
}

// rowOverhead stands for a row's struct, short strings and map entries.
const rowOverhead = 640

// end ends a row once. A later word on it may still say where its output is.
func (f *folder) end(index int, c *change) {
	row := *f.rows[index]
	if !row.State.Ended() && c.State.Ended() {
		row.State, row.EndedAt, row.Exit, row.Reason, row.Detail = c.State, c.EndedAt, c.Exit, c.Reason, c.Detail
		if c.OutputRecord != 0 {
			row.Command, row.OutputRecord, row.OutputBytes, row.log = c.Command, c.OutputRecord, c.OutputBytes, c.log
		}
	} else if row.State == c.State {
		row.Exit, row.Detail = cmp.Or(row.Exit, c.Exit), cmp.Or(row.Detail, c.Detail)
	}
	if row.OutputFile = cmp.Or(row.OutputFile, c.OutputFile); row != *f.rows[index] {
		f.set(index, &row)
	}
}

func (f *folder) set(index int, row *Row) {
	f.rows[index], f.modified = row, max(f.modified, row.StartedAt, row.EndedAt)
	if row.ToolCallID != "" {
		f.byCall[row.ToolCallID] = index
	}
	if row.TaskID != "" {
		f.byTask[row.TaskID] = max(f.byTask[row.TaskID], index)
	}
	if row.State == event.ProcessRunning {
		f.running[index] = true
	} else {
		delete(f.running, index)
	}
}
