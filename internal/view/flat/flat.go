// Package flat makes prompts.jsonl and commands.jsonl, which have a line for each prompt or command of all
// history, oldest first.
//
// Neither is held in memory. Each section's rows are a digest, with their texts kept apart. A file
// is the order and the sizes of all rows, and a read fetches only the texts that it covers.
package flat

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/view/whole"
	"acpfs/pages"
)

// Table is one of the files.
type Table struct {
	name string
	// textKey is the member that has a row's text.
	textKey jsonv.Text
	// newCollector starts on a section.
	newCollector func() collector
	// writeOutcome writes the members after the text.
	writeOutcome func(b *jsonv.Builder, e *entry)
}

// The files.
var (
	Prompts = &Table{
		name: "prompts", textKey: "text",
		newCollector: func() collector { return new(promptCollector) },
		writeOutcome: func(b *jsonv.Builder, e *entry) { b.String("arrival", e.Outcome) },
	}
	Commands = &Table{
		name: "commands", textKey: "command",
		newCollector: func() collector { return &commandCollector{open: map[witness]int{}} },
		writeOutcome: func(b *jsonv.Builder, e *entry) {
			b.String("status", e.Outcome)
			b.Number("exitCode", e.ExitCode, e.HasExit)
		},
	}
)

// File is a table at one moment.
type File struct {
	*whole.File
	// Version differs between two files if their bytes do.
	Version uint64
	// Modified is the time of the newest row, or 0.
	Modified event.Time
}

// Read makes the table of some sessions. What cannot be read is left to the choice's TakeLeftOut.
func (table *Table) Read(sessions *catalog.Choice) File {
	projects := sessions.ProjectNames()
	logs := catalog.ReadLogs(sessions, func(log catalog.Log) ([]*logRows, error) {
		found, err := table.readLog(log)
		if len(found.rows) == 0 {
			return nil, err
		}
		found.project = log.Session.ProjectName(projects)
		return []*logRows{found}, err
	})
	slices.SortFunc(logs, originalsFirst)
	rows := withoutRepeats(logs)
	slices.SortFunc(rows, func(a, b *row) int {
		return cmp.Or(cmp.Compare(a.clock, b.clock), byRank(a, b))
	})
	return table.file(rows)
}

// writeRow appends a line. text is the inside of a JSON string.
func (table *Table) writeRow(b *jsonv.Builder, r *row, text jsonv.Text) {
	session := r.log.session
	b.Object("", func() {
		b.String("at", r.At.String())
		b.String("session", session.Name)
		b.String("source", session.Source.Kind.Name)
		b.String("project", r.log.project)
		b.String("page", "sessions/"+session.Name+"/"+pages.PathFrom(r.log.dir, r.Position))
		b.Text(table.textKey, text)
		table.writeOutcome(b, r.entry)
	})
	b.EndLine()
}

// row is an entry with its place in all history.
type row struct {
	*entry
	log     *logRows
	section *section
	// clock is the entry's time, or else the last that is known before it.
	clock event.Time
	// index counts the log's rows.
	index int32
	// isRepeat is set once another log's row is known to stand for this one.
	isRepeat bool
}
