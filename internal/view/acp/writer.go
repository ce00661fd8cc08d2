// Package acp knows the shape of events/: acpmux's records, most of which hold an ACP
// session/update. It writes any store's records in that shape, and folds tool output
// that newer lines repeat.
package acp

import (
	"fmt"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Writer writes records as lines of events/. Each result overwrites the last.
type Writer struct {
	builder jsonv.Builder
}

// Lines returns a record's lines of the kinds that keeps accepts, and the last one's kind.
// native is the record's own line if that is to be passed on, or else "".
func (w *Writer) Lines(
	record *event.Record, native jsonv.Value, keeps func(kind jsonv.Text) bool,
) (lines []byte, lastKind jsonv.Text) {
	b := &w.builder
	b.Bytes = b.Bytes[:0]
	for i := range record.Events {
		e := &record.Events[i]
		if saysItself(record, e) {
			continue
		}
		for _, kind := range kindsOf(e) {
			if keeps(kind) {
				translate(b, record, e, kind)
				lastKind = kind
			}
		}
	}
	if native != "" {
		b.Bytes = append(b.Bytes, native...)
		b.Bytes = append(b.Bytes, '\n')
		lastKind = record.Native.Kind
	}
	return jsonv.Strict(b.Bytes), lastKind
}

// saysItself reports whether a record's own line stands for an event. Words are a user_message or
// a message even where they were logged as something else, such as an answer. Queued ones get theirs when they run.
func saysItself(record *event.Record, e *event.Event) bool {
	if e.Kind.IsSpeech() && e.Arrival != event.Queued {
		return record.Native.Kind == "user_message"
	}
	return record.Native.Kind != "" && e.Topic != event.Damage
}

// longestID bounds each text in a stub, so that a stub fits any page.
const longestID = 256

// Stub returns the line that stands for a record too large for its page. It keeps the
// envelope, and what ties the record to its call.
func (w *Writer) Stub(record *event.Record, kind jsonv.Text, isNative bool) []byte {
	dir := directionOf(kind)
	if isNative {
		dir = record.Native.Dir
	}
	b := &w.builder
	b.Bytes = b.Bytes[:0]
	envelope(b, record, dir.Head(longestID), kind.Head(longestID), func() {
		b.Object("omitted", func() {
			b.Text("reason", "too_large")
			b.Int("bytes", record.Size)
			b.Text("path", jsonv.Text(fmt.Sprintf("records/%d.json", record.Position)))
		})
		if call := callIn(record); call != nil {
			b.Optional("toolCallId", shortened(call.ID))
			b.Optional("status", shortened(jsonv.Text(call.Status)))
		}
	})
	return jsonv.Strict(b.Bytes)
}

func shortened(id jsonv.Text) jsonv.Text { return jsonv.Escape(id.Head(longestID).Plain()) }

// callIn returns a record's first event that starts or updates a call, or nil.
func callIn(record *event.Record) *event.Event {
	for i := range record.Events {
		if e := &record.Events[i]; e.Kind == event.Call || e.Kind == event.Update {
			return e
		}
	}
	return nil
}
