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
// Nothing is rendered ahead until the first section has been written, as out may keep it waiting.
func WriteTranscript(out io.Writer, t *transcript.Transcript, attempt Attempt) error {
	file := transcriptFile(t)
	render := func(s section) ([]byte, error) {
		return attempt(func() ([]byte, error) {
			made, err := renderTranscript(spareBuffer(), t, s)
			return made.text, err
		})
	}
	write := func(text []byte) error {
		defer recycle(text)
		_, err := out.Write(text)
		return err
	}
	first, err := firstSection(t, file)
	if err != nil {
		return err
	}
	if t.IsLarge(first.span) { // its text is too long to keep waiting, so wait before it is made
		if _, err := out.Write(nil); err != nil {
			return err
		}
	}
	text, err := render(first)
	if err != nil {
		return err
	}
	// The title waits for the first section, so that a log which cannot be read prints nothing.
	if _, err := out.Write(markdown.Title(t.Heading)); err != nil {
		return err
	}
	if err := write(text); err != nil || !first.sealed {
		return err
	}
	sections, err := sectionsOf(t, file)
	if err != nil {
		return err
	}
	for text, err := range parallel.Stream(sections[1:], readAhead+1, render) {
		if err != nil {
			return err
		}
		if err := write(text); err != nil {
			return err
		}
	}
	return nil
}

// firstSection does not find all of a long log's sections if it can help it, as that takes a while.
func firstSection(t *transcript.Transcript, file fileKey) (section, error) {
	if first, found := t.FirstSection(); found {
		return section{file, first, true}, nil
	}
	sections, err := sectionsOf(t, file)
	if err != nil {
		return section{}, err
	}
	return sections[0], nil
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
