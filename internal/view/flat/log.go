package flat

import (
	"cmp"
	"slices"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
)

// logRows is the rows of one log, in its order.
type logRows struct {
	session      *catalog.Described
	source       *store.Log
	dir, project string
	rows         []row
	// copiedThrough is the last position that is known to be a fork's copy of its source, or 0.
	copiedThrough event.Position
	// relative leads towards the head of its family, or is nil.
	relative *logRows
	// rank is the log's place in originalsFirst.
	rank int
}

// readLog joins the digests of a log's sections. Beside an error it returns the rows of those that can be read.
func (table *Table) readLog(log catalog.Log) (*logRows, error) {
	t := log.Transcript
	found := &logRows{session: log.Session, source: log.Source, dir: t.Dir}
	spans, err := t.Sections()
	if err != nil {
		return found, err
	}
	sections := make([]section, len(spans))
	for i, span := range spans {
		sections[i] = section{table, span}
	}
	digests, err := transcript.Remembered(t, sections, func(s section) (digest, int, error) { return s.digest(t) })
	for i := range digests {
		found.addSection(&sections[i], &digests[i])
	}
	// A call that was announced and never described ran nothing that is known.
	found.rows = slices.DeleteFunc(found.rows, func(r row) bool { return r.IsCommand && r.Size == 0 })
	clock := log.Session.Info.CreatedAt
	for i := range found.rows {
		r := &found.rows[i]
		clock = cmp.Or(r.At, clock)
		r.clock = clock
		r.index = int32(i)
	}
	return found, err
}

func (l *logRows) addSection(s *section, d *digest) {
	l.copiedThrough = max(l.copiedThrough, d.CopiedThrough)
	earlier := len(l.rows)
	if earlier > 0 && l.rows[earlier-1].Witness == 0 {
		l.rows[earlier-1].change().Witness = d.FirstReply
	}
	l.rows = slices.Grow(l.rows, len(d.Entries))
	for i := range d.Entries {
		e := &d.Entries[i]
		if e.IsLoose && (updateCall(l.rows[:earlier], e, s) || !e.IsCommand) {
			continue
		}
		l.rows = append(l.rows, row{entry: e, log: l, section: s})
	}
}

// updateCall applies a section's loose update to its command, and reports whether that is among some rows.
func updateCall(rows []row, update *entry, s *section) (isFound bool) {
	for i := len(rows) - 1; i >= 0; i-- {
		r := &rows[i]
		if r.Witness != update.Witness {
			continue
		}
		command := r.change()
		command.takeOutcome(update)
		if update.Size > 0 {
			command.From, command.Size, command.Words = update.From, update.Size, update.Words
			r.section = s
		}
		return true
	}
	return false
}

// change gives a row an entry of its own, since a digest may be remembered and shared.
func (r *row) change() *entry {
	r.entry = new(*r.entry)
	return r.entry
}
