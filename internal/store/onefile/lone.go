package onefile

import (
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// OpenLone is for a store.Kind.OpenFile. It returns the store whose one session is in a lone
// file. The layout's Sessions, Matching and Agents are not used, and the root has nothing below it.
func (l *Layout) OpenLone(lone *store.LoneFile, session File, engine *transcript.Engine) store.Store {
	alone := *l
	alone.Agents = nil
	alone.Matching = nil
	alone.Sessions = func(safeopen.Root, func()) ([]File, error) {
		if !lone.Exists() {
			return nil, nil
		}
		return []File{session}, nil
	}
	return alone.Open(store.Nowhere, engine)
}
