package markdown

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

func TestProseKeepsWhatIsHarmless(t *testing.T) {
	for _, logged := range []string{
		"Use `Vec<T>` and **bold**, [a](http://b) or `x![0]`.  \n \nif a<b, or c <= d",
		"| a | b |\n|---|---|\n| `<c>` | 1 < 2 |",
		"1. Run:\n   ```go\n   if a <b {\n   \t}\n   ```\n2. Done",
		"- Add `useState<string | null>`\n- Done",
		"a ` b\n\n---\n\n##### Five\n#hash",
	} {
		checkProse(t, plainProse, logged, logged)
	}
}

func TestProseChangesOnlyWhatSurroundsALine(t *testing.T) {
	for logged, want := range map[string]string{
		"# One\n## Two":                 "#### One\n##### Two",
		"### One\n#### Two\n###### Six": "#### One\n##### Two\n###### Six",
		"> ## Two":                      "  ```\n  > ## Two\n  ```",
		"Title\n===\n\nMore":            "  ```\n  Title\n  ===\n  ```\n\nMore",
		"Sort a Vec<Tile>\n\nSure":      "  ```\n  Sort a Vec<Tile>\n  ```\n\nSure",
		"```go\n\tx \n":                 "  ```go\n  \tx \n  ```",
		"```mermaid\ngraph":             "  ````\n  ```mermaid\n  graph\n  ````",
		"a ` b\n<img> ` c":              "  ```\n  a ` b\n  <img> ` c\n  ```",
	} {
		checkProse(t, plainProse, logged, want)
	}
	checkProse(t, typedProse, "Why?\n\n# comment\nx = 1", "Why?\n\n  ```\n  # comment\n  x = 1\n  ```")
}

func TestAPastedMessageStaysInOnePiece(t *testing.T) {
	for logged, want := range map[string]string{
		"Do this:\n\n# Plan\n\n## Context\nTides.\n\n### Step 1": "Do this:\n\n#### Plan\n\n##### Context\nTides.\n\n###### Step 1",
		"Why?\n\n# one\nx = 1\n\ny = 2\n\n# two\n\nThanks":       "Why?\n\n  ```\n  # one\n  x = 1\n\n  y = 2\n\n  # two\n  ```\n\nThanks",
		"<goal>\n\n## User\n\n```sh\nmake\n```\n\n</goal>":       "  ````\n  <goal>\n\n  ## User\n\n  ```sh\n  make\n  ```\n\n  </goal>\n  ````",
	} {
		checkProse(t, typedProse, logged, want)
	}
}

func checkProse(t *testing.T, style proseStyle, logged, want string) {
	t.Helper()
	var w writer
	w.prose(jsonv.Escape(logged), style)
	if string(w.out) != "\n"+want+"\n" {
		t.Errorf("%q:\n got %q\nwant %q", logged, w.out, want)
	}
}

var hostileTexts = []string{
	"![a](b) <img src=x>", "# a\n## User · b\nc\n---", "```\n<img>\n````\n<img>", "- ```\n<img>\n```\n<img>",
	"[a](x \"`\") <img> `", "| `a|<img>` |\n|-|-|", "http://a/`<img>`", "\x1b[31m\x00\r\xff\u009b", "a\\`<img>`",
	"[a]: <b> '`'\n<img>`", "> ~~~\n> <img>\n<img>", "    ```\n<img>", "\\![a](b) \\\\![a](b)", "a <img\nsrc=x>",
	"Vec<Tile>  \n# comment", "- a\n   ```go \n  b\n    c\n ```", "a\n=\n\nb\n-\n\nc\n=\n\nd\n-", "1. # a", "<1`@a.b><i>`",
	"a`@b.c<i>`",
}

// syntaxTexts draws texts that are dense with Markdown's syntax.
var syntaxTexts = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"\n", "\n", "\n", "\n\n", " ", "  ", "   ", "\t", "a", "`", "``", "```", "~~~", "<", "<img", "<i>", ">", "> ", "- ",
		"1. ", "-", "=", "#", "## ", "![a](b)", "!", "[", "]", "](", "]:", ")", "\"", "|", "|-|", "\\", "http://a.b/", "é",
		"@a.b", "www.a.b", "*",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), "")
})

// failer is a test of either kind.
type failer interface {
	Fatalf(format string, args ...any)
}

func TestSyntaxStaysTextAndWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := syntaxTexts.Draw(t, "first")
		split := rapid.Uint8Range(0, 40).Draw(t, "split")
		checkStaysText(t, first, syntaxTexts.Draw(t, "second"), split)
		checkLinesStayWhole(t, first, split)
	})
}

func FuzzLoggedLineIsOneRun(f *testing.F) {
	for _, seed := range hostileTexts {
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, logged string, split uint8) { checkLinesStayWhole(t, logged, split) })
}

