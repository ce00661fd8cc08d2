package fs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"acpfs/internal/base/jsonfile"
	"acpfs/internal/base/parallel"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/view/table"
)

// views is the ways into sessions/ at one moment. Each is made when first asked for.
type views struct {
	index    []catalog.Described
	projects func() map[string]project
	tsv      func() Node
	jsonl    func() (Node, error)
}

// links is a directory of links, sorted by name.
type links []Entry

func (ls links) sorted() links {
	slices.SortFunc(ls, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return ls
}

func (ls links) lookup(name string) (Node, error) {
	byName := func(e Entry, name string) int { return strings.Compare(e.Name, name) }
	i, found := slices.BinarySearchFunc(ls, name, byName)
	if !found {
		return nil, ErrNotExist
	}
	return ls[i].Node, nil
}

func (t *Tree) currentViews() *views {
	index := t.catalog.Index()
	if known := t.views.Load(); known != nil && known.areOf(index) {
		return known
	}
	v := &views{
		index:    index,
		projects: sync.OnceValue(func() map[string]project { return projectsOf(index) }),
		tsv:      sync.OnceValue(func() Node { return t.indexFile(index, indexTSV(index)) }),
		jsonl: sync.OnceValues(func() (Node, error) {
			lines, err := t.indexLines(index)
			return t.indexFile(index, lines), err
		}),
	}
	t.views.Store(v)
	return v
}

// areOf reports whether the views were made from this very index.
func (v *views) areOf(index []catalog.Described) bool {
	return len(index) == len(v.index) && (len(index) == 0 || &index[0] == &v.index[0])
}

// titleInName bounds a title's share of a name, in bytes.
const titleInName = 60

func link(name, up string, session *catalog.Described) Entry {
	return Entry{name, KindLink, Link{up + "sessions/" + session.Name, session.Info.UpdatedAt}}
}

func titleName(session *catalog.Described) string {
	return cmp.Or(plaintext.Name(session.Info.Title, titleInName), "untitled")
}

// recentLinks is no part of views, since it needs no project's name.
func (t *Tree) recentLinks() links {
	recent, _ := t.recent.Get(func(links) (links, error) {
		var recent links
		width := max(2, len(strconv.Itoa(t.options.Recent)))
		for i, session := range t.catalog.Recent(t.options.Recent) {
			recent = append(recent, link(fmt.Sprintf("%0*d_%s", width, i+1, titleName(session)), "../", session))
		}
		return recent, nil
	})
	return recent
}

func indexTSV(index []catalog.Described) []byte {
	const usualRow = 256
	itself := func(session *catalog.Described) *catalog.Described { return session }
	rows := table.Table[*catalog.Described]{Style: table.TSV, Columns: catalog.RowColumns(itself)}
	tsv := rows.AppendHeader(make([]byte, 0, usualRow*len(index)))
	for i := range index {
		tsv = rows.AppendRow(tsv, &index[i])
	}
	return tsv
}

func (t *Tree) indexLines(index []catalog.Described) ([]byte, error) {
	lines, err := parallel.Map(index, func(session catalog.Described) ([]byte, error) {
		return jsonfile.Line(t.sessionInfo(session)), nil
	})
	return slices.Concat(lines...), err
}

func (t *Tree) indexFile(index []catalog.Described, bytes []byte) Node {
	if len(index) == 0 {
		return newBytesFile(bytes, t.started)
	}
	return newBytesFile(bytes, index[0].Info.UpdatedAt)
}

type indexDir struct{ top }

var indexChildren = children[*Tree]{
	{"sessions.jsonl", KindFile, func(t *Tree) (Node, error) { return t.currentViews().jsonl() }},
	{"sessions.tsv", KindFile, func(t *Tree) (Node, error) { return t.currentViews().tsv(), nil }},
}

func (d indexDir) List() ([]Entry, error) { return indexChildren.list(d.tree), nil }

func (d indexDir) lookup(name string) (Node, error) { return indexChildren.lookup(d.tree, name) }

type recentDir struct{ top }

func (d recentDir) List() ([]Entry, error) { return d.tree.recentLinks(), nil }

func (d recentDir) lookup(name string) (Node, error) {
	if !startsWithDigit(name) {
		return nil, ErrNeverExists
	}
	return d.tree.recentLinks().lookup(name)
}

// startsWithDigit spares a prompt's probe for package.json a look at every session.
func startsWithDigit(name string) bool { return name != "" && name[0] >= '0' && name[0] <= '9' }
