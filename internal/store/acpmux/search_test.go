package acpmux_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"acpfs/internal/store/acpmux"
	"acpfs/internal/testkit/searchtest"
	"acpfs/internal/testkit/storetest"
)

// streamedLog writes lines in the shapes that a search must join, or keep apart.
type streamedLog struct {
	lines []string
	seq   int
}

func (l *streamedLog) add(dir, kind, msg string) {
	l.seq++
	l.lines = append(l.lines, fmt.Sprintf(`{"seq":%d,"at":1,"dir":%q,"kind":%q,"msg":%s}`+"\n", l.seq, dir, kind, msg))
}

// chunk takes a piece as it is to be logged.
func (l *streamedLog) chunk(piece, owner string) {
	const msg = `{"params":{"update":{"content":{"text":"%s","type":"text"}},"_meta":{"acpmux":{"subagent":%q}}}}`
	l.add("in", "agent_message_chunk", fmt.Sprintf(msg, piece, owner))
}

func (l *streamedLog) chunks(pieces ...string) {
	for _, piece := range pieces {
		l.chunk(piece, "")
	}
}

func (l *streamedLog) prompt(text string) { l.add("mux", "user_message", `{"text":"`+text+`"}`) }

func (l *streamedLog) repeatLast() { l.lines = append(l.lines, l.lines[len(l.lines)-1]) }

// store returns a store of the log, between enough other turns to fill some pages.
func (l *streamedLog) store(t *testing.T, write func()) string {
	t.Helper()
	filler := func() {
		for range 4 {
			l.prompt(strings.Repeat("filler ", 300))
		}
	}
	filler()
	write()
	filler()
	dir := t.TempDir()
	session := dir + "/sessions/one"
	if err := os.MkdirAll(session+"/events", 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"session.json":         `{"schema":"acpmux.session.v1","id":"one"}`,
		"events/000001.ndjson": strings.Join(l.lines, ""),
	} {
		if err := os.WriteFile(session+"/"+name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAWordInPiecesIsFound(t *testing.T) {
	for name, write := range map[string]func(l *streamedLog){
		"in a run":   func(l *streamedLog) { l.chunks("a xy", "lo", "", "ph", "one b") },
		"in escapes": func(l *streamedLog) { l.chunks("a", `\u0078y`, `lo\u001b[`, "1mphone") },
		"around a repeat": func(l *streamedLog) {
			l.chunks("xy", "lo")
			l.repeatLast()
			l.chunks("phone")
		},
		"around an agent": func(l *streamedLog) {
			l.chunks("xy", "lo")
			l.chunk("no", "a1")
			l.chunks("phone")
		},
		"in an agent": func(l *streamedLog) {
			l.chunk("xylo", "a1")
			l.chunks("n", "o")
			l.chunk("phone", "a1")
		},
		"after an open code": func(l *streamedLog) {
			l.chunks(`\u001b[`)
			l.prompt("go")
			l.chunks("xylo", "phone")
		},
		"with a wrong seq": func(l *streamedLog) {
			l.seq += 900
			l.prompt("xylophone")
			l.seq -= 900
		},
		"around traffic": func(l *streamedLog) {
			for _, piece := range []string{"xy", "lo", "phone"} {
				l.add("in", "claude.stream_event", `{"delta":{"text":"`+piece+`"}}`)
				l.chunks(piece)
			}
		},
		"over many blocks": func(l *streamedLog) {
			l.chunks("xy", "lo")
			l.add("in", "claude.stream_event", `"`+strings.Repeat("-", 600<<10)+`"`)
			l.chunks("ph", "one")
		},
		"in an output": func(l *streamedLog) {
			const update = `{"params":{"update":{"toolCallId":"c1",%s}}}`
			l.add("in", "tool_call", fmt.Sprintf(update, `"content":[{"type":"text","text":"xylo"}]`))
			l.add("in", "tool_call_update", fmt.Sprintf(update, `"_meta":{"terminal_output_delta":{"data":"phone"}}`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var l streamedLog
			dir := l.store(t, func() { write(&l) })
			storetest.CheckQuery(t, acpmux.Kind(acpmux.Claude{}), dir, searchtest.Query{Text: "xylophone"})
		})
	}
}

// These phrases are made of labels' words, so no line can be ruled out by a hint.
func TestLabelsAndMarksAmongChunksAreFound(t *testing.T) {
	for name, test := range map[string]struct {
		phrase  string
		disturb func(l *streamedLog)
	}{
		"in a run":        {"this and for not", func(*streamedLog) {}},
		"around a gap":    {"this and for not", func(l *streamedLog) { l.seq += 5 }},
		"around a repeat": {"this and for not", (*streamedLog).repeatLast},
		"a torn line":     {"not a record", func(l *streamedLog) { l.lines = append(l.lines, `{"seq":7,"kind"`+"\n") }},
		"a high seq": {"out of order", func(l *streamedLog) {
			l.seq += 900
			l.chunks("")
			l.seq -= 900
		}},
		"a seq twice": {"Damaged", func(l *streamedLog) {
			l.seq--
			l.chunks("")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var l streamedLog
			dir := l.store(t, func() {
				l.chunks("so ", "th", "is a")
				test.disturb(&l)
				l.chunks("nd f", "or n", "ot")
			})
			storetest.CheckQuery(t, acpmux.Kind(acpmux.Claude{}), dir, searchtest.Query{Text: test.phrase})
		})
	}
}

func TestPiecesOfAnUntidyStreamAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(*searchtest.Seed, 3))
	syllables := []string{"xy", "zu", "qua", "vo", "kip", "wex", "ja", " ", " ", `\n`, `\u00e9`, ""}
	var l streamedLog
	dir := l.store(t, func() {
		for range 4000 {
			piece := syllables[random.IntN(len(syllables))]
			switch random.IntN(40) {
			case 0:
				l.prompt(piece + strings.Repeat(" and", 100))
			case 1, 2:
				l.chunk(piece, "a1")
			case 3, 4, 5:
				l.add("in", "claude.stream_event", `{"text":"`+piece+`"}`)
			case 6:
				l.lines = append(l.lines, `{"seq":7,"kind":"agent_message_chunk","msg":{"text":"torn`+"\n")
			default:
				l.chunks(piece)
			}
		}
	})
	storetest.CheckSearch(t, acpmux.Kind(acpmux.Claude{}), dir, 60)
}
