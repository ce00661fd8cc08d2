package catalog_test

import (
	"testing"

	"acpfs/internal/catalog"
)

func TestCheckout(t *testing.T) {
	rules := catalog.ProjectRules{"/src/oven-*": "kiln"}
	for name, want := range map[string][2]string{
		"/src/kiln/lib":                           {"", ""},
		"/src/oven-2/lib/deep":                    {"/src/oven-2", "kiln"},
		"/src/kiln/.claude/worktrees/x/lib":       {"/src/kiln/.claude/worktrees/x", "/src/kiln"},
		`c:\src\kiln.worktrees\x`:                 {"C:/src/kiln.worktrees/x", "C:/src/kiln"},
		"/home/ann/.codex/worktrees/4f2a/kiln/a":  {"/home/ann/.codex/worktrees/4f2a/kiln", "kiln"},
		"/home/ann/conductor/workspaces/kiln/x/a": {"/home/ann/conductor/workspaces/kiln/x", "kiln"},
	} {
		if top, project := rules.Checkout(name); [2]string{top, project} != want {
			t.Errorf("%s: got %q and %q, want %q", name, top, project, want)
		}
	}
}
