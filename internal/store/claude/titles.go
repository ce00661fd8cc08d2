package claude

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/store"
)

// The ranks of title lines. The title in a session's custom-title.json comes between them.
const (
	generatedTitle = iota + 1
	customTitle
)

const titleWord = `Title"` // customTitle or aiTitle

var titles = &store.Extractor[store.LoggedTitle]{
	Hints: store.Hints(titleWord),
	Extract: func(found []store.LoggedTitle, r *store.Record, _ store.Context) []store.LoggedTitle {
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
func titleOf(object jsonv.Value, l *line) store.LoggedTitle {
	switch l.kind {
	case "custom-title":
		return store.LoggedTitle{Text: store.Title(object.Get("customTitle").Text()), Rank: customTitle}
	case "ai-title":
		return store.LoggedTitle{Text: store.Title(object.Get("aiTitle").Text()), Rank: generatedTitle}
	}
	return store.LoggedTitle{}
}

var paste = lazy.Regexp(`(?s)<pasted_content\b.*?(?:</pasted_content[^>]*>|$)`)

// requestApart returns a title for a prompt whose line tells the request from the rest of
// its text: an approved plan, or words typed around a paste. For any other line it is "".
func requestApart(r *store.Record, l *line) string {
	if l.kind != "user" || l.injected || l.compactSummary {
		return ""
	}
	if plan := r.Member("planContent").Text(); plan != "" {
		return store.RequestTitle(plan)
	}
	for b := range l.blocks {
		if strings.Contains(string(b.text), "pasted_content") && store.PromptTitle(r) != "" {
			return store.RequestTitle(jsonv.Escape(paste().ReplaceAllString(b.text.Plain(), " ")))
		}
	}
	return ""
}
