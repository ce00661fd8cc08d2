package transcript

import (
	"testing"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
)

func TestOnlyAScanWithReplaysShowsThem(t *testing.T) {
	decodeReplay := func(r *Record, c decode.Context) {
		if !c.HidesReplays() {
			r.Add(event.Event{Kind: event.Answer, Text: "again"})
		}
	}
	sources := []ndjson.Source{{Storage: ndjson.Literal("{}\n")}}
	log := NewEngine(DefaultBudgets).Snapshot(sources, Shape{Format: decode.Format{Decode: decodeReplay}})
	for _, withReplays := range []bool{false, true, false} {
		isShown := false
		for record, err := range log.Records(Scan{Span: log.All(), WithReplays: withReplays}) {
			if err != nil {
				t.Fatal(err)
			}
			isShown = len(record.Events) > 0
		}
		if isShown != withReplays {
			t.Errorf("WithReplays is %v, and shown is %v", withReplays, isShown)
		}
	}
}