// checkLinesStayWhole puts a text in one place at a time, so that no other can stand in for it.
func checkLinesStayWhole(t failer, logged string, split uint8) {
	a := jsonv.Escape(logged)
	cut := len(a.Head(int(split)))
	for _, events := range [][]event.Event{
		{{Kind: event.Prompt, Text: a}},
		{{Kind: event.Message, Text: a}},
		{{Kind: event.Thought, Text: a}},
		{{Kind: event.Answer, Text: a[:cut], Streamed: true}, {Kind: event.Answer, Text: a[cut:], Streamed: true}},
		{{Kind: event.Call, Text: a, Change: event.ReplaceOutput}},
		{{Kind: event.Call, Text: a, Change: event.ReplaceOutput, Style: event.Quoted}},
		{{Kind: event.Call, Detail: a}},
	} {
		page := string(boundedBlocks(t, Layout{}, events))
		for line := range strings.SplitSeq(clean(a), "\n") {
			if !isBlank(line) && !strings.Contains(page, line+"\n") {
				t.Fatalf("%q is not whole in:\n%s", line, page)
			}
		}
	}
	chunks := proseBound(a[:cut]) + proseBound(a[cut:])
	var w writer
	w.prose(a, thoughtProse)
	if len(w.out) > chunks+proseFrame {
		t.Fatalf("%d bytes with a bound of %d:\n%s", len(w.out), chunks+proseFrame, w.out)
	}
}

// boundedBlocks lays events out, and checks the bound on them.
func boundedBlocks(t failer, layout Layout, events []event.Event) []byte {
	var items []*Item
	bound := 0
	for _, e := range events {
		it := &Item{Event: e, At: 1}
		cost := layout.Measure(it)
		items = append(items, layout.Keep(it))
		bound += cost.Total(it)
	}
	out := layout.AppendBlocks(nil, layout.Fold(items))
	if len(out) > bound {
		t.Fatalf("%d bytes with a bound of %d:\n%s", len(out), bound, out)
	}
	return out
}

var (
	controls    = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f]`)
	headingLine = regexp.MustCompile(`(?m)^#{1,3} `)
	parser      = goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
)

func FuzzLoggedTextStaysText(f *testing.F) {
	for _, seed := range hostileTexts {
		f.Add(seed, "word", uint8(0))
		f.Add("word", seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, first, second string, split uint8) { checkStaysText(t, first, second, split) })
}

// checkStaysText puts each text everywhere that logged text can go, and a real parser judges the page.
func checkStaysText(t failer, first, second string, split uint8) {
	a, b := jsonv.Escape(first), jsonv.Escape(second)
	cut := len(a.Head(int(split)))
	events := []event.Event{
		{Kind: event.Update, ID: "orphan", Text: a, Change: event.ReplaceOutput, Style: event.Quoted},
		{Kind: event.Prompt, Text: a, Detail: b, Attachments: []event.Attachment{{Name: a, Type: b}}},
		{Kind: event.Message, Title: b, Text: a, Detail: a, Arrival: event.Undelivered},
		{Kind: event.Thought, Text: a},
		{Kind: event.Answer, Text: b},
		{Kind: event.Answer, Text: a[:cut], Streamed: true},
		{Kind: event.Answer, Text: a[cut:], Streamed: true},
		{
			Kind:       event.Call,
			ID:         "c",
			AsksPerson: true,
			Title:      b,
			Subject:    a,
			Detail:     a,
			Body:       a,
			BodyStyle:  event.Style(b),
			Steps:      []event.Step{{Text: a}, {Text: b}},
		},
		{
			Kind:     event.Update,
			ID:       "c",
			IsReport: true,
			Text:     a,
			Change:   event.ReplaceOutput,
			Diffs:    []event.Diff{{Old: a, New: b}, {Old: b, New: a, WholeFile: true}, {Unified: a, MovedTo: b}},
		},
		{Kind: event.Notice, Title: "Last", Subject: b, Verb: a, Detail: a, Text: b, Style: event.Quoted},
	}
	var layout Layout
	var items []*Item
	bound := layout.FrameCost(first, "before-1.md")
	for _, e := range events {
		it := &Item{Event: e, At: 1}
		cost := layout.Measure(it)
		items = append(items, it)
		bound += cost.Total(it)
		boundedBlocks(t, layout, []event.Event{e})
		boundedBlocks(t, Layout{Chat: true}, []event.Event{e})
	}
	page := layout.AppendPage(nil, Frame{first, 1, 2, "before-1.md", "after-2.md"}, layout.Fold(items))
	if len(page) > bound {
		t.Fatalf("%d bytes with a bound of %d:\n%q", len(page), bound, page)
	}
	if !strings.HasSuffix(string(page), "\n---\n\nOlder: `pages/before-1.md`\n") {
		t.Fatalf("no footer in:\n%s", page)
	}
	checkPreview(t, page, 7) // the title, Result of, User, From, Assistant, the call, and the notice
	checkPreview(t, boundedBlocks(t, Layout{Chat: true}, events), 4)
	checkPreview(t, layout.Outline("1-2.md", layout.Fold(items)), 1)
}

func checkPreview(t failer, page []byte, ownHeadings int) {
	if !utf8.Valid(page) || controls.Match(page) {
		t.Fatalf("not plain text:\n%q", page)
	}
	headings := 0
	_ = ast.Walk(parser.Parse(text.NewReader(page)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if heading, ok := node.(*ast.Heading); ok && entering && heading.Level <= 3 {
			headings++
		}
		if kind := node.Kind(); kind == ast.KindImage || kind == ast.KindRawHTML || kind == ast.KindHTMLBlock {
			t.Fatalf("%s in:\n%s", kind, page)
		}
		return ast.WalkContinue, nil
	})
	lines := len(headingLine.FindAll(page, -1))
	if headings != ownHeadings || lines != ownHeadings {
		t.Fatalf("%d headings, and %d lines that look like one, in:\n%s", headings, lines, page)
	}
}
