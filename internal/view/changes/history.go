package changes

import (
	"cmp"
	"slices"

	"acpfs/internal/event"
)

// change is what one edit did to one file.
type change struct {
	*FileChange
	edit  *edit
	name  string // of the file at the time
	order int    // among all changes
}

func (c *change) read() (texts, error) { return readTexts(c.edit.log, c.edit.best, c.FileChange) }

// history is all that happened to one file, under any name.
type history struct {
	from, to string // its first and last name, or "" where there was no file
	changes  []change
}

// directory follows the files of the session's directory through the edits.
type directory struct {
	cwd       string
	histories []*history
	// files has the file that has each name now. It has nil for a name that a file has left.
	files    map[string]*history
	comments []comment
}

// historiesOf sorts edits by file. Its comments tell of those that no entry will hold.
func historiesOf(cwd string, edits []*edit) ([]*history, []comment) {
	d := directory{cwd: cwd, files: map[string]*history{}}
	order := 0
	for _, e := range edits {
		for i := range e.best.Files {
			d.add(change{FileChange: &e.best.Files[i], edit: e, order: order})
			order++
		}
	}
	d.joinReplacements()
	return d.histories, d.comments
}

func (d *directory) add(c change) {
	from, isFromInside := relative(d.cwd, c.Path)
	to, isToInside := relative(d.cwd, cmp.Or(c.MovedTo, c.Path))
	c.name = from
	switch {
	case c.edit.status != event.Completed:
		d.comments = append(d.comments, leftOut(c, noResult))
	case !isFromInside || !isToInside:
		d.comments = append(d.comments, leftOut(c, outside))
	case c.Form == InPart && !c.Deleted && d.files[from] == nil: // it starts no history
		d.comments = append(d.comments, leftOut(c, inPart))
	default:
		d.follow(c, to)
	}
}

// follow adds a change to its file's history, and leaves the file under the name to.
func (d *directory) follow(c change, to string) {
	isNew := c.Created && c.Form != InPart
	if isNew {
		d.overwrite(c.name, c)
	}
	file, isNameKnown := d.files[c.name]
	if file == nil {
		file = new(history)
		if !isNew && !isNameKnown {
			file.from = c.name
		}
		d.histories = append(d.histories, file)
	}
	file.changes = append(file.changes, c)
	file.to = ""
	d.files[c.name] = nil
	if !c.Deleted {
		d.overwrite(to, c)
		file.to = to
		d.files[to] = file
	}
}

// overwrite ends the file that has a name, if one does. The log does not show its last text.
func (d *directory) overwrite(name string, by change) {
	file := d.files[name]
	if file == nil {
		return
	}
	end := change{FileChange: &FileChange{Deleted: true}, edit: by.edit, name: name, order: by.order}
	file.changes = append(file.changes, end)
	file.to = ""
	d.files[name] = nil
}

// joinReplacements makes one history of a file that is gone and a new one that ends under its name.
func (d *directory) joinReplacements() {
	joined := map[*history]bool{}
	for _, gone := range d.histories {
		successor := d.files[gone.from]
		if gone.to == "" && successor != nil && successor.from == "" {
			gone.changes = append(gone.changes, successor.changes...)
			gone.to = successor.to
			joined[successor] = true
		}
	}
	d.histories = slices.DeleteFunc(d.histories, func(h *history) bool { return joined[h] })
}
