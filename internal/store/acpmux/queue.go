package acpmux

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// A prompt that is sent while the agent is busy is logged when it joins the queue, and again when it
// runs. If the daemon dies in between, the log never tells of it again. So its words show at the first
// record, and later ones point back to that. The same goes for a steer that came too late for its turn.

var (
	sentPrompts = indexBy(promptKey, "user_message")
	promptWords = indexByEach(promptKeys, "user_message", "queued", "queue_updated")
	dequeuings  = indexBy(promptKey, "dequeued")
	turnEnds    = indexOf("", "turn_end", "turn_error", "turn_result")
)

// turnStart is a second key of promptWords, so that looking for both reads the log once. With its quotes
// it is no prompt's key. Benchmark: ls pages, on acpmux-resent.
const turnStart = `"user_message"`

func promptKeys(keys []jsonv.Text, kind string, msg jsonv.Value) []jsonv.Text {
	if kind == "user_message" {
		keys = append(keys, turnStart)
	}
	return append(keys, promptKey(msg))
}

// promptKey returns what the records of one prompt have in common. Early daemons log no id.
func promptKey(msg jsonv.Value) jsonv.Text {
	if id := msg.Get("promptId").Text(); id != "" {
		return id
	}
	return msg.Get("text").Text()
}

func decodeQueued(r *store.Record, msg jsonv.Value, c store.Context) {
	e := parseSpeech(msg)
	e.Arrival = event.Queued
	if r.Native.Kind == "queue_updated" {
		e.Detail = remarks(e.Detail, "changed")
	}
	if msg.Get("promptId").IsSet() { // or the same words may be another prompt
		markRepeat(&e, waitingRecord(r, msg, c))
	}
	r.Add(e)
}

// decodeDropped tells of a queued prompt that will not run.
func decodeDropped(r *store.Record, msg jsonv.Value, c store.Context) {
	cause := cmp.Or(errorText(msg.Get("error")), msg.Get("reason").Text())
	arrival := event.Undelivered
	isRemoved := r.Native.Kind != "prompt_refused" && r.Native.Kind != "queue_declined"
	if isRemoved && (cause == "" || cause == "withdrawn") { // the daemon gives a reason for its own removals
		arrival = event.TakenBack
		cause = ""
	}
	waiting := ifWaiting(c.Find(promptWords, promptKey(msg)).Line)
	e := parseSpeech(cmp.Or(waiting.Get("msg"), msg))
	if e.Text == "" && e.Attachments == nil {
		e = remark("A queued prompt", cause)
		e.Verb = "was " + jsonv.Text(arrival)
		r.Add(e)
		return
	}
	e.Arrival = arrival
	e.Detail = remarks(e.Detail, cause)
	markRepeat(&e, waiting)
	r.Add(e)
}

// markRepeat makes words point back to the line at which they began to wait, if it has the same.
func markRepeat(e *event.Event, waiting jsonv.Value) {
	if waiting == "" {
		return
	}
	shown := parseSpeech(waiting.Get("msg"))
	if shown.Text != e.Text || shown.Title != e.Title || !slices.Equal(shown.Attachments, e.Attachments) {
		return
	}
	where := jsonv.Text("queued")
	if waiting.Get("kind").Text() == "user_message" {
		where = "sent mid-turn"
	}
	if at := envelope.TimeOf(waiting); at != 0 {
		where += jsonv.Text(" at " + at.UTC().Format(time.TimeOnly))
	}
	e.IsRepeat = true
	e.Detail = remarks(e.Detail, where)
}

// waitingRecord returns the earlier line with a prompt's words, if the prompt has been waiting since.
// Most prompts never wait, so only one that is likely to have is looked for far back.
func waitingRecord(r *store.Record, msg jsonv.Value, c store.Context) jsonv.Value {
	query := store.Query{Index: promptWords, Key: promptKey(msg), Since: nearby(r)}
	if r.Inherited { // a fork does not show its parent's queue
		query.Index = sentPrompts
	}
	switch {
	case hasJustLogged(dequeuings, query.Key, r, c):
		query.Since = store.Offset{}
	case hasJustLogged(turnEnds, "", r, c):
		query.Since = fewTurnsBack(r, c)
	case r.Native.Kind == "user_message":
		query.NotBefore = r.At - moment
	}
	found, _ := c.History().Newest(query)
	return ifWaiting(found.Line)
}

// ifWaiting returns a line of promptWords, or "" if its prompt ran there.
func ifWaiting(line jsonv.Value) jsonv.Value {
	msg := line.Get("msg")
	mayRunLater := isSteer(msg) && msg.Get("promptId").IsSet()
	if line.Get("kind").Text() == "user_message" && !mayRunLater {
		return ""
	}
	return jsonv.Value(strings.Clone(string(line)))
}

const moment = 3000 // milliseconds

func hasJustLogged(index *store.Index, key jsonv.Text, r *store.Record, c store.Context) bool {
	earlier, found := c.History().Newest(store.Query{Index: index, Key: key, Since: nearby(r), NotBefore: r.At - moment})
	return found && envelope.TimeOf(earlier.Line) >= r.At-moment
}

// fewTurnsBack is for a daemon that logs no "dequeued", and runs a waiting prompt as a turn ends. A
// script's prompts come then too, so the search must be short.
func fewTurnsBack(r *store.Record, c store.Context) store.Offset {
	const mostTurns = 4
	turns := 0
	for start := range c.FindAll(promptWords, turnStart) {
		if turns++; turns >= mostTurns && start.Span.From.Before(nearby(r)) {
			return start.Span.From
		}
	}
	return store.Offset{}
}

// nearby returns a place a few hundred KiB before a record.
func nearby(r *store.Record) store.Offset { return store.StretchOf(r.Span.From).Back(1).Start() }
