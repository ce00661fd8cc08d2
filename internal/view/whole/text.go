package whole

import (
	"io"

	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
)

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
		return attempt(func() ([]byte, error) {
			made, err := renderTranscript(spareBuffer(), t, s)
			return made.text, err
		})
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
	return fileKey{name: "transcript", edition: t.Edition()}
}

// textOf is the scan for all that a span shows.
func textOf(span transcript.Span) transcript.Scan {
	return transcript.Scan{Span: span, Uncut: true, OnlyEvents: true}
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
func renderOwnLines(out []byte, t *transcript.Transcript, s section) (rendering, error) {
	for record, err := range t.Records(transcript.Scan{Span: s.span, Whole: true}) {
		if err != nil {
			return rendering{}, err
		}
		saysSomething := len(record.Events) > 0 && record.Events[0].Kind != event.TurnStart
		if record.Line != "" && (record.Native.Shown || saysSomething) {
			out = append(out, record.Line...)
			out = append(out, '\n')
		}
	}
	return rendering{text: out}, nil
}
