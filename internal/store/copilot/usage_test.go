package copilot_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"acpfs/internal/store/copilot"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

func TestRunningTotalsOfInputCountOnce(t *testing.T) {
	type total struct{ input, cacheRead int } // as logged, where the input includes the cache
	for name, test := range map[string]struct {
		shutdowns []total
		want      string
	}{
		"they go on":                 {[]total{{100, 40}, {250, 90}}, "160 90"},
		"they start again":           {[]total{{100, 40}, {30, 10}}, "80 50"},
		"they start again and go on": {[]total{{100, 40}, {30, 10}, {70, 20}}, "110 60"},
		"only the cache's falls":     {[]total{{100, 40}, {500, 10}}, "550 50"},
	} {
		log := `{"type":"session.start","data":{"sessionId":"runs","producer":"copilot-agent"}}` + "\n"
		for i, total := range test.shutdowns {
			log += fmt.Sprintf(`{"type":"session.shutdown","id":"e%d","data":{"modelMetrics":{"one":{"usage":`+
				`{"inputTokens":%d,"cacheReadTokens":%d,"outputTokens":7}}}}}`+"\n", i, total.input, total.cacheRead)
		}
		dir := t.TempDir()
		synth.WriteFile(filepath.Join(dir, "session-state/runs/events.jsonl"), log)
		usage := storetest.Open(t, copilot.Kind, dir).Read("sessions/runs/whole/usage.json")
		equal(t, name, fields(t, usage, "inputTokens", "cacheReadTokens"), test.want)
	}
}

// line returns a line of a type, less its id, with these members in its data.
func line(lineType, data string) string {
	return fmt.Sprintf(`"type":%q,"data":{%s}`, lineType, data)
}

// storeOf returns a store whose session "made" has these lines.
func storeOf(t testing.TB, lines ...string) string {
	var log strings.Builder
	log.WriteString("{" + line("session.start", `"sessionId":"made","producer":"copilot-agent"`) + "}\n")
	for i, members := range lines {
		fmt.Fprintf(&log, `{%s,"id":"e%d","timestamp":"2027-01-02T10:00:00.000Z"}`+"\n", members, i)
	}
	dir := t.TempDir()
	synth.WriteFile(filepath.Join(dir, "session-state/made/events.jsonl"), log.String())
	return dir
}

func tokensByModel(t *testing.T, tree *storetest.Tree, session string) string {
	t.Helper()
	var usage struct{ Models []json.RawMessage }
	if err := json.Unmarshal([]byte(tree.Read("sessions/"+session+"/whole/usage.json")), &usage); err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, model := range usage.Models {
		rows = append(rows, fields(t, string(model), "model", "inputTokens", "outputTokens", "cacheReadTokens"))
	}
	return strings.Join(rows, ", ")
}

func TestRepliesAndTotalsThatSayLittle(t *testing.T) {
	reply := func(output int) string { return line("assistant.message", fmt.Sprint(`"outputTokens":`, output)) }
	result := func(model string) string { return line("tool.execution_complete", `"model":"`+model+`"`) }
	shutdown := func(input, output int) string {
		const form = `"currentModel":"a","modelMetrics":{"a":{"usage":{"inputTokens":%d,"outputTokens":%d}}}`
		return line("session.shutdown", fmt.Sprintf(form, input, output))
	}
	resume := line("session.resume", "")
	const ofAgent = `,"agentId":"helper"`
	for name, test := range map[string]struct {
		lines []string
		want  string
	}{
		"the model is named later": {[]string{reply(1), reply(2), result("a"), reply(4)}, "a 0 7 0"},
		"it changes at a resume":   {[]string{reply(1), shutdown(0, 1), resume, reply(2), result("b")}, "a 0 1 0, b 0 2 0"},
		"a subagent has another": {
			[]string{reply(1), reply(2) + ofAgent, result("b") + ofAgent, result("a"), reply(4) + ofAgent},
			"a 0 1 0; b 0 6 0",
		},
		"totals of each run": {[]string{reply(1), shutdown(10, 1), resume, reply(2), shutdown(25, 2)}, "a 35 3 0"},
		"running totals":     {[]string{reply(1), shutdown(10, 1), resume, reply(2), shutdown(25, 3)}, "a 25 3 0"},
		"running totals around a crash": {
			[]string{reply(1), shutdown(10, 1), resume, reply(8), resume, reply(2), shutdown(25, 3)}, "a 25 11 0",
		},
	} {
		tree := storetest.Open(t, copilot.Kind, storeOf(t, test.lines...))
		var ofEach []string
		for _, log := range tree.Logs("made") {
			ofEach = append(ofEach, tokensByModel(t, tree, strings.TrimPrefix(log, "sessions/")))
		}
		equal(t, name, strings.Join(ofEach, "; "), test.want)
	}
}
