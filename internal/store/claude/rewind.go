package claude

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// markRewind puts a mark before a prompt that continues from a line with later prompts
// after it: the user went back, and those turns were abandoned.
func markRewind(r *decode.Record, l *line, c decode.Context) {
	isPromptAlone := len(r.Events) == 1 && r.Events[0].Kind == event.Prompt
	if !isPromptAlone || l.sidechain || l.author(r.Events[0].Text) != byPerson {
		return
	}
	abandoned := promptsSinceParent(r, l, c)
	if abandoned == 0 {
		return
	}
	detail := jsonv.Text("abandons the last " + english.Plural(abandoned, "turn", "") + " above")
	mark := event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound", Detail: detail}
	r.Events = slices.Insert(r.Events, 0, mark)
}

// promptsSinceParent follows only one link, so loops in the tree do no harm. A dangling
// parent counts none, and a null one stands for the start of the log.
func promptsSinceParent(r *decode.Record, l *line, c decode.Context) int {
	if l.parent != "" {
		for parent := range c.LookBack(decode.Query{Index: linesByUUID, Key: l.parent}) {
			return c.Count(decode.Query{Index: promptLines, Since: parent.Span.To})
		}
		return 0
	}
	if r.Line.Get("parentUuid") == jsonv.Null {
		return c.Count(decode.Query{Index: promptLines})
	}
	return 0
}

var promptLines = indexOf(func(text string) bool {
	by, spoken := speakerOf(text)
	return spoken && by.author == byPerson && !by.sidechain
})
