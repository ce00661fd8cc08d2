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
	log *store.Log
}

// Table is a session's processes at one moment, in start order.
type Table struct {
	Session  string
	Rows     []*Row
	Modified event.Time

	ids     *rowIndex // shared with newer tables, which have more rows
	listing sync.Once
	listed  []pages.Range
}

// Find returns the index of the process with this id.
func (t *Table) Find(id string) (index int, found bool) {
	index, found = t.ids.find(id)
	return index, found && index < len(t.Rows)
}

// rowIndex finds rows by id. Tables read it while their builder adds to it.
type rowIndex struct {
	mu   sync.RWMutex // guards byID
	byID map[string]int
}

func (x *rowIndex) find(id string) (index int, found bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	index, found = x.byID[id]
	return index, found
}

// add gives a row an id, with a number after it if that is taken.
func (x *rowIndex) add(wanted string, index int) (id string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	id = wanted
	for n := 2; ; n++ {
		if _, taken := x.byID[id]; !taken {
			x.byID[id] = index
			return id
		}
		id = fmt.Sprintf("%s-%d", wanted, n)
	}
}

// builder applies changes to a table.
type builder struct {
	rows     []*Row
	ids      *rowIndex
	byCall   map[string]int
	byTask   map[string]int // the newest row of each
	running  map[int]bool
	modified event.Time
	bytes    int
}

func newBuilder() *builder {
	return &builder{
		ids:     &rowIndex{byID: map[string]int{}},
		byCall:  map[string]int{},
		byTask:  map[string]int{},
		running: map[int]bool{},
	}
}

func (b *builder) table(session string) *Table {
	return &Table{Session: session, Rows: slices.Clone(b.rows), Modified: b.modified, ids: b.ids}
}

// change is a change with the log that it came from.
type change struct {
	*event.ProcessChange
	log *store.Log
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
		if index, found := b.ids.find(c.ID); found {
			b.set(index, &Row{Process: c.Process, log: c.log})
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
	p.ID = b.ids.add(p.ID, len(b.rows))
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
		row.State = c.State
		row.EndedAt = cmp.Or(row.EndedAt, c.EndedAt)
		row.Exit = c.Exit
		row.Reason = c.Reason
		row.Detail = c.Detail
		if c.OutputRecord != 0 {
			row.Command = cmp.Or(c.Command, row.Command)
			row.log = c.log
			row.OutputRecord = c.OutputRecord
			row.OutputBytes = c.OutputBytes
		}
	} else if row.State == c.State {
		row.Exit = cmp.Or(row.Exit, c.Exit)
		row.Detail = cmp.Or(row.Detail, c.Detail)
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
