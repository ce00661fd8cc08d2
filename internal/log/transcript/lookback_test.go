package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

var byKey = &decode.Index{Keys: func(keys []jsonv.Text, line string) []jsonv.Text {
	object, _ := jsonv.Object(line)
	return append(keys, object.Get("key").Text())
}}

// Lines of many sizes in several segments put the answers in memory, near, and far.
func TestALookBackFindsEveryEarlierLineWithItsKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sources []ndjson.Source
		var want [][]int64 // for each line, the earlier ones with its key, newest first
		withKey := map[int][]int64{}
		for range rapid.IntRange(1, 3).Draw(t, "segments") {
			var segment strings.Builder
			for _, key := range rapid.SliceOfN(rapid.IntRange(0, 30), 0, 60).Draw(t, "keys") {
				size := rapid.SampledFrom([]int{0, 0, 0, 0, 0, 0, 10, 100, 9000, 300_000}).Draw(t, "size")
				fill := strings.Repeat("x", size)
				fmt.Fprintf(&segment, `{"n":%d,"key":"k%d","fill":"%s"}`+"\n", len(want), key, fill)
				earlier := withKey[key]
				withKey[key] = slices.Concat([]int64{int64(len(want))}, earlier)
				want = append(want, earlier)
			}
			sources = append(sources, ndjson.Source{Storage: ndjson.Literal(segment.String())})
		}
		check := func(r *Record, c decode.Context) {
			query := decode.Query{Index: byKey, Key: r.Line.Get("key").Text()}
			var got []int64
			// Every line must still be there when the look-back is over.
			for _, earlier := range slices.Collect(c.History().LookBack(query)) {
				got = append(got, earlier.Line.Get("n").Int())
			}
			newest, found := c.History().Newest(query)
			if found != (got != nil) || found && newest.Line.Get("n").Int() != got[0] {
				t.Fatalf("the newest of %v is %.20s", got, newest.Line)
			}
			n := r.Line.Get("n").Int()
			if !slices.Equal(got, want[n]) || c.History().Count(query) != len(got) {
				t.Fatalf("line %d found %v and counted %d, want %v", n, got, c.History().Count(query), want[n])
			}
		}
		log := NewEngine(DefaultBudgets).Snapshot(sources, Shape{Format: decode.Format{Decode: check}})
		backward := rapid.Bool().Draw(t, "backward")
		for _, err := range log.Records(Scan{Span: log.All(), Direction: Direction(backward)}) {
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}
