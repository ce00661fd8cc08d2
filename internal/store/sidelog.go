package store

import (
	"acpfs/internal/cache"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
)

// SideLog is a small log beside the transcripts that says one thing of each id, such
// as its name. It is read again only when it has changed.
type SideLog struct {
	fresh cache.Fresh[foldedLog]
}

type foldedLog struct {
	view *ndjson.View
	byID map[string]string
}

// Get returns what fold makes of the lines, oldest first, or nil if they cannot be read.
func (l *SideLog) Get(source ndjson.Source, fold func(byID map[string]string, entry jsonv.Value)) map[string]string {
	found, _ := l.fresh.Get(func(known foldedLog) (foldedLog, error) {
		view := ndjson.Refresh(known.view, []ndjson.Source{source})
		if view == known.view {
			return known, nil
		}
		byID := map[string]string{}
		for line, err := range view.Lines(view.All(), ndjson.Forward) {
			if err != nil {
				return foldedLog{}, err
			}
			entry, _ := jsonv.Object(line.Text)
			fold(byID, entry)
		}
		return foldedLog{view, byID}, nil
	})
	return found.byID
}
