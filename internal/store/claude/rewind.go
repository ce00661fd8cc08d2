package claude

import (
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// markRewind puts a mark before a prompt that continues from a line with later prompts
// after it: the user went back, and those turns were abandoned.
func markRewind(r *store.Record, l *line, c store.Context) {
	if !isPromptAlone(r) || r.Events[0].Arrival != event.AsTurn {
		return
	}
	abandoned := promptsSinceParent(r, l, c)
	if abandoned == 0 {
		return
	}
	r.Events = slices.Insert(r.Events, 0, tool.Rewound(abandoned))
}

func isPromptAlone(r *store.Record) bool {
	return len(r.Events) == 1 && r.Events[0].Kind == event.Prompt
}

// promptsSinceParent follows only one link, so loops in the tree do no harm. A dangling
// parent counts none, and a null one stands for the start of the log.
func promptsSinceParent(r *store.Record, l *line, c store.Context) int {
	if l.parent != "" {
		if parent := c.Find(linesByUUID, l.parent); parent.Line != "" {
			return promptsBetween(parent.Span.To, r.Span.From, c)
		}
		return 0
	}
	if r.Line.Get("parentUuid") == jsonv.Null {
		return promptsBetween(store.Offset{}, r.Span.From, c)
	}
	return 0
}

// promptsBetween counts the turns from a place up to the current record, within a look-back's reach.
func promptsBetween(since, current store.Offset, c store.Context) int {
	if c.CountSince(promptLines, since) == 0 {
		return 0
	}
	count := 0
	newest := store.StretchOf(current)
	for back := range min(newest.N, lookBackStretches) + 1 {
		stretch := newest.Back(back)
		starts, _ := c.History().Know(stretch, turnStarts).([]store.Offset)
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
var turnStarts = &store.Fact{Of: func(s store.Stretch, h store.History) any {
	var starts []store.Offset
	for earlier := range h.In(s, promptLines, "") {
		l := parseLine(earlier.Line)
		record := store.Record{Record: event.Record{At: l.time()}, Span: earlier.Span}
		if !isReplay(&record, l.uuid.Clone(), h) {
			starts = append(starts, earlier.Span.From)
		}
	}
	return starts
}}

var promptLines = store.LinesWhere(func(object jsonv.Value) bool {
	by, spoken := speakerOf(object)
	return spoken && by == byPerson
})
