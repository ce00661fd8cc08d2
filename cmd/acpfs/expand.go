package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"acpfs/fs"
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
	e := expansion{app: a}
	paths := e.below("", strings.Split(argument, "/"))
	if paths == nil && e.failure == nil {
		return nil, errNoMatch
	}
	return paths, e.failure
}

// expansion is the work on one PATH.
type expansion struct {
	*app
	hasGlobbed bool
	failure    error // the first
}

// below returns the paths that some names lead to from dir, which is empty or ends in a slash.
func (e *expansion) below(dir string, names []string) []string {
	var paths []string
	for _, name := range e.spell(dir, names[0]) {
		switch {
		case len(names) > 1:
			paths = append(paths, e.below(dir+name+"/", names[1:])...)
		case !e.hasGlobbed || e.mayExist(dir+name):
			paths = append(paths, dir+name)
		}
	}
	return paths
}

// spell returns what one name of a PATH stands for in dir.
func (e *expansion) spell(dir, name string) []string {
	isGlob := strings.ContainsAny(name, `*?[\`)
	at := path.Clean("/" + dir)
	mayBeID := !e.hasGlobbed && (at == "/" || at == "/sessions")
	if !isGlob && !mayBeID {
		return []string{name}
	}
	if _, err := e.tree.Walk(dir+name, false); err == nil {
		return []string{name}
	}
	if isGlob {
		e.hasGlobbed = true
		return e.matches(dir, name)
	}
	session, err := e.sessionNamed(name)
	if err != nil {
		e.failure = cmp.Or(e.failure, err)
		return nil
	}
	if at == "/" {
		return []string{"sessions/" + session}
	}
	return []string{session}
}

// mayExist keeps a path that cannot be read, for its user to report.
func (e *expansion) mayExist(treePath string) bool {
	_, err := e.tree.Walk(treePath, false)
	return !isAbsent(err)
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrNotDir) }

// matches returns the names in dir that match a pattern, in order.
func (e *expansion) matches(dir, pattern string) []string {
	entries, err := entriesAt(e.tree, dir)
	if err != nil && !isAbsent(err) {
		e.failure = cmp.Or(e.failure, fmt.Errorf("%s: %w", dir, err))
	}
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
	return names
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
