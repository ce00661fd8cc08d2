package cursor_test

import (
	"testing"
	"time"

	"acpfs/internal/store/cursor"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, cursor.Kind, storetest.Sample(t, "cursor")) })
	t.Run("databases", func(t *testing.T) {
		dir := t.TempDir()
		writeEditorSample(t, dir)
		writeCLISample(t, dir)
		time.Sleep(2100 * time.Millisecond) // until the cache trusts the files by their stat
		storetest.Run(t, cursor.Kind, dir)
	})
}

func FuzzCursor(f *testing.F) {
	storetest.Fuzz(f, cursor.Kind, "projects/p/agent-transcripts/fuzzed.jsonl",
		storetest.Sample(f, "cursor/projects/*/agent-transcripts/*.jsonl"),
		storetest.Sample(f, "cursor/projects/*/agent-transcripts/*/*.jsonl"))
}

func TestSpellings(t *testing.T) {
	storetest.CheckSpellings(t, cursor.Kind, storetest.Sample(t, "cursor"))
}
