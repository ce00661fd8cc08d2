package ndjson

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/base/jsonv"
)

// Each pair of bytes is a line's length, so that short inputs reach every size of read.
func FuzzLinesAreTheSameInBothDirections(f *testing.F) {
	for _, isSparing := range []bool{false, true} {
		f.Add([]byte{0, 0, 1, 0, 255, 5, 1, 13, 1, 18, 3, 17, 0, 0, 255, 10, 254, 10}, uint8(3), isSparing)
	}
	f.Fuzz(func(t *testing.T, lengths []byte, perSegment uint8, isSparing bool) {
		var want []string
		segments := []string{""}
		for pair := range slices.Chunk(lengths[:min(len(lengths), 40)&^1], 2) {
			size := min(int(pair[0])<<(pair[1]%19), 2*largestRead)
			want = append(want, strings.Repeat(string(rune('a'+len(want))), max(size-int(pair[1]/128), 0))+"\n")
			segments[len(segments)-1] += want[len(want)-1]
			if len(want)%(int(perSegment)+1) == 0 {
				segments = append(segments, "")
			}
		}
		var sources []Source
		for _, text := range segments {
			sources = append(sources, Source{Storage: Literal(text)})
		}
		view := NewView(sources, nil)
		if isSparing {
			view = view.Sparing()
		}
		for _, direction := range []Direction{Forward, Backward} {
			var got []string
			for line, err := range view.Lines(view.All(), direction) {
				from, to := line.Span.From, line.Span.To
				if err != nil || segments[from.Segment][from.Offset:to.Offset] != line.Text {
					t.Fatalf("the line at %v: %v", line.Span, err)
				}
				got = append(got, strings.Clone(line.Text))
			}
			if direction == Backward {
				slices.Reverse(got)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("backward %t: got %d lines that differ from the %d written", direction, len(got), len(want))
			}
		}
	})
}

func FuzzAnAbridgedLineKeepsItsShape(f *testing.F) {
	for _, seed := range []string{"plain", `\`, `"`, "\\\"", "é\n😀\x01", `","id":"x`} {
		f.Add(seed, uint16(4099))
	}
	f.Fuzz(func(t *testing.T, piece string, readSize uint16) {
		if piece == "" {
			return
		}
		long := strings.Repeat(piece, 3*longString/len(piece)+1)
		line, _ := json.Marshal(map[string]any{"a": []string{long}, "id": "kept", "z": long})
		span := Span{To: Place{Offset: int64(len(line))}}
		block, err := abridge(content{ReaderAt: strings.NewReader(string(line))}, span, make([]byte, int(readSize)+64))
		if err != nil || !json.Valid([]byte(block.Long.Hollow)) || len(block.Long.Hollow) > 4*hollowHead {
			t.Fatalf("got %v and %+v", err, block.Long)
		}
		abridged := block.Text
		object, _ := jsonv.Object(abridged)
		if !json.Valid([]byte(abridged)) || object.Get("id") != `"kept"` || len(abridged) > 2*(longString+2*keptEnds) || object.Get("z").Text().Abridged() == 0 {
			t.Fatalf("got %v and %.300q", err, abridged)
		}
	})
}
