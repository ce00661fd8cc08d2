package claude

import (
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// What is typed while the agent works is queued, and gets no user line. Current
// releases log it as an attachment. Early 2.1 logged only that it was queued and
// later removed, so there the removal has to stand for it.

func decodeAttachment(r *store.Record, l *line, c *store.Context) {
	if l.attachment.Get("type") != `"queued_command"` {
		return
	}
	e := said(l.attachment.Get("prompt"))
	l.origin, l.injected = l.attachment.Get("origin"), l.attachment.Get("isMeta").True()
	switch l.author(e.Text) {
	case byTask:
		decodeNotification(r, e.Text.Plain(), c, true)
	case byInjection:
	default:
		if (e.Text != "" || e.Images != nil) && !slices.Contains(shownByRemoval(c, r.Span.From), e.Text.Plain()) {
			e.Kind, e.Arrival = event.Prompt, event.MidTurn
			r.Add(e)
		}
	}
}

func decodeQueue(r *store.Record, l *line, c *store.Context) {
	switch operation := r.Line.Get("operation"); {
	case operation == `"enqueue"` && l.content.Text().HasPrefix(notificationTag):
		decodeNotification(r, l.content.Str(), c, false)
	case operation == `"remove"` && l.content == "":
		if queue, _ := replayQueue(c, r.Span.From); len(queue) > 0 && isTyped(queue[nextRemoved(queue)]) {
			r.Add(event.Event{Kind: event.Prompt, Arrival: event.MidTurn, Text: jsonv.Escape(queue[nextRemoved(queue)])})
		}
	}
}

// nextRemoved passes over notifications, which wait for the end of the turn.
func nextRemoved(queue []string) int {
	return max(slices.IndexFunc(queue, func(queued string) bool { return !strings.HasPrefix(queued, notificationTag) }), 0)
}

func isTyped(queued string) bool {
	return queued != "" && queued[0] != '/' && !strings.HasPrefix(queued, notificationTag)
}

func shownByRemoval(c *store.Context, before ndjson.Place) []string {
	_, removed := replayQueue(c, before)
	return slices.DeleteFunc(removed, func(queued string) bool { return !isTyped(queued) })
}

// replayQueue follows the queue from the start of the turn up to a place. It returns
// what is still queued, and what removals that do not say so have taken.
func replayQueue(c *store.Context, before ndjson.Place) (queue, removed []string) {
	var operations []jsonv.Value
	lines := 0
	for earlier := range c.LookBack(before) {
		if lines++; lines > store.LookBackRecords {
			break
		}
		if strings.Contains(earlier.Text, "queue-operation") {
			operations = append(operations, jsonv.Value(strings.Clone(string(earlier.Object()))))
		} else if by, _, ok := spoken(earlier); ok && (by == byPerson || by == byTask) {
			break
		}
	}
	for _, operation := range slices.Backward(operations) {
		content := operation.Get("content")
		switch name := operation.Get("operation").Str(); {
		case operation.Get("type") != `"queue-operation"`:
		case name == "enqueue":
			queue = append(queue, said(content).Text.Plain())
		case name == "popAll":
			queue = nil
		case content != "":
			queue = slices.DeleteFunc(queue, func(queued string) bool { return queued == content.Str() })
		case len(queue) == 0:
		case name == "remove":
			i := nextRemoved(queue)
			removed = append(removed, queue[i])
			queue = slices.Delete(queue, i, i+1)
		default:
			queue = queue[1:]
		}
	}
	return queue, removed
}
