package copilot_test

import (
	"path/filepath"
	"strings"
	"testing"

	"acpfs/internal/store/copilot"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

func TestTitleOfAWorkspace(t *testing.T) {
	for name, test := range map[string]struct{ yaml, want string }{
		"a name beside a summary": {"name: New\nsummary: Old\n", "New"},
		"a null name":             {"name: null\nsummary: Old\n", "Old"},
		"a block":                 {"name: |-\n  Two\n  cwd: lines\n", "Two cwd: lines"},
		"a repeated key":          {strings.Repeat("name: Early\n", 3000) + "name: Last\n", "Last"},
		"too large to parse":      {"name: Unread\nlist: [" + strings.Repeat("a,", 1<<20) + "]\n", "Go on."},
		"no mapping":              {"- name\n- Listed\n", "Go on."},
	} {
		dir := storeOf(t, line("user.message", `"content":"Go on."`))
		synth.WriteFile(filepath.Join(dir, "session-state/made/workspace.yaml"), test.yaml)
		info := storetest.Open(t, copilot.Kind, dir).Read("sessions/made/info.json")
		equal(t, name, fields(t, info, "title"), test.want)
	}
}
