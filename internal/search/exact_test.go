package search_test

import (
	"math/rand/v2"
	"testing"

	"acpfs/internal/store/acpmux"
	"acpfs/internal/store/claude"
	"acpfs/internal/store/codex"
	"acpfs/internal/testkit/searchtest"
	"acpfs/internal/testkit/storetest"
)

func checkStores(t *testing.T, stores searchtest.Stores, queries int) {
	t.Run("claude", func(t *testing.T) { storetest.CheckSearch(t, claude.Kind, stores.Claude, queries) })
	t.Run("codex", func(t *testing.T) { storetest.CheckSearch(t, codex.Kind, stores.Codex, queries) })
	t.Run("acpmux", func(t *testing.T) { storetest.CheckSearch(t, acpmux.Kind(acpmux.Claude{}), stores.Mux, queries) })
}

func TestPiecesOfShortLogsAreFound(t *testing.T) {
	checkStores(t, searchtest.Generate(t.TempDir(), *searchtest.Seed, false), 100)
}

func TestPiecesOfEscapedLogsAreFound(t *testing.T) {
	dir := t.TempDir()
	stores := searchtest.Generate(dir, *searchtest.Seed, false)
	if err := searchtest.Respell(rand.New(rand.NewPCG(*searchtest.Seed, 1)), dir); err != nil {
		t.Fatal(err)
	}
	checkStores(t, stores, 100)
}

func TestPiecesOfLongLogsAreFound(t *testing.T) {
	checkStores(t, searchtest.Generate(t.TempDir(), *searchtest.Seed, true), 20)
}
