package pi

import (
	"strings"
	"sync/atomic"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
)

// header is what a log's first line says. It is empty if that line is lost.
type header struct {
	cwd, forkOf string
	created     event.Time
}

func isHeader(line jsonv.Value) bool {
	return line.Get("type").Text() == "session" && line.Get("id").IsString() && line.Get("cwd").IsString()
}

func parseHeader(line jsonv.Value) header {
	if !isHeader(line) {
		return header{}
	}
	source := line.Get("parentSession").Copy()
	forkOf, _ := idOf(source[strings.LastIndexAny(source, `/\`)+1:])
	return header{cwd: line.Get("cwd").Copy(), forkOf: forkOf, created: timeOf(line)}
}

// isCopy reports whether an entry of this time came from a fork's source. Copies keep their times.
func (h *header) isCopy(at event.Time) bool { return h.forkOf != "" && at != 0 && at < h.created }

// lazyHeader returns a function that reads a log's header when it is first needed.
func lazyHeader(storage ndjson.Storage) func() *header {
	var known atomic.Pointer[header]
	return func() *header {
		if h := known.Load(); h != nil {
			return h
		}
		h, err := readHeader(storage)
		if err == nil { // else the scan that asks fails too, and the next may not
			known.Store(&h)
		}
		return &h
	}
}

func readHeader(storage ndjson.Storage) (header, error) {
	view, done := ndjson.NewView([]ndjson.Source{{Storage: storage}}, new(ndjson.Spools)).Streamed()
	defer done()
	for line, err := range view.Lines(view.All(), ndjson.Forward) {
		if err != nil || strings.TrimSpace(line.Text) != "" {
			object, _ := jsonv.Object(line.Text)
			return parseHeader(object), err
		}
	}
	return header{}, nil
}
