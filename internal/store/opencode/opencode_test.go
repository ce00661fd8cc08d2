package opencode

import (
	"path/filepath"
	"testing"

	"acpfs/internal/store"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, Kind, storetest.Sample(t, "opencode")) })
	t.Run("release2", func(t *testing.T) { storetest.Run(t, Kind, storetest.Sample(t, "opencode2")) })
	t.Run("features", func(t *testing.T) { storetest.Run(t, Kind, storetest.Sample(t, "features/opencode")) })
}

// FuzzOpenCode hands the decoder any lines, where the store would hand it only those that it makes.
func FuzzOpenCode(f *testing.F) {
	seeds := f.TempDir()
	for _, sample := range []string{"opencode", "opencode2"} {
		tree := storetest.Open(f, Kind, storetest.Sample(f, sample))
		for _, id := range tree.List("sessions") {
			synth.WriteFile(filepath.Join(seeds, id), tree.Read("sessions/"+id+"/whole/raw.jsonl"))
		}
	}
	anyLines := store.Kind{
		Name:   Kind.Name,
		Logs:   store.Logs{Sessions: []store.Pattern{{Path: "{id}"}}},
		Format: savedFormat,
	}
	storetest.Fuzz(f, anyLines, "lines", filepath.Join(seeds, "*"))
}
