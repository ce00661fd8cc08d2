package gemini_test

import (
	"testing"

	"acpfs/internal/store/gemini"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, gemini.Kind, storetest.Sample(t, "gemini")) })
	for _, name := range []string{"ask-steer-plan-loop", "masking-repeats-prompts", "split-by-compaction"} {
		t.Run(name, func(t *testing.T) { storetest.Run(t, gemini.Kind, caseStore(t, name)) })
	}
}

func FuzzGemini(f *testing.F) {
	storetest.Fuzz(f, gemini.Kind, "tmp/shop/chats/session-x.jsonl", storetest.Sample(f, "gemini/tmp/*/chats/*.jsonl"))
}

func TestSpellings(t *testing.T) {
	storetest.CheckSpellings(t, gemini.Kind, storetest.Sample(t, "gemini"))
}
