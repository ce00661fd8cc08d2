package cursor_test

import (
	"testing"

	"acpfs/internal/store/cursor"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, cursor.Kind, storetest.Sample(t, "cursor")) })
}

func FuzzCursor(f *testing.F) {
	storetest.Fuzz(f, cursor.Kind, "projects/p/agent-transcripts/fuzzed.jsonl",
		storetest.Sample(f, "cursor/projects/*/agent-transcripts/*.jsonl"),
		storetest.Sample(f, "cursor/projects/*/agent-transcripts/*/*.jsonl"))
}
