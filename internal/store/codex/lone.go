package codex

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

func recognisesFile(file *store.LoneFile) bool { return slices.ContainsFunc(file.Head, isRecord) }

func openFile(file *store.LoneFile, engine *store.Engine) store.Store {
	h := loneHeader(file.Head[0])
	noTurns := func() map[jsonv.Text]bool { return nil }
	layout := onefile.Layout{
		Format: func(safeopen.Root, onefile.File) store.Format {
			return decoder{header: h, sourceTurns: noTurns}.format()
		},
		Describe: func(info *store.Info, _ safeopen.Root, _ onefile.File, log *transcript.Transcript) error {
			info.Cwd = cmp.Or(h.Cwd, toldCwd((*store.Snapshot)(log)))
			info.Branch = h.Branch
			info.ForkOf = h.ForkOf
			info.CreatedAt = cmp.Or(h.Created, info.CreatedAt)
			info.UpdatedAt = max(h.Created, info.UpdatedAt)
			return nil
		},
	}
	session := onefile.File{ID: file.SessionID(h.ID), Storage: file.Storage}
	if h.Base != "" {
		session.Preface = missing(h, "is another file")[0].Storage
	}
	return layout.OpenLone(file, session, engine)
}

// loneHeader is empty for a file that has lost its first line. In release 0.20 that line has no type.
func loneHeader(first jsonv.Value) header {
	if kind := envelope.Parse(first).Type; kind != "session_meta" && kind != "" {
		return header{}
	}
	h := parseHeader(payloadOf(first))
	h.Written = envelope.TimeOf(first)
	return h
}
