package claude

import (
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/store/tool"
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
	r.Events = slices.Insert(r.Events, 0, tool.Rewound(abandoned))
}

// promptsSinceParent follows only one link, so loops in the tree do no harm. A dangling
// parent counts none, and a null one stands for the start of the log.
func promptsSinceParent(r *decode.Record, l *line, c decode.Context) int {
	if l.parent != "" {
		if parent, found := c.Newest(decode.Query{Index: linesByUUID, Key: l.parent}); found {
			return promptsBetween(parent.Span.To, r.Span.From, c)
		}
		return 0
	}
	if r.Line.Get("parentUuid") == jsonv.Null {
		return promptsBetween(ndjson.Place{}, r.Span.From, c)
	}
	return 0
}

// promptsBetween counts the turns from a place up to the current record, within a look-back's reach.
func promptsBetween(since, current ndjson.Place, c decode.Context) int {
	if c.Count(decode.Query{Index: promptLines, Since: since}) == 0 {
		return 0
	}
	count := 0
	newest := decode.StretchOf(current)
	for back := range min(newest.N, lookBackStretches) + 1 {
		stretch := newest.Back(back)
		starts, _ := c.Know(stretch, turnStarts).([]ndjson.Place)
		for _, start := range starts {
			if !start.Before(since) && start.Before(current) {
				count++
			}
		}
		if !since.Before(stretch.Start()) {
			break
		}
	}
	return count
}

// turnStarts are the places of a stretch's prompts, without replays, which are no turns.
var turnStarts = &decode.Fact{Of: func(s decode.Stretch, c decode.Context) any {
	var starts []ndjson.Place
	for earlier := range c.In(s, promptLines, "") {
		l := parseLine(earlier.Line)
		record := decode.Record{Record: event.Record{At: l.time()}, Span: earlier.Span}
		if !isReplay(&record, &line{kind: "user", uuid: l.uuid.Clone()}, c) {
			starts = append(starts, earlier.Span.From)
		}
	}
	return starts
}}

var promptLines = indexOf(func(text string) bool {
	by, spoken := speakerOf(text)
	return spoken && by == byPerson
})
