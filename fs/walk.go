package fs

import (
	"errors"
	"path"
	"strings"

	"acpfs/internal/log/transcript"
)

// ErrNotDir means that a path goes on below a file.
var ErrNotDir = errors.New("not a directory")

// IsAbsent reports whether an error of Walk means that nothing is at the path.
func IsAbsent(err error) bool { return errors.Is(err, ErrNotExist) || errors.Is(err, ErrNotDir) }

// Lacks reports whether nothing is at a path. What is there but cannot be read is not lacking.
// Unlike Walk, it makes no pass to learn the size of a file of whole/.
func (t *Tree) Lacks(treePath string) bool {
	dirPath, name := path.Split(treePath)
	dir, err := t.Walk(dirPath, true)
	if d, isWhole := dir.(wholeDir); isWhole && wholeChildren.has(name) {
		_, err = transcript.Retry(d.transcript)
	} else if err == nil {
		_, err = t.Walk(treePath, false)
	}
	return IsAbsent(err)
}

// Walk returns the node at a path from the root, following links as the kernel would.
// A link at the end is followed only with follow.
func (t *Tree) Walk(treePath string, follow bool) (Node, error) {
	above, rest := []Node{t}, strings.Split(treePath, "/")
	for len(rest) > 0 {
		name := rest[0]
		rest = rest[1:]
		dir, isDir := above[len(above)-1].(Dir)
		switch {
		case !isDir:
			return nil, ErrNotDir
		case name == "..":
			above = above[:max(len(above)-1, 1)]
		case name != "" && name != ".":
			node, err := Lookup(dir, name)
			if err != nil {
				return nil, err
			}
			if link, isLink := node.(Link); isLink && (follow || len(rest) > 0) {
				rest = append(strings.Split(link.Target, "/"), rest...)
			} else {
				above = append(above, node)
			}
		}
	}
	return above[len(above)-1], nil
}
