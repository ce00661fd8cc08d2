package gemini

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/store/tool"
)

// indexOf returns an index of the lines that pass a test. They all hold one of the words, if there are any.
func indexOf(passes func(l *line) bool, words ...string) *decode.Index {
	hints := decode.Hints(words...)
	return &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
		if len(hints) > 0 && !needle.HoldsAny(text, hints) {
			return keys
		}
		l := parseLine(jsonv.Unchecked(text))
		if !passes(&l) {
			return keys
		}
		return append(keys, "")
	}}
}

var (
	replies   = indexOf(func(l *line) bool { return l.kind == "gemini" }, `"gemini"`)
	prompts   = indexOf(startsTurn, `"user"`)
	summaries = indexOf(func(l *line) bool { return lastSummary(l) != "" }, "state_snapshot")
	// A compaction writes its summary and its copies with no other kind of line between them.
	batchStarts = indexOf(func(l *line) bool { return l.kind == "" || summaryOf(l) != "" })

	messagesByID = &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
		if id := idOf(text); id != "" {
			return append(keys, id)
		}
		return keys
	}}
)

func idOf(text string) jsonv.Text {
	if rest, isFirst := strings.CutPrefix(text, `{"id":`); isFirst { // as the client writes it
		return jsonv.Prefix(strings.TrimLeft(rest, " \t")).Text()
	}
	object, _ := jsonv.Object(text)
	return object.Get("id").Text()
}

// newest returns the first line that a look-back finds, or else an empty one.
func newest(q decode.Query, c decode.Context) line {
	earlier, _ := c.Newest(q)
	return parseLine(earlier.Line)
}

func lastReply(c decode.Context) line { return newest(decode.Query{Index: replies}, c) }

// previousCopy returns a reply as it was last logged. All its copies have one time, so the
// search for the first copy's ends at once.
func previousCopy(l *line, c decode.Context) line {
	if l.id == "" {
		return line{}
	}
	return newest(decode.Query{Index: messagesByID, Key: l.id, NotBefore: l.at}, c)
}

// isCompactionCopy reports whether a message repeats an earlier one under a new id.
func isCompactionCopy(l *line, c decode.Context) bool {
	const longestBatch = 10_000 // milliseconds
	if !l.content.IsArray() {
		return false
	}
	start := newest(decode.Query{Index: batchStarts, NotBefore: max(l.at-longestBatch, 0)}, c)
	return start.kind == "user" && l.at-start.at < longestBatch
}

var summaryTag = needle.New("state_snapshot", false)

// summaryOf returns the text of a compaction's summary, or "" for any other message.
func summaryOf(l *line) jsonv.Text {
	if l.kind != "user" || l.typed != "" || !summaryTag.In(string(l.content)) {
		return ""
	}
	text := contentOf(l.content).Plain()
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

func compaction(summary jsonv.Text) event.Event {
	return event.Event{
		Kind: event.Notice, Topic: event.Compaction, Title: "Compacted", Text: summary, Style: event.Quoted,
	}
}

// decodeRestatement reads a line with the whole conversation, in which only a summary can be new.
func decodeRestatement(r *decode.Record, l *line, c decode.Context) {
	summary := lastSummary(l)
	if summary == "" {
		return
	}
	earlier := newest(decode.Query{Index: summaries}, c)
	if lastSummary(&earlier) != summary {
		r.Add(compaction(summary))
	}
}

func startsTurn(l *line) bool {
	if l.kind != "user" || isResults(l) || summaryOf(l) != "" {
		return false
	}
	var scratch decode.Record
	decoder{}.decodeSpeech(&scratch, l)
	return slices.ContainsFunc(scratch.Events, func(e event.Event) bool {
		return e.Kind == event.Prompt && e.Arrival == event.AsTurn
	})
}

// decodeRewind marks that a message and all after it are abandoned.
func decodeRewind(r *decode.Record, id jsonv.Text, c decode.Context) {
	mark := event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound"}
	if target, found := c.Newest(decode.Query{Index: messagesByID, Key: id}); found {
		if turns := c.Count(decode.Query{Index: prompts, Since: target.Span.From}); turns > 0 {
			mark = tool.Rewound(turns)
		}
	}
	r.Add(mark)
}
