package changes

import (
	"cmp"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/linediff"
)

// git apply first removes every file that a patch removes, and then writes every file that it
// writes. So a file that is edited and then deleted or moved would come back. A plan never
// writes a path that it removes later: a move goes before the file's edits, and a deletion
// takes their place.

// Why a change is only a comment.
const (
	noResult    = "no result is logged"
	inPart      = "the log has only part of the change"
	outside     = "not a path that git can patch in the session's directory"
	deletedLate = "the file was deleted later"
	rewritten   = "the file was written anew later"
)

// plan is the patch so far.
type plan struct {
	cwd     string
	entries []*entry
	// written has the entries that have made each file what it is now.
	written map[string][]*entry
}

// add appends the nth file of an edit.
func (p *plan) add(source *edit, n int) error {
	file := source.best.files[n]
	from, isFromInside := relative(p.cwd, file.path)
	to, isToInside := relative(p.cwd, cmp.Or(file.movedTo, file.path))
	e := &entry{edit: source, n: n, name: from, from: from, to: to, size: file.size}
	p.entries = append(p.entries, e)
	switch {
	case source.status != event.Completed:
		e.omission = noResult
	case !isFromInside || !isToInside:
		e.omission = outside
	case !file.exact:
		e.omission = inPart
	case file.deleted:
		return p.delete(e)
	case file.created:
		p.create(e)
	case from != to:
		p.move(e)
	default:
		p.written[to] = append(p.written[to], e)
	}
	return nil
}

func (p *plan) create(e *entry) {
	earlier := p.written[e.to]
	if earlier != nil && earlier[0].from != "" { // it replaces a file, whose text is not logged
		e.omission = inPart
		return
	}
	omit(earlier, rewritten)
	e.from = ""
	p.written[e.to] = []*entry{e}
}

func (p *plan) move(e *entry) {
	all := slices.Concat(p.written[e.from], []*entry{e})
	delete(p.written, e.from)
	for i, moved := range all {
		moved.to = e.to
		if i > 0 {
			moved.from = e.to
		}
	}
	p.written[e.to] = all
}

func (p *plan) delete(e *entry) error {
	earlier := p.written[e.from]
	delete(p.written, e.from)
	e.to = ""
	if earlier == nil {
		return nil
	}
	if earlier[0].from == "" {
		omit(earlier, deletedLate)
		e.omission = "the session made the file"
		return nil
	}
	e.undone = earlier
	hunks, fits, err := e.deletion()
	if !fits { // something that is not logged has changed the file
		e.omission = inPart
		return err
	}
	omit(earlier, deletedLate)
	e.from = earlier[0].from
	e.size = len(hunks)
	// If the file was moved, another may have taken its first name since.
	first := slices.Index(p.entries, earlier[0])
	p.entries = slices.Insert(p.entries[:len(p.entries)-1], first, e)
	return nil
}

func omit(entries []*entry, why string) {
	for _, e := range entries {
		e.omission = why
	}
}

// deletion returns the hunks that delete the file as it was before the undone entries.
func (e *entry) deletion() (hunks string, fits bool, err error) {
	text := ""
	for _, change := range slices.Backward(slices.Concat(e.undone, []*entry{e})) {
		logged, err := change.loggedHunks()
		if err != nil {
			return "", false, err
		}
		text, fits = linediff.Undo(logged, text)
		if !fits {
			return "", false, nil
		}
	}
	return linediff.Hunks(text, ""), true, nil
}
