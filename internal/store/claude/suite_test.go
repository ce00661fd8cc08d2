package claude_test

import (
	"testing"

	"acpfs/internal/store/claude"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, claude.Kind, storetest.Sample(t, "claude")) })
	t.Run("features", func(t *testing.T) { storetest.Run(t, claude.Kind, storetest.Sample(t, "features/claude")) })
	t.Run("made", func(t *testing.T) { storetest.Run(t, claude.Kind, "testdata/made") })
	t.Run("speakers", func(t *testing.T) { storetest.Run(t, claude.Kind, "testdata/speakers") })
	t.Run("progress", func(t *testing.T) { storetest.Run(t, claude.Kind, "testdata/progress") })
}

func TestSpellings(t *testing.T) {
	for _, dir := range []string{
		storetest.Sample(t, "claude"), storetest.Sample(t, "features/claude"),
		"testdata/made", "testdata/speakers", "testdata/progress",
	} {
		storetest.CheckSpellings(t, claude.Kind, dir)
	}
}

func FuzzClaude(f *testing.F) {
	storetest.Fuzz(f, claude.Kind, "projects/p/01a2d523-97c3-7602-85dc-f7936c183ec6.jsonl",
		storetest.Sample(f, "claude/projects/*/*.jsonl"), "testdata/made/projects/*/*.jsonl")
}
