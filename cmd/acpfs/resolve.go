package main

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"acpfs/fs"
)

// place is a file or directory of the tree.
type place struct {
	path string // from the root, through no link; "." for the root
	node fs.Node
}

// resolve returns the places that a PATH argument names. It may return some places and an error.
func (a *app) resolve(argument string) ([]place, error) {
	paths, failure := a.expand(argument)
	var places []place
	for _, treePath := range paths {
		found, err := followLinks(a.tree, ".", treePath)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		places = append(places, found)
	}
	return places, inPlainWords(failure)
}

// inPlainWords words a missing path as other tools do.
func inPlainWords(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errNoSuchPath
	}
	return err
}

// followLinks returns the place that a relative path leads to from dir, which goes through no link.
func followLinks(tree walker, dir, relative string) (place, error) {
	at := place{path: dir}
	for name := range strings.SplitSeq(relative, "/") {
		node, err := tree.Walk(at.path+"/"+name, false)
		if err != nil {
			return place{}, err
		}
		link, isLink := node.(fs.Link)
		if !isLink {
			at = place{path.Join(".", path.Join("/", at.path, name)), node} // the root is its own parent
			continue
		}
		at, err = followLinks(tree, at.path, link.Target)
		if err != nil {
			return place{}, err
		}
	}
	return at, nil
}

// inSession splits a path below sessions/ into the session's name and the rest. Elsewhere both are empty.
func inSession(treePath string) (session, rest string) {
	below, isBelow := strings.CutPrefix(treePath, "sessions/")
	if !isBelow {
		return "", ""
	}
	session, rest, _ = strings.Cut(below, "/")
	return session, rest
}
