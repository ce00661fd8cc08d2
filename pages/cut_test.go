package pages

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"acpfs/internal/base/grams"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/numbered"
	"acpfs/internal/log/transcript"
)

const promptCount = 200

// countingBook returns a book of some dozens of pages, and how many lines it has had decoded.
func countingBook() (Book, *atomic.Int64) {
	decoded := new(atomic.Int64)
	format := decode.Format{IsRecord: jsonv.Value.IsObject, Decode: func(r *decode.Record, _ decode.Context) {
		decoded.Add(1)
		r.Add(event.Event{Kind: event.Prompt, Text: r.Line.Get("text").Text()})
	}}
	line := `{"text":"` + strings.Repeat("word ", 100) + `"}` + "\n"
	sources := []ndjson.Source{{Storage: ndjson.Literal(strings.Repeat(line, promptCount))}}
	log := transcript.NewEngine(transcript.DefaultBudgets).Snapshot(sources, transcript.Shape{Format: format})
	return Book{log, Options{Format: Markdown, Bytes: MinBytes}}, decoded
}

func TestCuttingAndRenderingDecodeEachLineOnce(t *testing.T) {
	book, decoded := countingBook()
	other, _ := countingBook()
	listed, err := other.List()
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	sections, _ := book.Sections()
	err = book.Search(sections[0], func(grams.Filter) bool { return true }, func(page Page, text []byte, err error) {
		want, _ := other.Render(listed[count].Range)
		if err != nil || page.Range != listed[count].Range || !bytes.Equal(text, want.Bytes) {
			t.Fatalf("%v, with\n%s\nin place of\n%s", err, text, want.Bytes)
		}
		count++
	})
	if err != nil {
		t.Fatal(err)
	}
	if count != len(listed) || decoded.Load() != promptCount {
		t.Errorf("%d of %d pages took %d decodes of %d lines", count, len(listed), decoded.Load(), promptCount)
	}
}

func TestAListingRendersNothing(t *testing.T) {
	book, _ := countingBook()
	listed, err := book.List()
	if err != nil || len(listed) < 2 {
		t.Fatalf("%d pages: %v", len(listed), err)
	}
	for _, page := range listed {
		if page.Size != (Size{}) {
			t.Errorf("%v was rendered", page.Range)
		}
	}
}

func TestAListedPageIsNotSearchedFor(t *testing.T) {
	var looks atomic.Int64
	book, _ := countingBook()
	format := book.Format
	seqOf := func(line []jsonv.Member) (event.Position, bool) {
		looks.Add(1)
		return event.Position(line[0].Value.Int()), true
	}
	format.Numbering = numbered.BySeq{Seq: seqOf}
	const lineCount = 20_000
	var lines strings.Builder
	for i := range lineCount {
		fmt.Fprintf(&lines, `{"seq":%d,"text":"word"}`+"\n", i+1)
	}
	open := func() Book {
		sources := []ndjson.Source{{Storage: ndjson.Literal(lines.String())}}
		log := transcript.NewEngine(transcript.DefaultBudgets).Snapshot(sources, transcript.Shape{Format: format})
		return Book{log, book.Options}
	}
	listing := open()
	listed, err := listing.List()
	if err != nil {
		t.Fatal(err)
	}
	page := listed[len(listed)/2]

	looks.Store(0)
	got, err := listing.Render(page.Range)
	const neighbours = 16 // that tell whether the page's edges are in order
	if own := int64(page.Last - page.First + 1); err != nil || looks.Load() > own+neighbours {
		t.Errorf("%d records took a look at %d lines: %v", own, looks.Load(), err)
	}
	want, err := open().Render(page.Range)
	if err != nil || !bytes.Equal(got.Bytes, want.Bytes) {
		t.Errorf("%v, with\n%s\nin place of\n%s", err, got.Bytes, want.Bytes)
	}
}
