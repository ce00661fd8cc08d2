package claude

import (
	"time"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// The client may exit with a prompt still in its queue, and no later line tells of that. So what a person
// types while the agent works shows where it joins the queue, and the lines that deliver it do not repeat it.
//
// An idle client also queues: each prompt of a program that drives it, and a timer's. Those are
// delivered at once, by a line that says whose they are, and show there.

// addEnqueued shows the words of an enqueue line, if that is their place.
func addEnqueued(r *store.Record, l *line, c store.Context) {
	if text := queuedText(l.content); showsWhereQueued(text, r.Span.From, c) {
		addQueued(r, text, event.MidTurn)
	}
}

func showsWhereQueued(text jsonv.Text, place store.Offset, c store.Context) bool {
	isPersons := text != "" && isDeliveredMidTurn(text) && new(line).author(text) == byPerson
	return isPersons && isAtWork(place, c)
}

var enqueuesByText = store.LinesBy(func(keys []jsonv.Text, object jsonv.Value) []jsonv.Text {
	if !isOperation(object, "enqueue") {
		return keys
	}
	return append(keys, queuedText(object.Get("content")))
}, `"enqueue"`)

func isOperation(object jsonv.Value, operation jsonv.Text) bool {
	return object.Get("type").Text() == "queue-operation" && object.Get("operation").Text() == operation
}

// enqueueThatShows returns the earlier line at which some words show, or "".
func enqueueThatShows(text jsonv.Text, c store.Context) jsonv.Value {
	if text == "" || isTasks(text) {
		return ""
	}
	enqueue := c.Find(enqueuesByText, text)
	if enqueue.Line == "" || !showsWhereQueued(text, enqueue.Span.From, c) {
		return ""
	}
	return enqueue.Line
}

// markRepeat makes the prompt among some events point back to where its words show, if they do.
func markRepeat(events []event.Event, text jsonv.Text, c store.Context) {
	enqueue := enqueueThatShows(text, c)
	if enqueue == "" {
		return
	}
	where := jsonv.Text("queued")
	if at := envelope.TimeOf(enqueue); at != 0 {
		where += jsonv.Text(" at " + at.UTC().Format(time.TimeOnly))
	}
	for i := range events {
		e := &events[i]
		if e.Kind != event.Prompt {
			continue
		}
		e.Detail = where
		if e.Attachments == nil {
			e.IsRepeat = true
		} else {
			e.Text = "" // the pictures show only here
		}
	}
}

// markDequeued is for a user line, whose prompt may have waited in the queue for its turn.
func markDequeued(r *store.Record, l *line, c store.Context) {
	if !isPromptAlone(r) {
		return
	}
	nearby := store.StretchOf(r.Span.From).Back(1).Start() // a dequeue is logged just before its prompt
	last, _ := c.History().Newest(store.Query{Index: repliesAndDequeues, Since: nearby})
	if isOperation(last.Line, "dequeue") {
		markRepeat(r.Events, queuedText(l.message.Get("content")), c)
	}
}

var repliesAndDequeues = store.LinesWhere(func(object jsonv.Value) bool {
	return object.Get("type").Text() == "assistant" || isOperation(object, "dequeue")
}, `"assistant"`, `"dequeue"`)

// turnLines show that a turn goes on, or that it has ended.
var turnLines = store.LinesWhere(func(object jsonv.Value) bool {
	l := parseLine(object)
	return l.kind == "assistant" || l.kind == "user" && !l.injected || l.subtype == "turn_duration"
}, `"assistant"`, `"user"`, `"turn_duration"`)

// isAtWork reports whether a turn is under way at a place, which is the current line's or an earlier one.
func isAtWork(place store.Offset, c store.Context) bool {
	for earlier := range c.FindAll(turnLines, "") {
		if !earlier.Span.From.Before(place) {
			continue
		}
		switch l := parseLine(earlier.Line); l.kind {
		case "user":
			by := l.author(said(l.message.Get("content")).Text)
			return by != byInterrupt && by != byCommand
		case "assistant":
			return goesOnAfter(&l, place, c)
		}
		break
	}
	return false
}

// goesOnAfter reports whether a reply, the last before a place, leaves its turn open.
func goesOnAfter(reply *line, place store.Offset, c store.Context) bool {
	if reason := reply.message.Get("stop_reason").Text(); reason != "" {
		return reason == "tool_use"
	}
	for b := range reply.blocks {
		if b.kind != "text" {
			return true
		}
	}
	// Some releases log a turn's last text with no reason. But a client that took the
	// turn's prompt straight from the keyboard queues the next only if it is busy.
	return !turnCameFromQueue(place, c)
}

// turnCameFromQueue reports whether the last turn before a place began with a dequeue.
func turnCameFromQueue(place store.Offset, c store.Context) bool {
	hasMetTurn := false
	for earlier := range c.FindAll(queueLines, "") {
		if !earlier.Span.From.Before(place) {
			continue
		}
		if hasMetTurn {
			return isOperation(earlier.Line, "dequeue")
		}
		hasMetTurn = startsTurn(earlier.Line)
	}
	return false
}
