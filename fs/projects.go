package fs

import (
	"slices"
	"strings"
	"time"

	"acpfs/internal/catalog"
)

// project is a directory of projects/.
type project struct {
	listed links
	// sessions include the wrapped and the empty, which may once have been listed.
	sessions []*catalog.Described
}

// projectsOf returns the projects that have a session to list, by name.
func projectsOf(index []catalog.Described) map[string]project {
	names := catalog.ProjectNames(index)
	members := map[string][]*catalog.Described{}
	for i := range index {
		name := names[index[i].Project()]
		members[name] = append(members[name], &index[i])
	}
	projects := map[string]project{}
	for name, sessions := range members {
		if listed := projectLinks(sessions); len(listed) > 0 {
			projects[name] = project{listed, sessions}
		}
	}
	return projects
}

func projectLinks(sessions []*catalog.Described) links {
	listed := slices.DeleteFunc(slices.Clone(sessions), func(s *catalog.Described) bool { return !s.IsListed() })
	return linksWithIDs(listed, "../../", func(session *catalog.Described) string {
		return session.Info.UpdatedAt.UTC().Local().Format(time.DateOnly)
	})
}

// lookup also finds a link by a name that it had before its session's title or date changed.
func (p project) lookup(name string) (Node, error) {
	if node, err := p.listed.lookup(name); err == nil {
		return node, nil
	}
	date, _, _ := strings.Cut(name, "_")
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return nil, ErrNotExist
	}
	return formerLink(name, "../../", p.sessions)
}

type projectsDir struct{ top }

func (d projectsDir) List() ([]Entry, error) {
	var entries []Entry
	for name, project := range d.tree.currentViews().projects() {
		entries = append(entries, Entry{name, KindDir, d.project(name, project.listed)})
	}
	return links(entries).sorted(), nil
}

func (d projectsDir) lookup(name string) (Node, error) {
	project, exists := d.tree.currentViews().projects()[name]
	if !exists {
		return nil, ErrNotExist
	}
	return d.project(name, project.listed), nil
}

func (d projectsDir) project(name string, sessions links) Node {
	attr := Attr{Kind: KindDir}
	for _, session := range sessions {
		attr.Modified = max(attr.Modified, session.Node.(Link).modified)
	}
	return projectDir{d.tree, name, attr}
}

// projectDir keeps the time that it had when looked up, so that a shell that sits in it
// reads nothing.
type projectDir struct {
	tree *Tree
	name string
	attr Attr
}

func (d projectDir) Stat() (Attr, error) { return d.attr, nil }

func (d projectDir) List() ([]Entry, error) {
	return d.tree.currentViews().projects()[d.name].listed, nil
}

func (d projectDir) lookup(name string) (Node, error) {
	if !startsWithDigit(name) {
		return nil, ErrNeverExists
	}
	return d.tree.currentViews().projects()[d.name].lookup(name)
}
