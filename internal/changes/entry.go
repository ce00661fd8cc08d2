package changes

import (
	"fmt"
	"path"
)

// entry is the change of one file in the patch.
type entry struct {
	edit     *edit
	n        int    // among the edit's files
	name     string // of the file when it was changed
	from, to string // "" where there is no file
	size     int    // of the hunks
	omission string // why it is only a comment, if it is
	undone   []*entry
}

func (e *entry) part() Part {
	heading := e.heading()
	if e.omission != "" || e.size == 0 {
		return Text(heading)
	}
	return Part{Size: len(heading) + e.size, Append: func(out []byte) ([]byte, error) {
		hunks, err := e.hunks()
		out = append(out, heading...)
		return append(out, hunks...), err
	}}
}

// Text returns a part that is held whole.
func Text(text string) Part {
	return Part{Size: len(text), Append: func(out []byte) ([]byte, error) { return append(out, text...), nil }}
}

func (e *entry) hunks() (string, error) {
	if e.undone == nil {
		return e.loggedHunks()
	}
	hunks, _, err := e.deletion()
	return hunks, err
}

func (e *entry) loggedHunks() (string, error) { return readHunks(e.edit.log, e.edit.best, e.n) }

// heading returns all that comes before the hunks.
func (e *entry) heading() string {
	if e.omission != "" {
		return e.comment()
	}
	if e.size == 0 && e.from == e.to {
		return ""
	}
	oldName := quote("a/" + e.from)
	newName := quote("b/" + e.to)
	var heading string
	switch {
	case e.from == "":
		heading = fmt.Sprintf("diff --git %s %s\nnew file mode 100644\n", quote("a/"+e.to), newName)
		oldName = "/dev/null"
	case e.to == "":
		heading = fmt.Sprintf("diff --git %s %s\ndeleted file mode 100644\n", oldName, quote("b/"+e.from))
		newName = "/dev/null"
	case e.from != e.to:
		heading = fmt.Sprintf("diff --git %s %s\nrename from %s\nrename to %s\n",
			oldName, newName, quote(e.from), quote(e.to))
	default:
		heading = fmt.Sprintf("diff --git %s %s\n", oldName, newName)
	}
	if e.size == 0 {
		return heading
	}
	return heading + "--- " + oldName + "\n+++ " + newName + "\n"
}

func (e *entry) comment() string {
	file := e.edit.best.files[e.n]
	action := "edit"
	switch {
	case file.deleted:
		action = "deletion"
	case file.movedTo != "":
		action = "move"
	}
	record := path.Join(e.edit.log.Dir, "records", fmt.Sprint(e.edit.best.position, ".md"))
	return fmt.Sprintf("# Left out: %s of %s (%s): %s\n", action, quote(e.name), quote(record), e.omission)
}
