package storetest

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// checkPaging checks that a listing, a before chain and an after chain give the same records, within the cap.
func checkPaging(tree *Tree, log string) {
	allMarkdown := joined(afterChain(tree, log+"/pages", ",bytes=16MiB.md"))
	allMarkdown = strings.ReplaceAll(allMarkdown, ",bytes=16MiB.md`", ".md`") // a header's cursors carry the options
	allEvents := parseEvents(tree, afterChain(tree, log+"/events", ",bytes=16MiB.jsonl"))
	for _, pageBytes := range []int{smallCap, defaultCap} {
		capped := tree.Fresh(pageBytes)
		for _, paging := range pagings(capped, log, markdownPages) {
			checkPages(capped, paging.pages)
			checkHasWords(capped, log, paging, allMarkdown)
		}
		for _, paging := range pagings(capped, log, events) {
			checkPages(capped, paging.pages)
			checkHasEvents(capped, log, paging, allEvents)
		}
	}
}

// checkPages checks that pages are text within the cap, and that their ranges ascend and do not overlap.
func checkPages(tree *Tree, pages []page) {
	var previous page
	for _, page := range pages {
		if len(page.text) > tree.pageBytes {
			tree.t.Errorf("%s has %d bytes, with a cap of %d", page.path, len(page.text), tree.pageBytes)
		}
		if !utf8.ValidString(page.text) {
			tree.t.Errorf("%s is not UTF-8: %q", page.path, page.text)
		}
		if page.first <= previous.last {
			tree.t.Errorf("%s overlaps %s", page.path, previous.path)
		}
		previous = page
	}
}

var (
	word       = regexp.MustCompile(`\pL[\pL\d]*`)
	recordLink = regexp.MustCompile(`records/\d+\.md`)
)

// checkHasWords checks that cutting a log into pages loses no word of it. Markdown does not name its records,
// and a cut moves results away from their calls, so words are what two pagings have in common.
func checkHasWords(tree *Tree, log string, paging paging, uncut string) {
	text := joined(paging.pages)
	for _, record := range recordLink.FindAllString(text, -1) {
		text += tree.Read(path.Join(log, record))
	}
	shown := map[string]bool{}
	for _, word := range word.FindAllString(text, -1) {
		shown[word] = true
	}
	lost := slices.DeleteFunc(word.FindAllString(uncut, -1), func(word string) bool { return shown[word] })
	if len(lost) > 0 {
		tree.t.Errorf("%s/pages, %s with a cap of %d, lacks %.200q",
			log, paging.name, tree.pageBytes, strings.Join(lost, " "))
	}
}

// record is what events/ gives for one position.
type record struct {
	position int64
	kind     string
	lines    string
	isStub   bool
}

func parseEvents(tree *Tree, pages []page) []record {
	var records []record
	for _, page := range pages {
		start := len(records)
		for line := range strings.Lines(page.text) {
			var event struct {
				Seq  int64
				Kind string
			}
			tree.must(page.path, json.Unmarshal([]byte(line), &event))
			if len(records) == start || records[len(records)-1].position != event.Seq {
				isStub := strings.Contains(line, `"omitted":{"reason":"too_large"`)
				records = append(records, record{position: event.Seq, kind: event.Kind, isStub: isStub})
			}
			records[len(records)-1].lines += line
		}
	}
	return records
}

// checkHasEvents checks that a paging gives each record once, in order, and as the uncut log does.
func checkHasEvents(tree *Tree, log string, paging paging, uncut []record) {
	got := parseEvents(tree, paging.pages)
	for _, want := range uncut {
		mayBeFolded := paging.name == "listing" && want.kind == "tool_call_update"
		if len(got) == 0 || got[0].position != want.position {
			if mayBeFolded {
				continue
			}
			tree.t.Errorf("%s/events, %s with a cap of %d, lacks record %d",
				log, paging.name, tree.pageBytes, want.position)
			return
		}
		if got[0].lines != want.lines && !got[0].isStub && !mayBeFolded {
			tree.t.Errorf("%s/events, %s with a cap of %d, alters record %d at %s",
				log, paging.name, tree.pageBytes, want.position, firstDifference(got[0].lines, want.lines))
		}
		got = got[1:]
	}
	if len(got) > 0 {
		tree.t.Errorf("%s/events, %s with a cap of %d, adds record %d",
			log, paging.name, tree.pageBytes, got[0].position)
	}
}
