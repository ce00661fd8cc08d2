package changes

import (
	"testing"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// A line that the hints have left out may be another call with the same id.
func TestABareResultIsAStepOnlyJustAfterItsCall(t *testing.T) {
	format := decode.Format{Decode: func(*decode.Record, decode.Context) {}, Edits: decode.Edits{Hints: decode.Hints("Edit")}}
	recordAt := func(offset int64, e event.Event) *decode.Record {
		span := transcript.Span{From: transcript.Place{Offset: offset}, To: transcript.Place{Offset: offset + 100}}
		r := &decode.Record{Span: span, Alone: true}
		r.Position = event.Position(offset + 1)
		r.Add(e)
		return r
	}
	call := recordAt(0, event.Event{Kind: event.Call, ID: "1", ToolKind: "edit", Subject: "/w/a"})
	for offset, want := range map[int64]int{100: 2, 200: 1} {
		result := recordAt(offset, event.Event{Kind: event.Update, ID: "1", Status: event.Completed})
		extract := StepExtractor(&format).Extract
		if steps := extract(extract(nil, call, nil), result, nil); len(steps) != want {
			t.Errorf("a result at %d: got the steps %+v, want %d", offset, steps, want)
		}
	}
}
