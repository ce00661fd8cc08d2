package fs

import (
	"slices"
	"strings"
	"time"

	"acpfs/internal/catalog"
	"acpfs/internal/store"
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

// projectLinks gives a link the whole id only where its end would not tell two apart.
func projectLinks(sessions []*catalog.Described) links {
	byShortName := map[string][]*catalog.Described{}
	for _, session := range sessions {
		if session.IsListed() {
			name := linkStem(session) + store.ShortID(session.Name)
			byShortName[name] = append(byShortName[name], session)
		}
	}
	var listed links
	for name, sharing := range byShortName {
		for _, session := range sharing {
			if len(sharing) > 1 {
				name = linkStem(session) + store.PathName(session.Name)
			}
			listed = append(listed, link(name, "../../", session))
		}
	}
	return listed.sorted()
}

func linkStem(session *catalog.Described) string {
	return session.Info.UpdatedAt.UTC().Local().Format(time.DateOnly) + "_" + titleName(session) + "_"
}

// lookup also finds a link by a name that it had before its session's title or date changed.
// A name that could be either of two sessions' is neither's.
func (p project) lookup(name string) (Node, error) {
	if node, err := p.listed.lookup(name); err == nil {
		return node, nil
	}
	date, _, _ := strings.Cut(name, "_")
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return nil, ErrNotExist
	}
	owners := p.endingIn(name, store.PathName)
	if len(owners) == 0 {
		owners = p.endingIn(name, store.ShortID)
	}
	if len(owners) > 1 {
		hasOtherTitle := func(s *catalog.Described) bool { return !strings.HasPrefix(name, date+"_"+titleName(s)+"_") }
		owners = slices.DeleteFunc(owners, hasOtherTitle)
	}
	if len(owners) != 1 {
		return nil, ErrNotExist
	}
	return link(name, "../../", owners[0]).Node, nil
}

// endingIn returns the sessions whose ids, in some spelling, end a link's name.
func (p project) endingIn(name string, spell func(id string) string) []*catalog.Described {
	var owners []*catalog.Described
	for _, session := range p.sessions {
		if strings.HasSuffix(name, "_"+spell(session.Name)) {
			owners = append(owners, session)
		}
	}
	return owners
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
