package opencode

import (
	"fmt"
	"io"
	"time"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

const (
	// settling is how long the newest lines are held back, as what belongs with or before them
	// may still be on its way: a prompt's parts, for one, are written one by one.
	settling event.Time = 400
	// abandonment is how long a call may go unchanged before its client counts as dead.
	abandonment event.Time = 60 * 60 * 1000
)

// isNear also holds for a moment just ahead, as another machine's clock may be.
func isNear(moment, now, margin event.Time) bool { return moment > now-margin && moment < now+margin }

// derivation is a session as an store.Derivation.
type derivation struct{ session *session }

func (d derivation) Path() string { return d.session.Location() }

func (d derivation) Basis() store.Basis {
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

func (d derivation) Open() (store.Original, error) {
	h, err := d.session.header()
	if err != nil {
		return nil, err
	}
	current, err := d.session.origin.revision(h.id)
	return original{d.session.origin, h, current, event.Time(time.Now().UnixMilli())}, err
}

// original is a session at one moment.
type original struct {
	origin   origin
	header   header
	revision revision
	now      event.Time
}

func (o original) isSettling() bool { return isNear(o.revision.changed, o.now, settling) }

// Stamp changes with the session alone, not with others in its database. It also changes
// when time alone brings more lines.
func (o original) Stamp() store.Stamp {
	var tick event.Time
	if o.isSettling() {
		tick = o.now / (settling / 2)
	}
	isRecent := isNear(o.revision.changed, o.now, abandonment)
	h := o.header
	stamp := store.Stamp{Revision: fmt.Sprintln(o.revision.digest, h.undoneFrom, h.title, h.directory, tick, isRecent)}
	stamp.File.Modified = o.revision.changed.UTC().UnixNano()
	switch {
	case o.now < o.revision.changed+settling:
		stamp.Expires = 1 // already
	case isRecent:
		stamp.Expires = (o.revision.changed + abandonment).UTC().UnixNano()
	}
	return stamp
}

func (o original) WriteLines(w io.Writer) error {
	const batchSize = 32
	out := newOutput(w)
	defer out.release()
	writer := lineWriter{original: o, out: out}
	writer.start()
	for m, err := range o.origin.messages(o.header.id, batchSize) {
		if err != nil {
			return err
		}
		writer.add(m)
	}
	writer.finish()
	return out.flush()
}

func (original) Close() {}
