package onefile

import (
	"acpfs/internal/store"
	"acpfs/internal/transcript"
	"acpfs/safeopen"
)

// OpenLone is for a store.Kind.OpenFile. It returns the store whose one session is in a lone
// file. Only the layout's Format and Describe are used, and their root has nothing below it.
func (l *Layout) OpenLone(lone *store.LoneFile, session File, engine *transcript.Engine) store.Store {
	alone := Layout{Format: l.Format, Describe: l.Describe}
	alone.Sessions = func(safeopen.Root, func()) ([]File, error) {
		if !lone.Exists() {
			return nil, nil
		}
		return []File{session}, nil
	}
	return alone.Open(store.Nowhere, engine)
}
