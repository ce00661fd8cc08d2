package pi_test

import (
	"testing"

	"acpfs/internal/store/pi"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, pi.Kind, storetest.Sample(t, "pi")) })
	t.Run("made", func(t *testing.T) { storetest.Run(t, pi.Kind, "testdata/made") })
	t.Run("cases", func(t *testing.T) { storetest.Run(t, pi.Kind, "testdata/cases") })
}

func FuzzPi(f *testing.F) {
	storetest.Fuzz(f, pi.Kind, "sessions/--p--/2027-01-02T11-23-20-000Z_fuzzed.jsonl",
		storetest.Sample(f, "pi/sessions/*/*.jsonl"), "testdata/made/sessions/*/*.jsonl",
		"testdata/cases/sessions/*/*.jsonl")
}

func TestSpellings(t *testing.T) { storetest.CheckSpellings(t, pi.Kind, storetest.Sample(t, "pi")) }
