package acpmux_test

import (
	"testing"

	"acpfs/internal/store/acpmux"
	"acpfs/internal/store/claude"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	kind := acpmux.Kind(acpmux.Claude{Open: claude.Kind.Open, Override: storetest.Sample(t, "cases/acpmux-claude")})
	t.Run("samples", func(t *testing.T) { storetest.Run(t, kind, storetest.Sample(t, "acpmux")) })
	t.Run("cases", func(t *testing.T) { storetest.Run(t, kind, storetest.Sample(t, "cases/acpmux")) })
	t.Run("made", func(t *testing.T) { storetest.Run(t, kind, "testdata/made") })
}

func FuzzAcpmux(f *testing.F) {
	storetest.Fuzz(f, acpmux.Kind(acpmux.Claude{}), "sessions/fuzzed/events/000001.ndjson",
		storetest.Sample(f, "cases/acpmux/sessions/*/events/*"), "testdata/made/sessions/*/events/*")
}
