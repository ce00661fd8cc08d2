package storetest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/catalog"
	"acpfs/internal/search"
	"acpfs/internal/store"
	"acpfs/internal/testkit/searchtest"
	"acpfs/pages"
	"acpfs/safeopen"
)

// checkSearches checks a store as it is, and a copy of it with needless escapes.
func checkSearches(t *testing.T, kind store.Kind, dir string) {
	const queries = 60
	CheckSearch(t, kind, dir, queries)
	respelled := isolate(t, dir)
	must(t, searchtest.Respell(rand.New(rand.NewPCG(*searchtest.Seed, 1)), respelled))
	CheckSearch(t, kind, respelled, queries)
}

// CheckSearch checks that about so many random pieces of a store's pages and records are found wherever they are.
// Its pages are small, since a page that is wrongly ruled out for one hit may still be searched for another.
func CheckSearch(t *testing.T, kind store.Kind, dir string, queries int) {
	random := rand.New(rand.NewPCG(*searchtest.Seed, 2))
	tree := Open(t, kind, dir).Fresh(smallCap)
	names := tree.List("sessions")
	for _, name := range names {
		files := readSearched(tree, name)
		drawer := searchtest.NewDrawer(random, files.texts)
		if drawer.IsEmpty() {
			continue
		}
		for i := range (1 + queries/len(names)) * *searchtest.Effort {
			query := drawer.Draw()
			files.check(t, query)
			if i%4 == 0 {
				files.checkChat(t, query)
			}
		}
	}
}

// CheckQuery checks one query, which must have hits in each of a store's sessions.
func CheckQuery(t *testing.T, kind store.Kind, dir string, query searchtest.Query) {
	tree := Open(t, kind, dir).Fresh(smallCap)
	for _, name := range tree.List("sessions") {
		files := readSearched(tree, name)
		if files.grep(query) == nil {
			t.Errorf("%v is on no page of %s", query, name)
		}
		files.check(t, query)
	}
}

// searched is a session's pages and records.
type searched struct {
	session      *catalog.Choice
	paths, texts []string
}

func readSearched(tree *Tree, session string) searched {
	source := catalog.NewSource(newEngine(), tree.kind, safeopen.Root(tree.dir))
	sessions := catalog.New([]*catalog.Source{source})
	entry, err := sessions.Find(session)
	tree.must(session, err)
	files := searched{session: sessions.Exactly([]catalog.Entry{entry})}
	for _, log := range tree.Logs(session) {
		for _, name := range slices.Concat(tree.files(log+"/pages"), tree.files(log+"/records")) {
			path := searchtest.WithoutRank(name)
			text := tree.Read(name)
			files.paths = append(files.paths, path)
			files.texts = append(files.texts, text)
		}
	}
	return files
}

func (files searched) check(t *testing.T, query searchtest.Query) {
	got := searchFor(t, query, files.session, smallPages)
	if fault := searchtest.Compare(query, got, files.grep(query)); fault != "" {
		t.Error(fault)
	}
}

var smallPages = pages.Options{Format: pages.Markdown, Bytes: smallCap}

// checkChat compares a search of the chat with one that rules nothing out, as no listing has those pages.
func (files searched) checkChat(t *testing.T, query searchtest.Query) {
	chat := smallPages.ForChat()
	want := searchFor(t, query.WithoutLiteral(), files.session, chat)
	if fault := searchtest.Compare(query, searchFor(t, query, files.session, chat), want); fault != "" {
		t.Errorf("--chat %s", fault)
	}
}

func (files searched) grep(query searchtest.Query) []searchtest.Hit {
	pattern := query.Regexp()
	var hits []searchtest.Hit
	for n, path := range files.paths {
		for i, line := range strings.Split(strings.TrimSuffix(files.texts[n], "\n"), "\n") {
			if pattern.MatchString(line) {
				hits = append(hits, searchtest.Hit{Path: path, Number: i + 1, Line: line})
			}
		}
	}
	return hits
}

// searchFor passes over what cannot be read, as some samples are damaged. Any hit that is lost so still counts.
func searchFor(t *testing.T, query searchtest.Query, session *catalog.Choice, options pages.Options) []searchtest.Hit {
	pattern, err := search.Syntax{Fixed: query.Fixed, IgnoreCase: query.IgnoreCase}.Compile(query.Text)
	must(t, err)
	s := search.Search{Pattern: pattern, Pages: options, Progress: func() {}}
	var hits []searchtest.Hit
	for file := range s.Run(session) {
		for _, hit := range file.Hits {
			hits = append(hits, searchtest.Hit{Path: file.Path, Number: hit.Number, Line: string(hit.Line)})
		}
	}
	return hits
}
