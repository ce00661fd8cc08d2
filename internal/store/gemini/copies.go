package gemini

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// When the client replaces the model's history, it logs all of the new one at once, under new ids. A
// compaction does so, and masking old outputs, and /chat resume. Such a batch starts with the session's
// context or with a summary. Its turns are copies if the log has them already, as is usual. Those of a
// saved chat are new.

var (
	// batchBounds has the lines that start a batch, and those that cannot be inside one.
	batchBounds = store.LinesWhere(func(object jsonv.Value) bool {
		switch object.Get("type").Text() {
		case "user":
			return startsBatch(new(parseLine(object)))
		case "gemini":
			return object.Get("model") != ""
		case "":
			return !isTouch(object)
		}
		return false
	})
	// openings has the messages that open a turn under "", and under the start of their words.
	openings = store.LinesBy(func(keys []jsonv.Text, object jsonv.Value) []jsonv.Text {
		if l := parseLine(object); openingKey(&l) != "" {
			return append(keys, "", openingKey(&l))
		}
		return keys
	}, `"user"`)
)

// isTouch reports whether a line only changes the header, as the one after each message does.
func isTouch(object jsonv.Value) bool {
	changed := object.Get("$set")
	return changed != "" && changed.Get("messages") == ""
}

// launchContextID is the id of the context that every launch logs. A copy of it has another.
const launchContextID = "d04923d38bb0f6017037e74183378ef4"

func startsBatch(l *line) bool {
	if l.kind != "user" || isResults(l) {
		return false
	}
	for part := range l.content.Items() {
		if isContext(textOf(part)) && l.id != launchContextID {
			return true
		}
	}
	return summaryOf(l) != ""
}

// openingKey returns the start of a prompt or a summary, or "" for any other message.
func openingKey(l *line) jsonv.Text {
	const keyBytes = 256
	if l.kind != "user" || isResults(l) {
		return ""
	}
	for part := range partsOf(l.content) {
		if text := textOf(part); text != "" && !isContext(text) {
			return text.Head(keyBytes)
		}
	}
	return ""
}

// origin says where a message comes from.
type origin int

const (
	// live is a message that was logged as it happened.
	live origin = iota
	// copied repeats an earlier one.
	copied
	// loaded is from a history that the log does not have otherwise, such as a saved chat or a fork's source.
	loaded
)

// originOf is not for a reply that has a model, which is always live.
func (d *decoder) originOf(r *store.Record, l *line, c store.Context) origin {
	if d.inherits(l) {
		return loaded
	}
	start, isInBatch := batchStart(r, l, c)
	switch {
	case !isInBatch:
		return live
	case repeatsTurn(l, start, c):
		return copied
	}
	return loaded
}

// batchStart returns where the batch that a message is in starts.
func batchStart(r *store.Record, l *line, c store.Context) (start store.Offset, isInBatch bool) {
	const longestBatch = 10_000 // milliseconds
	if !l.content.IsArray() {
		return start, false
	}
	if startsBatch(l) {
		return r.Span.From, true
	}
	bound, _ := c.History().Newest(store.Query{Index: batchBounds, NotBefore: max(l.at-longestBatch, 0)})
	isInBatch = bound.Line.Get("type").Text() == "user" && l.at-envelope.TimeOf(bound.Line) < longestBatch
	return bound.Span.From, isInBatch
}

// repeatsTurn reports whether the turn that a message is in was logged before its batch.
func repeatsTurn(l *line, batch store.Offset, c store.Context) bool {
	opening := *l
	if openingKey(l) == "" {
		earlier, found := c.History().Newest(store.Query{Index: openings, Since: batch})
		if !found { // only the context, which the client answers itself
			return true
		}
		opening = parseLine(earlier.Line)
	}
	if summaryOf(&opening) != "" {
		return true
	}
	for earlier := range c.FindAll(openings, openingKey(&opening)) {
		if earlier.Span.From.Before(batch) {
			return true
		}
	}
	return false // the original may be out of reach, but to show a turn twice is better than to hide one
}
