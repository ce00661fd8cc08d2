package copilot_test

import (
	"fmt"
	"path/filepath"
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
