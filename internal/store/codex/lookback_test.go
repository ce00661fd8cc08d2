package codex

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
)

func lineAt(minute int, kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"2027-01-02T10:%02d:00Z","type":%q,"payload":%s}`+"\n", minute, kind, payload)
}

func callLine(minute int, id string) string {
	const payload = `{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"make\"}","call_id":%q}`
	return lineAt(minute, "response_item", fmt.Sprintf(payload, id))
}

func runningLine(minute int, id, process string) string {
	const payload = `{"type":"function_call_output","call_id":%q,"output":"Chunk ID: 0\n%s%s\nOutput:\n"}`
	return lineAt(minute, "response_item", fmt.Sprintf(payload, id, runningMarker, process))
}

// lastEvent decodes lines with so many others between each two of them.
func lastEvent(t *testing.T, lines []string, between int) event.Event {
	t.Helper()
	filler := `{"type":"world_state","payload":{"text":"` + strings.Repeat("x", 4000) + `"}}` + "\n"
	text := strings.Join(lines, strings.Repeat(filler, between))
	engine := transcript.NewEngine(transcript.DefaultBudgets)
	sources := []ndjson.Source{{Storage: ndjson.Literal(text)}}
	log := engine.Snapshot(sources, transcript.Shape{Format: decoder{}.format()})
	for record, err := range log.Before(transcript.Newest) {
		if err != nil {
			t.Fatal(err)
		}
		if len(record.Events) == 0 {
			break
		}
		last := record.Events[len(record.Events)-1]
		last.Process = strings.Clone(last.Process)
		return last
	}
	return event.Event{}
}

func TestLookBacksFindTheProcessAtAnyDistance(t *testing.T) {
	// The command ran from minute 10 to minute 20.
	ended := lineAt(20, "event_msg", `{"type":"item_completed","item":{"type":"CommandExecution","id":"c1",`+
		`"process_id":"47","command":"make","status":"completed","duration":{"secs":600}}}`)
	listed := lineAt(15, "response_item", `{"type":"message","role":"developer","content":`+
		`[{"text":"<command_sessions>running 11 47 | exited 13</command_sessions>"}]}`)
	started := []string{callLine(10, "c1"), runningLine(10, "c1", "47")}
	cases := []struct {
		name    string
		lines   []string
		process string
	}{
		{"an output finds its call", started, "47"},
		{"an output without a call", started[1:], ""},
		{"an output after the item", []string{started[0], ended, started[1]}, ""},
		{"an item after its start", append(slices.Clone(started), ended), "47"},
		{"an item after a list", []string{listed, ended}, "47"},
		{"a longer id", []string{started[0], runningLine(10, "c0", "4711"), ended}, ""},
		{"the same id before the call", []string{runningLine(10, "c0", "47"), started[0], ended}, ""},
		{"the same id before the command's time", []string{runningLine(5, "c0", "47"), ended}, ""},
	}
	for _, c := range cases {
		for _, between := range []int{0, 200} {
			if got := lastEvent(t, c.lines, between).Process; got != c.process {
				t.Errorf("%s, %d lines apart: process %q, want %q", c.name, between, got, c.process)
			}
		}
	}
}
