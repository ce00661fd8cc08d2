package opencode

import (
	"testing"

	"acpfs/internal/base/jsonv"
)

func TestReasoningCountsOnceAsOutput(t *testing.T) {
	const rest = `"input":10,"reasoning":30,"cache":{"read":100,"write":5}`
	for name, counts := range map[string]jsonv.Value{
		"the output includes it": `{"total":165,"output":50,` + rest + `}`,
		"the output lacks it":    `{"total":165,"output":20,` + rest + `}`,
		"there is no total":      `{"output":20,` + rest + `}`,
	} {
		if got := tokensOf(counts).Output; got != 50 {
			t.Errorf("%s: got %d output tokens, want 50", name, got)
		}
	}
}
