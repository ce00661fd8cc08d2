package pi

import (
	"strings"
	"sync/atomic"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
)

// header is what a log's first line says. It is empty if that line is lost.
type header struct {
	Cwd, ForkOf string
	Created     event.Time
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
	return header{Cwd: line.Get("cwd").Copy(), ForkOf: forkOf, Created: envelope.TimeOf(line)}
}

// isCopy reports whether an entry of this time came from a fork's source. Copies keep their times.
func (h *header) isCopy(at event.Time) bool { return h.ForkOf != "" && at != 0 && at < h.Created }

// lazyHeader is a log's header, which is read when it is first needed, unless a scan has passed it.
type lazyHeader struct {
	engine  *transcript.Engine
	storage ndjson.Storage
	known   atomic.Pointer[header]
}

func (l *lazyHeader) get() *header {
	if h := l.known.Load(); h != nil {
		return h
	}
	h, err := readHeader(l.storage)
	if err == nil { // else the scan that asks fails too, and the next may not
		l.known.Store(&h)
	}
	return &h
}

// recall is get by way of the cache, for a log that may need no reading at all.
func (l *lazyHeader) recall() header {
	files := ndjson.BasisOf(l.storage).Files
	if len(files) != 1 {
		return *l.get()
	}
	h, err := transcript.DescribedFile(l.engine, files[0], func() (header, error) { return readHeader(l.storage) })
	if err == nil {
		l.known.CompareAndSwap(nil, &h)
	}
	return *l.get()
}

// note takes the header from a record of the log, if that is all of its first line.
func (l *lazyHeader) note(r *decode.Record) {
	if isFirstLine(r) && l.known.Load() == nil {
		l.known.Store(new(parseHeader(r.Line)))
	}
}

// headerOf is readHeader for a log that is open. It opens it again only if its first line is odd.
func headerOf(t *transcript.Transcript, storage ndjson.Storage) (header, error) {
	for r, err := range t.End(transcript.Scan{Direction: transcript.Forward, Undecoded: true}) {
		if err == nil && isFirstLine(r) {
			return parseHeader(r.Line), nil
		}
		break
	}
	return readHeader(storage)
}

func isFirstLine(r *decode.Record) bool { return r.Position == 1 && r.Alone }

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
