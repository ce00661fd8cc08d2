package claude

import (
	"acpfs/internal/decode"
	"acpfs/internal/jsonv"
	"acpfs/internal/needle"
	"acpfs/internal/store"
)

// The ranks of title lines. The title in a session's custom-title.json comes between them.
const (
	generatedTitle = iota + 1
	customTitle
)

var titleHint = needle.New(`Title"`, false) // customTitle or aiTitle

var titles = &decode.Extractor[decode.Title]{
	Hints: []needle.Needle{titleHint},
	Extract: func(found []decode.Title, r *decode.Record, _ decode.Context) []decode.Title {
		l := owner{}.read(r)
		if title := titleOf(r.Line, &l); title.Text != "" {
			return append(found, title)
		}
		return found
	},
}

// titleOf returns the zero Title for a line that gives none.
func titleOf(object jsonv.Value, l *line) decode.Title {
	switch l.kind {
	case "custom-title":
		return decode.Title{Text: store.Title(object.Get("customTitle").Text()), Rank: customTitle}
	case "ai-title":
		return decode.Title{Text: store.Title(object.Get("aiTitle").Text()), Rank: generatedTitle}
	}
	return decode.Title{}
}
