package whole

import (
	"fmt"
	"io"
	"sync"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/markdown"
	"acpfs/internal/mask"
	"acpfs/internal/parallel"
	"acpfs/internal/transcript"
)

// fileKey names a file that is rendered by section.
type fileKey struct {
	name     string
	isMasked bool
}

// section is one section of one such file.
type section struct {
	file fileKey
	span transcript.Span
	// sealed is set unless it is the last, which more records may yet continue.
	sealed bool
}

// measurement is what a file must know of a section before it is read.
type measurement struct {
	size int64
	// masked is how many things the section masks.
	masked int
}

func (s section) measurementOf(text []byte) measurement {
	m := measurement{size: int64(len(text))}
	if s.file.isMasked {
		m.masked = mask.Count(text)
	}
	return m
}

// renderer appends a section to out.
type renderer func(out []byte, t *transcript.Transcript, s section) ([]byte, error)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func spareBuffer() []byte { return (*buffers.Get().(*[]byte))[:0] }

func recycle(buffer []byte) {
	if cap(buffer) <= 2*transcript.SectionBytes {
		buffers.Put(&buffer)
	}
}

// bySection returns the file that is title followed by each section as render writes it.
func bySection(t *transcript.Transcript, file fileKey, title []byte, render renderer) (*File, error) {
	const pieceCost = 192
	return cache.Load(t.Current(), file, func() (*File, int, error) {
		sections, err := sectionsOf(t, file)
		if err != nil {
			return nil, 0, err
		}
		measurements, err := transcript.Remembered(t, sections, func(s section) (measurement, int, error) {
			m, err := measure(t, s, spooling(render))
			return m, 0, err
		})
		f := new(File)
		f.addBytes(title)
		for i, m := range measurements {
			f.add(piece{size: m.size, render: func() ([]byte, error) { return reread(t, sections[i], m.size, render) }})
			f.masked += m.masked
		}
		return f, pieceCost * len(sections), err
	})
}

func sectionsOf(t *transcript.Transcript, file fileKey) ([]section, error) {
	spans, err := t.Sections()
	sections := make([]section, len(spans))
	for i, span := range spans {
		sections[i] = section{file, span, i < len(spans)-1}
	}
	return sections, err
}

// measure renders a section for its size. It keeps the bytes of the last, which are all
// of a short file and what tail wants of a long one.
func measure(t *transcript.Transcript, s section, render renderer) (measurement, error) {
	if !s.sealed {
		bytes, err := render(nil, t, s)
		if err == nil {
			t.Rendered().Put(s, bytes, cap(bytes))
		}
		return s.measurementOf(bytes), err
	}
	bytes, err := render(spareBuffer(), t, s)
	defer recycle(bytes)
	return s.measurementOf(bytes), err
}

// spooling also keeps the sections that measure does not, for the read that is likely to follow.
func spooling(render renderer) renderer {
	return func(out []byte, t *transcript.Transcript, s section) ([]byte, error) {
		bytes, err := render(out, t, s)
		if err == nil && s.sealed {
			measured.put(spoolKeyOf(t, s), bytes[len(out):])
		}
		return bytes, err
	}
}

func reread(t *transcript.Transcript, s section, size int64, render renderer) (bytes []byte, err error) {
	bytes, found := cache.Peek[[]byte](t.Rendered(), s)
	if !found {
		bytes, found = measured.take(spoolKeyOf(t, s))
	}
	if !found {
		bytes, err = render(make([]byte, 0, size), t, s)
	}
	if err == nil && int64(len(bytes)) != size { // a side file has changed, so there is a new edition
		return nil, transcript.ErrStale
	}
	return bytes, err
}

// Transcript returns transcript.md: everything, oldest first. A later one starts with
// the bytes of an earlier one.
func Transcript(t *transcript.Transcript) (*File, error) {
	return bySection(t, transcriptFile(t), markdown.Title(t.Heading), renderTranscript)
}

// WriteTranscript writes transcript.md as it is rendered, and so never learns its size. Each
// section is rendered through attempt, which may try it again.
func WriteTranscript(out io.Writer, t *transcript.Transcript, attempt Attempt) error {
	var sectionsErr error
	sections := func(yield func(section) bool) { sectionsErr = yieldSections(t, transcriptFile(t), yield) }
	render := func(s section) ([]byte, error) {
		return attempt(func() ([]byte, error) { return renderTranscript(spareBuffer(), t, s) })
	}
	title := markdown.Title(t.Heading)
	for text, err := range parallel.Pipe(sections, readAhead, render) {
		if err != nil {
			return err
		}
		// The title waits for the first section, so that a log which cannot be read prints nothing.
		if _, err := out.Write(title); err != nil {
			return err
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
		title = nil
		recycle(text)
	}
	return sectionsErr
}

// yieldSections hands over the first section at once, as finding all of a long log's takes a while.
func yieldSections(t *transcript.Transcript, file fileKey, yield func(section) bool) error {
	done := 0
	if first, found := t.FirstSection(); found {
		if !yield(section{file, first, true}) {
			return nil
		}
		done = 1
	}
	sections, err := sectionsOf(t, file)
	if err != nil {
		return err
	}
	for _, s := range sections[done:] {
		if !yield(s) {
			break
		}
	}
	return nil
}

// Attempt runs a rendering.
type Attempt func(render func() ([]byte, error)) ([]byte, error)

func transcriptFile(t *transcript.Transcript) fileKey {
	return fileKey{name: fmt.Sprint("transcript ", t.Edition())}
}

// textOf is the scan for all that a span shows.
func textOf(span transcript.Span) transcript.Scan {
	return transcript.Scan{Span: span, Uncut: true, OnlyEvents: true}
}

// recordSink takes records, each valid until the next.
type recordSink func(*event.Record)

// feed hands over all that a span shows.
func feed(t *transcript.Transcript, span transcript.Span, sink recordSink) error {
	defer t.Admit(span)()
	for record, err := range t.Records(textOf(span)) {
		if err != nil {
			return err
		}
		sink(&record.Record)
	}
	return nil
}

// Raw returns raw.jsonl: the source lines as logged.
func Raw(t *transcript.Transcript) (*File, error) {
	if t.IsWithin() {
		return bySection(t, fileKey{name: "raw"}, nil, renderOwnLines)
	}
	pieces, err := t.Logged()
	return logged(pieces), err
}

// Line returns one record as logged, with a line feed.
func Line(t *transcript.Transcript, record *transcript.Record) *File {
	return logged(t.LoggedLine(record))
}

func logged(pieces []*io.SectionReader) *File {
	f := new(File)
	for _, bytes := range pieces {
		f.add(piece{size: bytes.Size(), logged: bytes})
	}
	return f
}

// renderOwnLines picks an agent's lines from among its parent's.
func renderOwnLines(out []byte, t *transcript.Transcript, s section) ([]byte, error) {
	for record, err := range t.Records(transcript.Scan{Span: s.span, Whole: true}) {
		if err != nil {
			return nil, err
		}
		saysSomething := len(record.Events) > 0 && record.Events[0].Kind != event.TurnStart
		if record.Line != "" && (record.Native.Shown || saysSomething) {
			out = append(out, record.Line...)
			out = append(out, '\n')
		}
	}
	return out, nil
}
