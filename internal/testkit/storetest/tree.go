package storetest

import (
	"path"
	"path/filepath"
	"slices"
	"testing"

	"acpfs/fs"
	"acpfs/internal/store"
)

// The caps that pages are read with.
const (
	smallCap   = 4 << 10
	defaultCap = 128 << 10
)

// Tree reads a store by the paths of a mount, such as "sessions/ID/latest.md". Any error ends the test.
type Tree struct {
	t         testing.TB
	kind      store.Kind
	dir       string
	pageBytes int
	root      *fs.Tree
}

// Open returns a tree over the store in dir, with the default cap. It has read nothing yet.
func Open(t testing.TB, kind store.Kind, dir string) *Tree {
	t.Helper()
	dir, err := filepath.Abs(dir)
	must(t, err)
	return &Tree{t: t, kind: kind, dir: dir, pageBytes: defaultCap, root: newTree(kind, dir, defaultCap)}
}

// Fresh returns a tree over the same store that has read nothing yet, with pages of at most pageBytes.
func (tree *Tree) Fresh(pageBytes int) *Tree {
	fresh := *tree
	fresh.pageBytes = pageBytes
	fresh.root = newTree(tree.kind, tree.dir, pageBytes)
	return &fresh
}

// Read returns a file's text, and checks that stat gave its exact size.
func (tree *Tree) Read(name string) string {
	tree.t.Helper()
	file, isFile := tree.walk(name, true).(fs.File)
	if !isFile {
		tree.t.Fatalf("%s is not a file", name)
	}
	attr, err := file.Stat()
	tree.must(name, err)
	handle, err := file.Open()
	tree.must(name, err)
	defer handle.Close()
	text, err := handle.Read(0, int(attr.Size)+1)
	tree.must(name, err)
	if int64(len(text)) != attr.Size {
		tree.t.Fatalf("%s: stat gives %d bytes, and read %d", name, attr.Size, len(text))
	}
	return string(text)
}

// List returns the names in a directory, sorted.
func (tree *Tree) List(name string) []string {
	tree.t.Helper()
	dir, isDir := tree.walk(name, true).(fs.Dir)
	if !isDir {
		tree.t.Fatalf("%s is not a directory", name)
	}
	entries, err := dir.List()
	tree.must(name, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return names
}

// Logs returns the directory of a session, and then those of its trajectories.
func (tree *Tree) Logs(session string) []string {
	dir := path.Join("sessions", session)
	return append([]string{dir}, tree.logsBelow(dir+"/trajectories")...)
}

func (tree *Tree) logsBelow(dir string) []string {
	if !tree.isDir(dir) {
		return nil
	}
	names := tree.List(dir)
	if slices.Contains(names, "info.json") {
		return []string{dir}
	}
	var logs []string
	for _, name := range names {
		logs = append(logs, tree.logsBelow(path.Join(dir, name))...)
	}
	return logs
}

// files returns the paths of the files and links at or below a path.
func (tree *Tree) files(name string) []string {
	if !tree.isDir(name) {
		return []string{name}
	}
	var files []string
	for _, child := range tree.List(name) {
		files = append(files, tree.files(path.Join(name, child))...)
	}
	return files
}

// target returns where a link leads, or "" for anything but a link.
func (tree *Tree) target(name string) string {
	link, _ := tree.walk(name, false).(fs.Link)
	return link.Target
}

func (tree *Tree) isDir(name string) bool {
	_, isDir := tree.walk(name, false).(fs.Dir)
	return isDir
}

func (tree *Tree) walk(name string, follow bool) fs.Node {
	tree.t.Helper()
	node, err := tree.root.Walk(name, follow)
	tree.must(name, err)
	return node
}

func (tree *Tree) must(name string, err error) {
	tree.t.Helper()
	if err != nil {
		tree.t.Fatalf("%s: %v", name, err)
	}
}
