package storetest

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// format is a paged directory of a log.
type format struct {
	dir       string
	extension string
	// unfolded is how a cursor's name ends to keep every record.
	unfolded string
}

var (
	markdownPages = format{dir: "pages", extension: ".md", unfolded: ".md"}
	events        = format{dir: "events", extension: ".jsonl", unfolded: ",fold=off.jsonl"}
	formats       = []format{markdownPages, events}
)

type page struct {
	path        string
	first, last int64
	text        string
}

// paging is all the pages of a log, oldest first, as one way of reading gives them.
type paging struct {
	name  string
	pages []page
}

// pagings reads a log in each of the ways that must give every record once.
func pagings(tree *Tree, log string, format format) []paging {
	dir := path.Join(log, format.dir)
	return []paging{
		{"listing", listing(tree, dir)},
		{"before chain", beforeChain(tree, dir, format.unfolded)},
		{"after chain", afterChain(tree, dir, format.extension)},
	}
}

func listing(tree *Tree, dir string) []page {
	var pages []page
	for _, name := range slices.Backward(tree.List(dir)) {
		pages = append(pages, readPage(tree, dir, name))
	}
	return pages
}

func beforeChain(tree *Tree, dir, suffix string) []page {
	pages := chain(tree, dir, "latest", suffix, func(p page) string { return fmt.Sprint("before-", p.first) })
	slices.Reverse(pages)
	return pages
}

func afterChain(tree *Tree, dir, suffix string) []page {
	return chain(tree, dir, "after-0", suffix, func(p page) string { return fmt.Sprint("after-", p.last) })
}

// chain follows cursors until one has nothing beyond it.
func chain(tree *Tree, dir, cursor, suffix string, next func(page) string) []page {
	var pages []page
	followed := map[string]bool{}
	for !followed[cursor] {
		followed[cursor] = true
		target := tree.target(path.Join(dir, cursor+suffix))
		if target == "" {
			return pages
		}
		found := readPage(tree, dir, target)
		pages = append(pages, found)
		cursor = next(found)
	}
	tree.t.Fatalf("%s: the chain comes back to %s", dir, cursor+suffix)
	return nil
}

var rangeInName = regexp.MustCompile(`(\d+)-(\d+)`)

func readPage(tree *Tree, dir, name string) page {
	match := rangeInName.FindStringSubmatch(name)
	if match == nil {
		tree.t.Fatalf("%s: %s names no range", dir, name)
	}
	first, err := strconv.ParseInt(match[1], 10, 64)
	must(tree.t, err)
	last, err := strconv.ParseInt(match[2], 10, 64)
	must(tree.t, err)
	file := path.Join(dir, name)
	return page{path: file, first: first, last: last, text: tree.Read(file)}
}

func joined(pages []page) string {
	var text strings.Builder
	for _, page := range pages {
		text.WriteString(page.text)
	}
	return text.String()
}
