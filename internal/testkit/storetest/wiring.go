package storetest

import (
	"acpfs/fs"
	"acpfs/internal/catalog"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

func newEngine() *transcript.Engine { return transcript.NewEngine(transcript.DefaultBudgets) }

// newTree returns a tree over one store. It must remember nothing that another tree has read.
func newTree(kind store.Kind, dir string, pageBytes int) *fs.Tree {
	source := catalog.NewSource(newEngine(), kind, safeopen.Root(dir))
	return fs.New(catalog.New([]*catalog.Source{source}), fs.Options{PageBytes: pageBytes})
}
