package claude

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/base/needle"
	"acpfs/internal/log/decode"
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
		if !slices.ContainsFunc(r.Members(), isTitleMember) {
			return found
		}
		l := owner{}.read(r)
		if title := titleOf(r.Line, &l); title.Text != "" {
			return append(found, title)
		}
		return found
	},
}

func isTitleMember(m jsonv.Member) bool { return m.Key == "customTitle" || m.Key == "aiTitle" }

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

var paste = lazy.Regexp(`(?s)<pasted_content\b.*?(?:</pasted_content[^>]*>|$)`)

// requestApart returns a title for a prompt whose line tells the request from the rest of
// its text: an approved plan, or words typed around a paste. For any other line it is "".
func requestApart(r *decode.Record, l *line) string {
	if l.kind != "user" || l.injected || l.compactSummary {
		return ""
	}
	if plan := memberOf(r, "planContent").Text(); plan != "" {
		return store.RequestTitle(plan)
	}
	for b := range l.blocks {
		if strings.Contains(string(b.text), "pasted_content") && store.PromptTitle(r) != "" {
			return store.RequestTitle(jsonv.Escape(paste().ReplaceAllString(b.text.Plain(), " ")))
		}
	}
	return ""
}
