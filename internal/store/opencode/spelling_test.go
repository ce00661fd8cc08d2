package opencode

import (
	"testing"

	"acpfs/internal/base/jsonv"
)

func TestWrappersAreFoundWhenTheirBracketsAreEscaped(t *testing.T) {
	for got, want := range map[jsonv.Text]jsonv.Text{
		commandOutput(`slow\n\u003cshell_metadata\u003e\n, stopped\n\u003c\/shell_metadata\u003e`): "slow, stopped",
		unwrapped(`\u003ctask_result\u003e\nDone.\u003c\/task_result\u003e`, "task_result"):        "Done.",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
