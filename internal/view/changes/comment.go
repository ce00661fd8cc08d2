package changes

import (
	"cmp"
	"fmt"
	"path"
	"slices"
)

// Why a change is left out.
const (
	noResult = "no result is logged"
	inPart   = "the log has only part of the change"
	outside  = "not a path that git can patch in the session's directory"
	notWhole = "the log has only part of the file, so the patch leaves it as it first was"
	misfit   = "the file changed before it, and the log does not show how"
)

// What became of a change between two edits.
const (
	takenIn     = "the patch includes that change"
	takenInPart = "the patch has only what the log shows of that change"
)

// comment is a line that git skips.
type comment struct {
	order int // of the change that it is about
	text  string
}

func leftOut(c change, why string) comment {
	action := "edit"
	switch {
	case c.Deleted:
		action = "deletion"
	case c.MovedTo != "":
		action = "move"
	}
	return actionLeftOut(action, c, why)
}

// editLeftOut is for a change whose move, if it has one, stays in the patch.
func editLeftOut(c change, why string) comment { return actionLeftOut("edit", c, why) }

func actionLeftOut(action string, c change, why string) comment {
	return comment{c.order, fmt.Sprintf("# Left out: %s of %s (%s): %s\n", action, quote(c.name), c.record(), why)}
}

func allLeftOut(h *history) comment {
	last := h.changes[len(h.changes)-1]
	const format = "# Left out: all edits of %s (%s): it replaces a file that the patch cannot remove\n"
	return comment{last.order, fmt.Sprintf(format, quote(h.to), last.record())}
}

func changedBefore(c change, outcome string) comment {
	const format = "# Changed between edits: %s (before %s): %s\n"
	return comment{c.order, fmt.Sprintf(format, quote(c.name), c.record(), outcome)}
}

func perhapsChangedBefore(c change) comment {
	const format = "# Perhaps changed between edits: %s (before %s): if its lines moved, the patch may not apply\n"
	return comment{c.order, fmt.Sprintf(format, quote(c.name), c.record())}
}

func (c *change) record() string {
	return quote(path.Join(c.edit.log.Dir, "records", fmt.Sprint(c.edit.best.Position, ".md")))
}

// commentParts returns comments oldest first.
func commentParts(comments []comment) []Part {
	slices.SortStableFunc(comments, func(a, b comment) int { return cmp.Compare(a.order, b.order) })
	parts := make([]Part, len(comments))
	for i, c := range comments {
		parts[i] = heldPart(c.text)
	}
	return parts
}

// Unreadable returns the comment that stands for the edits of an agent whose log cannot be read.
func Unreadable(dir string) Part {
	return heldPart("# Left out: any edits of " + quote(dir) + ": its log cannot be read\n")
}
