package whole

import (
	"sync"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/markdown"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/pages"
)

// part is one span of one file.
type part struct {
	transcript store.Key
	file       string
	span       ndjson.Span
	// sealed is set unless the span is the last, which more records may yet continue.
	sealed bool
}

// renderer appends a part to out.
type renderer func(out []byte, t *store.Transcript, p part) ([]byte, error)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// spanned returns the file that is title followed by each span as render writes it.
func spanned(t *store.Transcript, name string, title []byte, render renderer) (*File, error) {
	type key struct {
		transcript store.Key
		version    uint64
		name       string
	}
	return cache.Load(cache.Tables, key{t.Key(), t.View.Version, name}, func() (*File, int, error) {
		spans, err := t.Spans()
		if err != nil {
			return nil, 0, err
		}
		parts := make([]part, len(spans))
		for i, span := range spans {
			parts[i] = part{t.Key(), name, span, i < len(spans)-1}
		}
		sizes, err := store.Remembered(parts, func(p part) (int64, int, error) {
			size, err := measure(t, p, render)
			return size, 0, err
		})
		f := new(File)
		f.addBytes(title)
		for i, size := range sizes {
			f.add(piece{size: size, render: func() ([]byte, error) { return reread(t, parts[i], size, render) }})
		}
		return f, 192 * len(spans), err
	})
}

// measure renders a part for its size. It keeps the bytes of the last, which are all
// of a short file and what tail wants of a long one.
func measure(t *store.Transcript, p part, render renderer) (int64, error) {
	if !p.sealed {
		bytes, err := render(nil, t, p)
		if err == nil {
			cache.Rendered.Put(p, bytes, cap(bytes))
		}
		return int64(len(bytes)), err
	}
	buffer := buffers.Get().(*[]byte)
	bytes, err := render((*buffer)[:0], t, p)
	if *buffer = bytes; cap(bytes) <= 2*store.SpanBytes {
		buffers.Put(buffer)
	}
	return int64(len(bytes)), err
}

func reread(t *store.Transcript, p part, size int64, render renderer) (bytes []byte, err error) {
	bytes, found := cache.Peek[[]byte](cache.Rendered, p)
	if !found {
		bytes, err = render(make([]byte, 0, size), t, p)
	}
	if err == nil && int64(len(bytes)) != size { // a side file has changed
		cache.Tables.Clear()
		return nil, ndjson.ErrStale
	}
	return bytes, err
}

// Transcript returns transcript.md: everything, oldest first. A later one starts with
// the bytes of an earlier one.
func Transcript(t *store.Transcript) (*File, error) {
	return spanned(t, "transcript", markdown.Title(t.Heading), func(out []byte, t *store.Transcript, p part) ([]byte, error) {
		layout := markdown.Layout{Dir: t.Dir}
		var lookBackErr error
		stream := layout.NewStream(out, func(position event.Position, orphans *markdown.Folded) {
			if _, err := pages.LookBack(layout, orphans, t.Before(position)); err != nil {
				lookBackErr = err
			}
		})
		for record, err := range t.Records(store.Scan{Span: p.span, Whole: true}) {
			if err != nil {
				return nil, err
			}
			for i := range record.Events {
				pages.Restore(t, &record.Events[i])
			}
			stream.Add(&record.Record)
		}
		if p.sealed {
			stream.Close()
		}
		return stream.Bytes(), lookBackErr
	})
}

// Chat returns chat.md: prompts and answers, and one line for each tool call.
func Chat(t *store.Transcript) (*File, error) {
	return spanned(t, "chat", markdown.Title(t.Heading), func(out []byte, t *store.Transcript, p part) ([]byte, error) {
		layout := markdown.Layout{Dir: t.Dir, Chat: true}
		var items []*markdown.Item
		var scratch []markdown.Item
		for record, err := range t.Records(store.Scan{Span: p.span, Whole: true}) {
			if err != nil {
				return nil, err
			}
			scratch = markdown.AppendItems(scratch[:0], &record.Record)
			for i := range scratch {
				items = append(items, layout.Keep(&scratch[i]))
			}
		}
		folded := layout.Fold(items)
		if !folded.Wants() {
			return layout.AppendBlocks(out, folded), nil
		}
		_, err := pages.LookBack(layout, folded, t.Records(store.Scan{Span: ndjson.Span{From: t.All().From, To: p.span.From}, Direction: ndjson.Backward}))
		return layout.AppendBlocks(out, folded), err
	})
}

// Raw returns raw.jsonl: the source lines as logged.
func Raw(t *store.Transcript) (*File, error) {
	if t.Within != nil {
		return spanned(t, "raw", nil, ownLines)
	}
	f := new(File)
	for i, segment := range t.View.Segments {
		end, err := segment.End()
		if err != nil {
			return nil, err
		}
		if segment.Coding == ndjson.Literal || end == segment.Start {
			continue
		}
		f.add(piece{size: end - segment.Start, segment: segment, offset: segment.Start})
		if last := []byte{'\n'}; segment.LooseEnd && i < len(t.View.Segments)-1 {
			if _, err := segment.ReadAt(last, end-1); err != nil {
				return nil, err
			} else if last[0] != '\n' {
				f.addBytes([]byte{'\n'})
			}
		}
	}
	return f, nil
}

// Line returns one record as logged, with a line feed.
func Line(t *store.Transcript, record *store.Record) *File {
	f := new(File)
	f.add(piece{size: record.Size, segment: t.View.Segments[record.Span.To.Segment], offset: record.Offset})
	f.addBytes([]byte{'\n'})
	return f
}

// ownLines picks an agent's lines from among its parent's.
func ownLines(out []byte, t *store.Transcript, p part) ([]byte, error) {
	for record, err := range t.Records(store.Scan{Span: p.span, Whole: true}) {
		if err != nil {
			return nil, err
		}
		if record.Line != "" && (record.Native.Shown || len(record.Events) > 0 && record.Events[0].Kind != event.TurnStart) {
			out = append(append(out, record.Line...), '\n')
		}
	}
	return out, nil
}
