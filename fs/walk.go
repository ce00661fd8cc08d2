package fs

import (
	"errors"
	"strings"
)

// ErrNotDir means that a path goes on below a file.
var ErrNotDir = errors.New("not a directory")

// Walk returns the node at a path from the root, following links as the kernel would.
// A link at the end is followed only with follow.
func (t *Tree) Walk(path string, follow bool) (Node, error) {
	above, rest := []Node{t}, strings.Split(path, "/")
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
