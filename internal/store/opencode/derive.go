package opencode

import (
	"fmt"
	"io"
	"iter"
	"time"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

const (
	// settling is how long the newest lines are held back, as what belongs with or before them
	// may still be on its way: a prompt's parts, for one, are written one by one.
	settling event.Time = 400
	// quickCall is the longest that a call counts as made after its row is.
	quickCall event.Time = 100
	// abandonment is how long a call may go unchanged before its client counts as dead.
	abandonment event.Time = 60 * 60 * 1000
)

// isNear also holds for a moment just ahead, as another machine's clock may be.
func isNear(moment, now, margin event.Time) bool { return moment > now-margin && moment < now+margin }

// itemised is a session as a store.Itemised.
type itemised struct{ session *session }

func (d itemised) Path() string { return d.session.Location() }

func (d itemised) Basis() store.Basis {
	basis := store.Basis{Session: d.session.id}
	if d.session.isSubagent {
		h, _ := d.session.header()
		basis.Session = h.parent
	}
	for _, name := range d.session.origin.everyFile() {
		basis.Files = append(basis.Files, store.LogFile{Root: d.session.store.root, Name: name})
	}
	return basis
}

func (d itemised) Outline(known store.Outline) (store.Outline, error) {
	h, err := d.session.header()
	if err != nil {
		return nil, err
	}
	return d.session.origin.outline(look{h, event.Time(time.Now().UnixMilli())}, known)
}

// look is a session's header, and a moment just before its messages were listed.
type look struct {
	header header
	now    event.Time
}

// run is some rounds of a session.
type run struct {
	revision revision
	// messages start before the run's own, with those that bear on its lines. They go on to the next run's first.
	messages iter.Seq2[message, error]
	// first is the id of its first message, or "" if it starts the session. next is the next run's, or "".
	first, next string
	// isInUndo is set if the header's undoneFrom comes before all of messages.
	isInUndo bool
}

// original is a run at one moment.
type original struct {
	look
	run run
}

func (o original) isSettling() bool { return isNear(o.run.revision.changed, o.now, settling+quickCall) }

// Stamp changes with the run alone, not with others in its database. The last run's also
// changes when time alone brings more lines.
func (o original) Stamp() store.Stamp {
	changed := o.run.revision.changed
	stamp := store.Stamp{Revision: fmt.Sprintln(o.run.revision.digest, o.run.next, int64(o.header.created))}
	stamp.File.Modified = changed.UTC().UnixNano()
	if o.run.first == "" {
		stamp.Revision += fmt.Sprintln(o.header.title, o.header.directory)
	}
	if o.run.next != "" {
		return stamp
	}
	var tick event.Time
	if o.isSettling() {
		tick = o.now / (settling / 2)
	}
	isRecent := isNear(changed, o.now, abandonment)
	stamp.Revision += fmt.Sprintln(int64(tick), isRecent)
	switch {
	case o.now < changed+settling+quickCall:
		stamp.Expires = 1 // already
	case isRecent:
		stamp.Expires = (changed + abandonment).UTC().UnixNano()
	}
	return stamp
}

// WriteLines writes what the whole session's writer would, from its meeting the run's first
// message to its meeting the next run's. Either ends a round.
func (o original) WriteLines(w io.Writer) error {
	out := newOutput(w)
	defer out.release()
	isFirst := o.run.first == ""
	out.isMuted = !isFirst
	writer := lineWriter{original: o, out: out, hasTurnEnded: !isFirst, hasMetUndoneFrom: o.run.isInUndo}
	writer.start()
	for m, err := range o.run.messages {
		if err != nil {
			return err
		}
		writer.add(m)
		if o.run.next != "" && m.id == o.run.next {
			writer.endRun()
			return out.flush()
		}
		out.isMuted = out.isMuted && m.id != o.run.first
	}
	writer.finish()
	return out.flush()
}

func (original) Close() {}
