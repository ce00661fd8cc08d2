package pages

import (
	"strings"
	"testing"

	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
)

// underestimate is a draft whose bound has gone wrong.
type underestimate struct{ draft }

func (underestimate) render(Page, []byte) (Rendered, error) {
	return Rendered{Bytes: make([]byte, MinBytes+1)}, nil
}

func TestAPageOverItsCapIsNeverServed(t *testing.T) {
	engine := transcript.NewEngine(transcript.DefaultBudgets)
	log := engine.Snapshot([]ndjson.Source{{Storage: ndjson.Literal("")}}, transcript.Shape{})
	book := Book{log, Options{Format: Markdown, Bytes: MinBytes}}
	page, err := book.remember(Cut{book: book, kept: underestimate{}})
	if err == nil || !strings.Contains(err.Error(), "over its cap") || page.Bytes != nil {
		t.Errorf("got %d bytes and %v", len(page.Bytes), err)
	}
}
