package fs

import (
	"cmp"

	"acpfs/internal/base/cache"
	"acpfs/internal/catalog"
	"acpfs/internal/view/flat"
	"acpfs/internal/view/whole"
)

// flatFile is prompts.jsonl or commands.jsonl.
type flatFile struct {
	attr Attr
	file *whole.File
}

var _ File = (*flatFile)(nil)

func (t *Tree) flatFile(table *flat.Table) (Node, error) {
	latest := t.flat.Get(table, func() *cache.Fresh[Node] { return new(cache.Fresh[Node]) })
	return latest.Get(func(Node) (Node, error) {
		sessions, err := t.catalog.Choose(catalog.Filter{})
		if err != nil {
			return nil, err
		}
		made := table.Read(sessions)
		if t.catalog.Report != nil {
			for _, omission := range sessions.TakeLeftOut() {
				t.catalog.Report(omission)
			}
		}
		attr := Attr{Size: made.Size(), Modified: cmp.Or(made.Modified, t.started), Version: made.Version}
		return &flatFile{attr, made.File}, nil
	})
}

func (f *flatFile) Stat() (Attr, error) { return f.attr, nil }

func (f *flatFile) Open() (Handle, error) { return &flatHandle{file: f.file}, nil }

type flatHandle struct {
	file   *whole.File
	reader whole.Reader
}

func (h *flatHandle) Read(offset int64, size int) ([]byte, error) {
	return h.reader.Read(h.file, offset, size)
}

func (h *flatHandle) Close() {}
