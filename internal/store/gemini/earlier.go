package gemini

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

var (
	messagesByID = envelope.IndexByID()

	prompts = store.LinesWhere(func(object jsonv.Value) bool {
		l := parseLine(object)
		return startsTurn(&l)
	}, `"user"`)
	summaries = store.LinesWhere(func(object jsonv.Value) bool {
		l := parseLine(object)
		return lastSummary(&l) != ""
	}, "state_snapshot")
)

func lastReply(c store.Context) line { return parseLine(c.Previous("gemini")) }

// previousCopy returns a reply as it was last logged. All its copies have one time, so the search for a
// new reply ends at once. But masking old outputs appends every reply that has calls again, far from the first.
func previousCopy(l *line, c store.Context) line {
	if l.id == "" {
		return line{}
	}
	query := store.Query{Index: messagesByID, Key: l.id}
	if l.calls == "" {
		query.NotBefore = l.at
	}
	earlier, _ := c.History().Newest(query)
	return parseLine(earlier.Line)
}

var summaryTag = store.WordOf("state_snapshot")

// summaryOf returns the text of a compaction's summary, or "" for any other message.
func summaryOf(l *line) jsonv.Text {
	if l.kind != "user" || l.typed != "" || !summaryTag.In(string(l.content)) {
		return ""
	}
	var own jsonv.Joiner
	for part := range partsOf(l.content) {
		if text := textOf(part); !isContext(text) {
			own.Add(text)
		}
	}
	text := own.Text().Plain()
	bare := strings.TrimRight(text, "` \n") // a model may fence it
	if !strings.Contains(bare, "<state_snapshot>") || !strings.HasSuffix(bare, "</state_snapshot>") {
		return ""
	}
	text = strings.Replace(text, "<state_snapshot>", "", 1)
	text = strings.Replace(text, "</state_snapshot>", "", 1)
	return jsonv.Escape(strings.TrimSpace(text))
}

// lastSummary also looks among the messages that a line restates.
func lastSummary(l *line) jsonv.Text {
	summary := summaryOf(l)
	for message := range l.changed.Get("messages").Items() {
		restated := parseLine(message)
		if text := summaryOf(&restated); text != "" {
			summary = text
		}
	}
	return summary
}

// decodeSummary shows the summary that a line has, unless the client only restates it. In a line with the
// whole conversation, nothing else can be new.
func decodeSummary(r *store.Record, l *line, c store.Context) {
	summary := lastSummary(l)
	if summary == "" {
		return
	}
	earlier := parseLine(c.Find(summaries, "").Line)
	if lastSummary(&earlier) != summary {
		r.Add(tool.Compacted(summary))
	}
}

func startsTurn(l *line) bool {
	if l.kind != "user" || isResults(l) || summaryOf(l) != "" {
		return false
	}
	var scratch store.Record
	new(decoder).decodeSpeech(&scratch, l)
	return slices.ContainsFunc(scratch.Events, func(e event.Event) bool {
		return e.Kind == event.Prompt && e.Arrival == event.AsTurn
	})
}

// decodeRewind marks that a message and all after it are abandoned.
func decodeRewind(r *store.Record, id jsonv.Text, c store.Context) {
	mark := event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound"}
	if target := c.Find(messagesByID, id); target.Line != "" {
		if turns := c.CountSince(prompts, target.Span.From); turns > 0 {
			mark = tool.Rewound(turns)
		}
	}
	r.Add(mark)
}
