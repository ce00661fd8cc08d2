package copilot

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

func TestOverlappingAgentsDecodeOnlyTheirOwnLines(t *testing.T) {
	const agents = 200
	log := `{"type":"session.start","data":{"sessionId":"crowd"}}` + "\n"
	for _, lineType := range []string{"subagent.started", "assistant.message", "subagent.completed"} {
		for i := range agents {
			log += fmt.Sprintf(`{"type":%q,"agentId":"a%d","data":{"content":"Words of %[2]d."}}`+"\n", lineType, i)
		}
	}
	dir := t.TempDir()
	synth.WriteFile(filepath.Join(dir, "session-state/crowd/events.jsonl"), log)

	var decoded atomic.Int64
	counting := Kind
	counting.Inline = func(session *store.Snapshot) ([]store.Inline, error) {
		found, err := findAgents(session)
		for i := range found {
			decode := found[i].Format.Decode
			found[i].Format.Decode = func(r *store.Record, c store.Context) {
				decoded.Add(1)
				decode(r, c)
			}
		}
		return found, err
	}
	index := storetest.Open(t, counting, dir).Read("sessions/crowd/trajectories/index.md")
	if completed := strings.Count(index, "| completed |"); completed != agents {
		t.Errorf("%d of %d agents have completed:\n%s", completed, agents, index)
	}
	if lines := int64(3 * agents); decoded.Load() > 4*lines {
		t.Errorf("decoded %d times for %d lines", decoded.Load(), lines)
	}
}

// Each large section costs a collection of garbage, which thousands of agents must not pay.
func TestAnAgentAroundOthersLinesIsNotLarge(t *testing.T) {
	const form = `{"type":"assistant.message","agentId":%q,"data":{"content":%q}}` + "\n"
	brief := fmt.Sprintf(form, "brief", "Hello.")
	wordy := fmt.Sprintf(form, "wordy", strings.Repeat("kelp ", 2<<20))
	dir := t.TempDir()
	synth.WriteFile(filepath.Join(dir, "session-state/crowd/events.jsonl"), brief+wordy+brief)

	isLarge := map[string]bool{}
	watching := Kind
	watching.Inline = func(session *store.Snapshot) ([]store.Inline, error) {
		found, err := findAgents(session)
		for i := range found {
			found[i].Describe = func(_ *store.AgentInfo, own *store.Snapshot) error {
				log := (*transcript.Transcript)(own)
				isLarge[found[i].ID] = log.IsLarge(log.All())
				return nil
			}
		}
		return found, err
	}
	tree := storetest.Open(t, watching, dir)
	tree.Read("sessions/crowd/trajectories/brief/info.json")
	tree.Read("sessions/crowd/trajectories/wordy/info.json")
	if len(isLarge) != 2 || isLarge["brief"] || !isLarge["wordy"] {
		t.Errorf("got %v", isLarge)
	}
}
