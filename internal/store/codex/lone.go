package codex

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

func openFile(file *store.LoneFile, engine *store.Engine) store.Store {
	h := loneHeader(file.Head[0])
	noTurns := func() map[jsonv.Text]bool { return nil }
	alone := store.Kind{
		Format: func(store.File) store.Format {
			return decoder{header: h, sourceTurns: noTurns}.format()
		},
		Describe: func(info *store.Info, _ store.File, log *store.Snapshot) error {
			info.Cwd = cmp.Or(h.Cwd, toldCwd(log))
			info.Branch = h.Branch
			info.ForkOf = h.ForkOf
			info.CreatedAt = cmp.Or(h.Created, info.CreatedAt)
			info.UpdatedAt = max(h.Created, info.UpdatedAt)
			return nil
		},
	}
	if h.Base != "" {
		return file.OpenAs(alone, engine, h.ID, missing(h, "is another file")...)
	}
	return file.OpenAs(alone, engine, h.ID)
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
