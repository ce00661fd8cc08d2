package opencode

import (
	"path/filepath"
	"testing"

	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
	"acpfs/safeopen"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, Kind, storetest.Sample(t, "opencode")) })
}

// FuzzOpenCode hands the decoder any lines, where the store would hand it only those that it makes.
func FuzzOpenCode(f *testing.F) {
	seeds := f.TempDir()
	tree := storetest.Open(f, Kind, storetest.Sample(f, "opencode"))
	for _, id := range tree.List("sessions") {
		synth.WriteFile(filepath.Join(seeds, id), tree.Read("sessions/"+id+"/whole/raw.jsonl"))
	}
	layout := onefile.Layout{
		Sessions: func(root safeopen.Root, _ func()) ([]onefile.File, error) {
			return []onefile.File{{ID: "one", Storage: ndjson.File{Root: root, Name: "lines"}}}, nil
		},
		Format: func(root safeopen.Root, _ onefile.File) decode.Format { return newFormat(root, false) },
	}
	storetest.Fuzz(f, store.Kind{Name: Kind.Name, Open: layout.Open}, "lines", filepath.Join(seeds, "*"))
}
