package antigravity_test

import (
	"testing"

	"acpfs/internal/store/antigravity"
	"acpfs/internal/testkit/storetest"
)

// The store is made up, in the shapes of published conversations.
const made = "testdata/made"

func TestSuite(t *testing.T) {
	t.Run("made", func(t *testing.T) { storetest.Run(t, antigravity.Kind, made) })
}

func TestSpellings(t *testing.T) { storetest.CheckSpellings(t, antigravity.Kind, made) }

func FuzzAntigravity(f *testing.F) {
	storetest.Fuzz(f, antigravity.Kind, "brain/fuzzed/.system_generated/logs/transcript.jsonl",
		made+"/brain/*/.system_generated/logs/*.jsonl")
}
