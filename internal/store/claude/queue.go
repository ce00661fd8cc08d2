package claude

import (
	"slices"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// What is typed while the agent works is queued, and gets no user line. Current
// releases log it as an attachment. Early 2.1 logged only that it was queued and
// later removed, so there the removal has to stand for it.

// queuedCommand returns what an attachment delivers from the queue, which may be empty,
// and who wrote it.
func queuedCommand(l *line) (event.Event, author) {
	if l.attachment.Get("type") != `"queued_command"` {
		return event.Event{}, byInjection
	}
	message := said(l.attachment.Get("prompt"))
	asUserLine := *l
	asUserLine.origin = l.attachment.Get("origin")
	asUserLine.injected = l.attachment.Get("isMeta").True()
	return message, asUserLine.author(message.Text)
}

func decodeAttachment(r *decode.Record, l *line) {
	message, by := queuedCommand(l)
	switch {
	case by == byTask:
		decodeNotifications(r, message.Text)
	case by != byInjection && !isEmpty(&message):
		message.Kind = event.Prompt
		message.Arrival = event.MidTurn
		r.Add(message)
	}
}

// enqueuedNotifications returns the text that a queue-operation queues, if it is a task's.
func enqueuedNotifications(r *decode.Record, l *line) jsonv.Text {
	text := l.content.Text()
	if !text.HasPrefix(notificationTag) || r.Line.Get("operation") != `"enqueue"` {
		return ""
	}
	return text
}

// decodeEnqueued shows only what the client's exit killed, as that is never delivered.
// Any other notification shows when it is.
func decodeEnqueued(r *decode.Record, l *line) {
	for _, n := range parseNotifications(enqueuedNotifications(r, l)) {
		if n.state == event.ProcessKilled {
			r.Add(n.notice())
		}
	}
}

// addRemovedPrompt shows the prompt that a removal takes without saying so.
func addRemovedPrompt(r *decode.Record, l *line, c decode.Context) {
	if l.content != "" || r.Line.Get("operation") != `"remove"` {
		return
	}
	q := queueSoFar(c)
	if len(q.waiting) == 0 {
		return
	}
	if removed := q.waiting[q.nextRemoved()]; isTyped(removed) {
		r.Add(event.Event{Kind: event.Prompt, Arrival: event.MidTurn, Text: jsonv.Escape(removed)})
	}
}

// dropShownByRemoval takes an attachment's prompt away if addRemovedPrompt has shown it.
func dropShownByRemoval(r *decode.Record, c decode.Context) {
	last := len(r.Events) - 1
	if last < 0 || r.Events[last].Kind != event.Prompt {
		return
	}
	prompt := r.Events[last].Text.Plain()
	if isTyped(prompt) && slices.Contains(queueSoFar(c).removed, prompt) {
		r.Events = r.Events[:last]
	}
}

func isNotification(queued string) bool { return strings.HasPrefix(queued, notificationTag) }

func isTyped(queued string) bool {
	return queued != "" && queued[0] != '/' && !isNotification(queued)
}

// queue is the state of the client's queue.
type queue struct {
	waiting []string
	removed []string // by removals that do not say what they take
}

// queueLines are the queue's operations, and the lines that start a turn.
var queueLines = indexOf(func(text string) bool {
	if strings.Contains(text, `"queue-operation"`) && parseLogged(text).kind == "queue-operation" {
		return true
	}
	by, spoken := speakerOf(text)
	return spoken && (by.author == byPerson || by.author == byTask)
})

// queueSoFar follows the queue from the start of the turn up to the current record.
func queueSoFar(c decode.Context) queue {
	var operations []jsonv.Value
	for earlier := range c.LookBack(decode.Query{Index: queueLines}) {
		if parseLine(earlier.Line).kind != "queue-operation" || len(operations) == decode.LookBackRecords {
			break
		}
		operations = append(operations, jsonv.Value(strings.Clone(string(earlier.Line))))
	}
	var q queue
	for _, operation := range slices.Backward(operations) {
		q.apply(operation.Get("operation").Str(), operation.Get("content"))
	}
	return q
}

func (q *queue) apply(operation string, content jsonv.Value) {
	if operation == "enqueue" {
		q.waiting = append(q.waiting, said(content).Text.Plain())
		return
	}
	if len(q.waiting) == 0 {
		return
	}
	switch {
	case operation == "popAll":
		q.waiting = nil
	case content != "":
		q.waiting = slices.DeleteFunc(q.waiting, func(queued string) bool { return queued == content.Str() })
	case operation == "remove":
		i := q.nextRemoved()
		q.removed = append(q.removed, q.waiting[i])
		q.waiting = slices.Delete(q.waiting, i, i+1)
	default:
		q.waiting = q.waiting[1:]
	}
}

// nextRemoved passes over notifications, which wait for the end of the turn.
func (q *queue) nextRemoved() int {
	for i, queued := range q.waiting {
		if !isNotification(queued) {
			return i
		}
	}
	return 0
}
