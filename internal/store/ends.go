package store

import (
	"iter"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
	"acpfs/internal/plaintext"
	"acpfs/safeopen"
)

// endBytes bounds the read of a log's end that describes a session. One line is
// read whatever its length.
const endBytes = 1 << 20

// End yields the records at one end of the transcript, from that end inward.
func (t *Transcript) End(direction ndjson.Direction) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		var read int64
		for record, err := range t.Records(Scan{Span: t.All(), Direction: direction, Want: WantEnds}) {
			if !yield(record, err) || err != nil {
				return
			}
			// A long line is as likely an image as anything, and must not hide what follows.
			if read += min(record.Size, endBytes/8); read > endBytes {
				return
			}
		}
	}
}

// Time returns the first time recorded from one end: the start going forward, the
// last activity going backward.
func (t *Transcript) Time(direction ndjson.Direction) (event.Time, error) {
	for record, err := range t.End(direction) {
		if err != nil {
			return 0, err
		}
		if record.At != 0 {
			return record.At, nil
		}
	}
	return 0, nil
}

// PromptTitle returns the title that a record's prompt would give its session, or "".
func PromptTitle(record *Record) string {
	for i := range record.Events {
		if e := &record.Events[i]; e.Kind == event.Prompt {
			return Title(e.Text)
		}
	}
	return ""
}

// Title returns logged text as a title.
func Title(text jsonv.Text) string {
	return string([]byte(plaintext.Line(text.Head(8*TitleSize).Plain(), TitleSize)))
}

// Sidecar reads a JSON file that describes something. One that is missing, or
// caught in the middle of a write, reads as empty.
func Sidecar(root safeopen.Root, path string) jsonv.Value {
	text, _ := root.ReadFile(path, SidecarLimit)
	object, _ := jsonv.Object(text)
	return object
}

// Needles returns needles for a decoder's hints.
func Needles(words ...string) []needle.Needle {
	needles := make([]needle.Needle, len(words))
	for i, word := range words {
		needles[i] = needle.New(word, false)
	}
	return needles
}
