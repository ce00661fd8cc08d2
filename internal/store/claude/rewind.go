package claude

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
)

// markRewind puts a mark before a prompt that continues from a line with later prompts
// after it: the user went back, and those turns were abandoned.
func markRewind(r *decode.Record, l *line, c decode.Context) {
	isPromptAlone := len(r.Events) == 1 && r.Events[0].Kind == event.Prompt
	if !isPromptAlone || r.Events[0].Arrival != event.AsTurn {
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
			return promptsSince(parent.Span.To, c)
		}
		return 0
	}
	if r.Line.Get("parentUuid") == jsonv.Null {
		return promptsSince(ndjson.Place{}, c)
	}
	return 0
}

// promptsSince does not count replays, which are no turns.
func promptsSince(place ndjson.Place, c decode.Context) int {
	type prompt struct {
		record decode.Record
		line   line
	}
	var prompts []prompt
	for earlier := range c.LookBack(decode.Query{Index: promptLines, Since: place}) {
		l := parseLine(earlier.Line)
		record := decode.Record{Record: event.Record{At: l.time()}, Span: earlier.Span}
		prompts = append(prompts, prompt{record, line{kind: "user", uuid: l.uuid.Clone()}})
	}
	count := 0
	for _, p := range prompts {
		if !isReplay(&p.record, &p.line, c) {
			count++
		}
	}
	return count
}

var promptLines = indexOf(func(text string) bool {
	by, spoken := speakerOf(text)
	return spoken && by == byPerson
})
