package changes

import (
	"acpfs/internal/base/linediff"
)

// netChange is one file's changes so far, joined into one. A history may hold several files in
// turn: after a deletion, the next change starts the file that took the name.
type netChange struct {
	draft linediff.Draft
	// unread is the last change, if it logs the whole file and the draft does not have it yet.
	// Of a row of such changes, only the first and the last need to be read.
	unread *change
	// isAbsent is set while there is no file, or none of which a whole text is known.
	isAbsent bool
	// isBlocked is set once the first file is gone, if the patch cannot remove it:
	// git deletes a file only with a hunk that has all its lines.
	isBlocked bool
	comments  []comment
}

// netChangeOf reads as much of a history as it needs.
func netChangeOf(h *history) (*netChange, error) {
	n := new(netChange)
	if h.from == "" {
		n.draft.Learn("")
		n.isAbsent = true
	}
	for i := range h.changes {
		c := &h.changes[i]
		if err := n.add(c); err != nil {
			return nil, err
		}
		if c.Deleted && !n.draft.IsWhole() {
			n.block(h, c)
			return n, nil
		}
		if c.Deleted {
			n.draft.Set("")
			n.unread = nil
			n.isAbsent = true
		}
	}
	return n, n.catchUp()
}

// block leaves out a whole history, for a deletion that the patch cannot hold.
func (n *netChange) block(h *history, deletion *change) {
	n.isBlocked = true
	n.comments = []comment{leftOut(*deletion, notWhole)}
	if h.to != "" {
		n.comments = append(n.comments, allLeftOut(h))
	}
}

func (n *netChange) add(c *change) error {
	switch {
	case c.Form == WholeFile && n.draft.IsWhole():
		n.addToWhole(c)
	case c.Form == WholeFile:
		return n.addToPartial(c)
	case c.Form == OnlyHunks:
		return n.addHunks(c)
	case !c.Deleted:
		n.comments = append(n.comments, editLeftOut(*c, inPart))
		err := n.catchUp()
		n.draft.Miss()
		return err
	}
	return nil
}

// addToWhole takes a whole file in place of the last. Whatever changed it in between is taken in.
func (n *netChange) addToWhole(c *change) {
	if n.isAbsent != c.Created || n.lastID() != c.Before {
		n.comments = append(n.comments, changedBefore(*c, takenIn))
	}
	n.unread = c
	n.isAbsent = false
}

func (n *netChange) lastID() BlobID {
	if n.unread != nil {
		return n.unread.After
	}
	return blobID(n.draft.Last())
}

// addToPartial takes the first whole file, which shows the lines that earlier hunks did not.
func (n *netChange) addToPartial(c *change) error {
	logged, err := c.read()
	if err != nil {
		return err
	}
	if n.draft.Learn(logged.before) {
		n.draft.Set(logged.after)
	} else if !c.Deleted {
		n.draft.Miss()
		n.apply(c, linediff.Hunks(logged.before, logged.after))
	}
	return nil
}

func (n *netChange) addHunks(c *change) error {
	if n.isAbsent && !c.Created {
		n.comments = append(n.comments, editLeftOut(*c, misfit))
		return nil
	}
	if err := n.catchUp(); err != nil {
		return err
	}
	logged, err := c.read()
	if err != nil {
		return err
	}
	n.apply(c, logged.hunks)
	n.isAbsent = false
	return nil
}

func (n *netChange) apply(c *change, hunks string) {
	switch n.draft.Apply(hunks) {
	case linediff.Doubtful:
		n.comments = append(n.comments, perhapsChangedBefore(*c))
	case linediff.Adjusted:
		n.comments = append(n.comments, changedBefore(*c, takenInPart))
	case linediff.Misfit:
		n.comments = append(n.comments, editLeftOut(*c, misfit))
	}
}

// catchUp gives the draft the text of the unread change.
func (n *netChange) catchUp() error {
	if n.unread == nil {
		return nil
	}
	logged, err := n.unread.read()
	n.draft.Set(logged.after)
	n.unread = nil
	return err
}
