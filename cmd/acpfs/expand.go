package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"acpfs/fs"
	"acpfs/internal/base/parallel"
)

const pathHelp = `A PATH starts at the top of the tree. Globs in it (*, ? and [...]) expand; quote them from the shell.
A session may stand first, or after sessions/, by a unique start or end of its id.`

var (
	errNoSuchPath = errors.New("no such file or directory")
	errNoMatch    = errors.New("no file or directory matches")
)

// expand returns the paths that a PATH argument stands for, with globs and short ids spelled out.
// They may go through links. It may return some paths and an error.
func (a *app) expand(argument string) ([]string, error) {
	if argument == "" {
		return nil, errNoSuchPath
	}
	found := a.below("", strings.Split(argument, "/"), false)
	if found.paths == nil && found.failure == nil {
		return nil, errNoMatch
	}
	return found.paths, found.failure
}

// expansion is what a PATH, or a part of one, stands for.
type expansion struct {
	paths   []string
	failure error // the first
}

// below returns the paths that some names lead to from dir, which is empty or ends in a slash.
// As in a shell, a path that comes of a glob is left out if nothing is there.
func (a *app) below(dir string, names []string, hasGlobbed bool) expansion {
	spelled, isListed, failure := a.spell(dir, names[0], hasGlobbed)
	branches, err := parallel.Map(spelled, func(name string) (expansion, error) {
		switch {
		case len(names) > 1:
			return a.below(dir+name+"/", names[1:], hasGlobbed || isListed), nil
		case hasGlobbed && !isListed && a.tree.Lacks(dir+name):
			return expansion{}, nil
		}
		return expansion{paths: []string{dir + name}}, nil
	})
	all := expansion{failure: cmp.Or(failure, err)}
	for _, branch := range branches {
		all.paths = append(all.paths, branch.paths...)
		all.failure = cmp.Or(all.failure, branch.failure)
	}
	return all
}

// spell returns what one name of a PATH stands for in dir, and whether it was a glob over dir's listing.
func (a *app) spell(dir, name string, hasGlobbed bool) (names []string, isListed bool, err error) {
	isGlob := strings.ContainsAny(name, `*?[\`)
	at := path.Clean("/" + dir)
	mayBeID := !hasGlobbed && (at == "/" || at == "/sessions")
	if !isGlob && !mayBeID {
		return []string{name}, false, nil
	}
	if _, err := a.tree.Walk(dir+name, false); err == nil {
		return []string{name}, false, nil
	}
	if isGlob {
		names, err = a.matches(dir, name)
		return names, true, err
	}
	session, err := a.sessionNamed(name)
	if err != nil {
		return nil, false, err
	}
	if at == "/" {
		session = "sessions/" + session
	}
	return []string{session}, false, nil
}

// matches returns the names in dir that match a pattern, in order. It may return some and an error.
func (a *app) matches(dir, pattern string) ([]string, error) {
	entries, err := entriesAt(a.tree, dir)
	pattern = strings.ReplaceAll(pattern, "[!", "[^")
	var names []string
	for _, entry := range entries {
		isHidden := entry.Name[0] == '.' && pattern[0] != '.'
		isMatch, _ := path.Match(pattern, entry.Name) // as in a shell, a malformed pattern matches nothing
		if isMatch && !isHidden {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	if err != nil && !fs.IsAbsent(err) {
		return names, fmt.Errorf("%s: %w", dir, err)
	}
	return names, nil
}

func entriesAt(tree walker, treePath string) ([]fs.Entry, error) {
	node, err := tree.Walk(treePath, true)
	if err != nil {
		return nil, err
	}
	dir, isDir := node.(fs.Dir)
	if !isDir {
		return nil, fs.ErrNotDir
	}
	return fs.List(dir)
}

// sessionNamed returns the name of the one session whose name is, starts with or ends with part.
// A whole name lists no sessions.
func (a *app) sessionNamed(part string) (string, error) {
	_, err := a.catalog.Find(part)
	if err == nil {
		return part, nil
	}
	var names []string
	for _, session := range a.catalog.List() {
		endsWithPart := strings.HasSuffix(session.Name, part) || strings.HasSuffix(session.ID, part)
		if endsWithPart || strings.HasPrefix(session.Name, part) {
			names = append(names, session.Name)
		}
	}
	switch len(names) {
	case 0:
		return "", err
	case 1:
		return names[0], nil
	}
	return "", ambiguous(names)
}

func ambiguous(names []string) error {
	const mostShown = 20
	slices.Sort(names)
	shown := strings.Join(names[:min(len(names), mostShown)], "\n  ")
	if len(names) > mostShown {
		shown += fmt.Sprintf("\n  and %d more", len(names)-mostShown)
	}
	return fmt.Errorf("%d sessions have an id that starts or ends so; give more of it:\n  %s", len(names), shown)
}
