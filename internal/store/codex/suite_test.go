package codex_test

import (
	"testing"

	"acpfs/internal/store/codex"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, codex.Kind, storetest.Sample(t, "codex")) })
	t.Run("features", func(t *testing.T) { storetest.Run(t, codex.Kind, storetest.Sample(t, "features/codex")) })
	t.Run("made", func(t *testing.T) { storetest.Run(t, codex.Kind, "testdata/made") })
}

func TestSpellings(t *testing.T) {
	for _, dir := range []string{storetest.Sample(t, "codex"), storetest.Sample(t, "features/codex"), "testdata/made"} {
		storetest.CheckSpellings(t, codex.Kind, dir)
	}
}

func FuzzCodex(f *testing.F) {
	storetest.Fuzz(f, codex.Kind, "archived_sessions/rollout-x-01a2d523-97c3-7602-85dc-f7936c183ec6.jsonl",
		storetest.Sample(f, "codex/sessions/*/*/*/*"), "testdata/made/sessions/*/*/*/*")
}
