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

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

func TestProseKeepsWhatIsHarmless(t *testing.T) {
	for logged, want := range map[string]string{
		"Use `Vec<T>` and **bold**, [a](http://b) or `x![0]`.": "Use `Vec<T>` and **bold**, [a](http://b) or `x![0]`.",
		"| a | b |\n|---|---|\n| `<c>` | 1 < 2 |":              "| a | b |\n|---|---|\n| `<c>` | 1 < 2 |",
		"# One\n> ## Two\n- ### Three\n##### Five\n#hash":      "#### One\n> #### Two\n- #### Three\n##### Five\n#hash",
		"Title\n===\n\n---": "Title\n\\===\n\n---",
		"1. Run:\n   ```go\n   if a <b {\n   ```\n2. Done": "1. Run:\n  ```go\n  if a <b {\n  ```\n2. Done",
		"```mermaid\ngraph": "  ```\n  mermaid\n  graph\n  ```",
		"a ` b\n<img> ` c":  "a \\` b\n\\<img> \\` c",
	} {
		var w writer
		w.prose(jsonv.Escape(logged), "", "")
		if string(w.out) != "\n"+want+"\n" {
			t.Errorf("%q:\n got %q\nwant %q", logged, w.out, want)
		}
	}
}

var controls = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f]`)

// Each text goes everywhere that logged text can, and a real parser judges the page.
func FuzzLoggedTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"![a](b) <img src=x>", "# a\n## User · b\nc\n---", "```\n<img>\n````\n<img>", "- ```\n<img>\n```\n<img>", "[a](x \"`\") <img> `", "| `a|<img>` |\n|-|-|",
		"http://a/`<img>`", "\x1b[31m\x00\r\xff\u009b", "a\\`<img>`", "[a]: <b> '`'\n<img>`", "> ~~~\n> <img>\n<img>", "    ```\n<img>", "\\![a](b) \\\\![a](b)",
	} {
		f.Add(seed, "word", uint8(0))
	}
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	f.Fuzz(func(t *testing.T, first, second string, split uint8) {
		a, b := jsonv.Escape(first), jsonv.Escape(second)
		cut := len(a.Head(int(split)))
		events := []event.Event{
			{Kind: event.Update, ID: "orphan", Text: a, Change: event.ReplaceOutput, Style: event.Quoted},
			{Kind: event.Prompt, Text: a, Detail: b, Attachments: []event.Attachment{{Name: a, Type: b}}},
			{Kind: event.Thought, Text: a},
			{Kind: event.Answer, Text: b},
			{Kind: event.Answer, Text: a[:cut], Streamed: true},
			{Kind: event.Answer, Text: a[cut:], Streamed: true},
			{
				Kind:      event.Call,
				ID:        "c",
				Title:     b,
				Subject:   a,
				Detail:    a,
				Body:      a,
				BodyStyle: event.Style(b),
				Steps:     []event.Step{{Text: a}, {Text: b}},
			},
			{
				Kind:   event.Update,
				ID:     "c",
				Text:   a,
				Change: event.ReplaceOutput,
				Diffs:  []event.Diff{{Old: a, New: b}, {Unified: a}},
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
		}
		page := layout.Page(Frame{first, 1, 2, "before-1.md"}, layout.Fold(items), 0)
		if len(page) > bound || !utf8.Valid(page) || controls.Match(page) {
			t.Fatalf("%d bytes with a bound of %d:\n%q", len(page), bound, page)
		}
		const ownHeadings = 6 // the title, Result of, User, Assistant, the call, and the notice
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
		lines := len(regexp.MustCompile(`(?m)^#{1,3} `).FindAll(page, -1))
		if headings != ownHeadings || lines != ownHeadings {
			t.Fatalf("%d headings, and %d lines that look like one, in:\n%s", headings, lines, page)
		}
		if !strings.HasSuffix(string(page), "\n---\n\nOlder: `pages/before-1.md`\n") {
			t.Fatalf("no footer in:\n%s", page)
		}
	})
}
