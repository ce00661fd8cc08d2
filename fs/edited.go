package fs

import (
	"strings"

	"acpfs/internal/catalog"
	"acpfs/internal/view/blame"
)

// mirror is files/ at one moment.
type mirror struct {
	history *blame.History
	root    *blame.Dir
}

func (t *Tree) currentMirror() (mirror, error) {
	return t.edited.Get(func(mirror) (mirror, error) {
		sessions, err := t.catalog.Choose(catalog.Filter{})
		if err != nil {
			return mirror{}, err
		}
		history := blame.Read(sessions, t.catalog.Projects)
		for _, omission := range sessions.TakeLeftOut() {
			if t.catalog.Report != nil {
				t.catalog.Report(omission)
			}
		}
		return mirror{history, history.Mirror(sessions.ProjectNames())}, nil
	})
}

// editedDir is files/ or a directory in it. Like projectDir, it keeps the time that it had when looked up.
type editedDir struct {
	tree *Tree
	path string // below files/, with a slash after each name
	attr Attr
}

func filesDir(t *Tree) Dir { return editedDir{t, "", Attr{Kind: KindDir, Modified: t.started}} }

func (d editedDir) Stat() (Attr, error) { return d.attr, nil }

func (d editedDir) find() (*blame.History, *blame.Dir, error) {
	m, err := d.tree.currentMirror()
	if err != nil {
		return nil, nil, err
	}
	dir := m.root
	for name := range strings.FieldsFuncSeq(d.path, func(r rune) bool { return r == '/' }) {
		if dir = dir.Dirs[name]; dir == nil {
			return nil, nil, ErrNotExist
		}
	}
	return m.history, dir, nil
}

func (d editedDir) subdir(name string, dir *blame.Dir) Node {
	return editedDir{d.tree, d.path + name + "/", Attr{Kind: KindDir, Modified: dir.Modified}}
}

func (d editedDir) List() ([]Entry, error) {
	_, dir, err := d.find()
	if err != nil {
		return nil, err
	}
	var entries links
	for name, below := range dir.Dirs {
		entries = append(entries, Entry{name, KindDir, d.subdir(name, below)})
	}
	for name := range dir.Files {
		if dir.Dirs[name+".md"] == nil {
			entries = append(entries, Entry{Name: name + ".md", Kind: KindFile})
		}
	}
	return entries.sorted(), nil
}

func (d editedDir) lookup(name string) (Node, error) {
	history, dir, err := d.find()
	if err != nil {
		return nil, err
	}
	if below := dir.Dirs[name]; below != nil {
		return d.subdir(name, below), nil
	}
	stem, isList := strings.CutSuffix(name, ".md")
	file := dir.Files[stem]
	if !isList || file == nil {
		return nil, ErrNotExist
	}
	edits := history.EditsOfMirrored(file)
	history.Explain(edits)
	if unread := history.TakeUnread(); unread != nil {
		return nil, unread[0]
	}
	if len(edits) == 0 { // its log has just been rewritten
		return nil, ErrNotExist
	}
	return newBytesFile(blame.List(file.Path, edits), edits[0].Time()), nil
}

// mayHold is true of names such as .github, which no other directory has.
func (d editedDir) mayHold(name string) bool {
	return d.path != "" && name != "HEAD" && name != ".git"
}
