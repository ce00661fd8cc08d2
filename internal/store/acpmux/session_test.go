package acpmux_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"acpfs/internal/store/acpmux"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

func TestASavedEnvironmentIsNotGivenOutForCopying(t *testing.T) {
	sessions := map[string]struct {
		metadata    string
		sourcePaths int
	}{
		"plain":      {`{"sessionEnv":{}}`, 1},
		"own-claude": {`{"sessionEnv":{"CLAUDE_CONFIG_DIR":"/nonexistent"}}`, 1},
		"keyed":      {`{"sessionEnv":{"CLAUDE_CONFIG_DIR":"/nonexistent","API_KEY":"made-up"}}`, 0},
		"plain-fork": {`{"historyFrom":{"session":"plain","throughSeq":1}}`, 2},
		"keyed-fork": {`{"historyFrom":{"session":"keyed","throughSeq":1}}`, 0},
	}
	dir := t.TempDir()
	for id, session := range sessions {
		synth.WriteFile(filepath.Join(dir, "sessions", id, "session.json"), session.metadata)
	}
	tree := storetest.Open(t, acpmux.Kind(acpmux.Claude{}), dir)
	for id, want := range sessions {
		var info struct{ SourcePaths []string }
		if err := json.Unmarshal([]byte(tree.Read("sessions/"+id+"/info.json")), &info); err != nil {
			t.Fatal(err)
		}
		if len(info.SourcePaths) != want.sourcePaths {
			t.Errorf("%s: got %v, want %d paths", id, info.SourcePaths, want.sourcePaths)
		}
	}
}
