package acpmux

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/numbered"
	"acpfs/internal/log/transcript"
)

// chunkParams are the params of chunks, with a place for the text. Some fit no stencil.
var chunkParams = []string{
	`{"update":{"content":{"text":"%s","type":"text"},"messageId":"m1"}}`,
	`{"update":{"content":{"text":"%s","type":"text"},"messageId":"m2"}}`,
	`{"update":{"messageId":"m1","content":{"type":"text","text":"%s"}},"_meta":{"acpmux":{"subagent":"a"}}}`,
	`{"_meta":{"text":"%s"},"update":{"content":{"type":"text","text":"word"}}}`,
	`{"update":{"content":{"type":"resource","resource":{"text":"%s","uri":"file"}}}}`,
	`{"update":{"content":{"type":"new","text":"%s"}}}`,
}

func randomChunks(random *rand.Rand) string {
	texts := []string{"word", "other words", "", `\"`, `\\`, `\`, `"`, `é\n`, `","type":"image`}
	ends := []string{"\n", "\n", "\n", "\n", "\r\n", " \n", "\nnot json\n"}
	var log strings.Builder
	params := chunkParams[0]
	for seq := 1; seq <= 2000; seq++ {
		if random.IntN(10) == 0 {
			params = chunkParams[random.IntN(len(chunkParams))]
		}
		fmt.Fprintf(&log, `{"seq":%d,"at":%d,"dir":"in","kind":"agent_message_chunk",`, seq, random.IntN(2000))
		fmt.Fprintf(&log, `"msg":{"params":`+params+`}}`, texts[random.IntN(len(texts))])
		log.WriteString(ends[random.IntN(len(ends))])
	}
	return log.String()
}

func describeRecords(t *testing.T, log string, format decode.Format, direction transcript.Direction) []string {
	t.Helper()
	sources := []ndjson.Source{{Storage: ndjson.Literal(log)}}
	snapshot := transcript.NewEngine(transcript.DefaultBudgets).Snapshot(sources, transcript.Shape{Format: format})
	var described []string
	for r, err := range snapshot.Records(transcript.Scan{Span: snapshot.All(), Direction: direction}) {
		if err != nil {
			t.Fatal(err)
		}
		described = append(described, fmt.Sprint(r.Record, r.Span, r.Offset, r.Alone, r.Members()))
	}
	return described
}

func TestAStencilOutlastsOtherLines(t *testing.T) {
	var log strings.Builder
	for seq := 1; seq < 20; seq += 2 {
		fmt.Fprintf(&log, `{"seq":%d,"dir":"in","kind":"claude.stream_event","msg":{"text":"a","uuid":"%[1]d"}}`+"\n", seq)
		fmt.Fprintf(&log, `{"seq":%d,"dir":"in","kind":"agent_message_chunk",`, seq+1)
		fmt.Fprintf(&log, `"msg":{"params":`+chunkParams[0]+"}}\n", "a")
	}
	decodedChunks := 0
	counting := new(decoder).format()
	counting.Decode = func(r *decode.Record, c decode.Context) {
		new(decoder).decodeRecord(r, c)
		decodedChunks += len(r.Events)
	}
	describeRecords(t, log.String(), counting, transcript.Forward)
	if decodedChunks != 1 {
		t.Errorf("%d chunks were decoded", decodedChunks)
	}
}

func TestStencilsChangeNoRecord(t *testing.T) {
	log := randomChunks(rand.New(rand.NewPCG(1, 2)))
	lineByLine := new(decoder).format()
	lineByLine.Numbering = numbered.BySeq{Seq: seqOf}
	for _, direction := range []transcript.Direction{transcript.Forward, transcript.Backward} {
		decoded := 0
		counting := new(decoder).format()
		counting.Decode = func(r *decode.Record, c decode.Context) {
			decoded++
			lineByLine.Decode(r, c)
		}
		got := describeRecords(t, log, counting, direction)
		want := describeRecords(t, log, lineByLine, direction)
		if !slices.Equal(got, want) {
			t.Errorf("records differ with stencils, in direction %v", direction)
		}
		if decoded > len(want)*9/10 {
			t.Errorf("%d of %d records were decoded, so few fitted a stencil", decoded, len(want))
		}
	}
}
