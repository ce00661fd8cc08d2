package claude

import (
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Words that reach the agent in the middle of a turn get no user line. Their delivery is logged as a
// removal from the queue, as an attachment, or as both in either order. Whichever comes first shows
// them, unless they show where they were queued (enqueued.go). In early 2.1 a removal does not say what it takes.

// asUserLine returns the line that an attachment from the queue stands for.
func (l *line) asUserLine() line {
	user := line{
		origin:    l.attachment.Get("origin"),
		injected:  l.attachment.Get("isMeta").True(),
		sidechain: l.sidechain,
		parent:    l.parent,
	}
	if l.attachment.Get("commandMode") == `"task-notification"` {
		user.origin = `{"kind":"task-notification"}`
	}
	return user
}

func (l *line) isQueuedCommand() bool { return l.attachment.Get("type") == `"queued_command"` }

// queuedCommand returns what an attachment delivers from the queue, which may be empty,
// and who wrote it.
func queuedCommand(l *line) (event.Event, author) {
	if !l.isQueuedCommand() {
		return event.Event{}, byInjection
	}
	message := said(l.attachment.Get("prompt"))
	user := l.asUserLine()
	return message, user.author(message.Text)
}

func decodeQueuedCommand(r *store.Record, l *line) {
	message := said(l.attachment.Get("prompt"))
	message.Arrival = event.MidTurn
	user := l.asUserLine()
	decodeSpeech(r, &user, message)
}

// enqueuedNotifications returns the text that a queue-operation queues, if it is a task's.
func enqueuedNotifications(r *store.Record, l *line) jsonv.Text {
	text := l.content.Text()
	if !isNotification(text) || r.Line.Get("operation") != `"enqueue"` {
		return ""
	}
	return text
}

// decodeEnqueued shows only what the client's exit killed, as that is never delivered.
// Any other notification shows when it is.
func decodeEnqueued(r *store.Record, l *line) {
	for _, n := range parseNotifications(enqueuedNotifications(r, l)) {
		if n.state == event.ProcessKilled {
			r.Add(n.notice())
		}
	}
}

// addQueueWords shows the words that join the queue, or leave it without starting a turn.
func addQueueWords(r *store.Record, l *line, c store.Context) {
	switch r.Line.Get("operation").Text() {
	case "enqueue":
		addEnqueued(r, l, c)
	case "remove":
		if awaitsAttachment(r.Line) {
			return
		}
		q := queueSoFar(r, c)
		text := q.take(l.content)
		if !slices.Contains(q.attached, text) && enqueueThatShows(text, c) == "" {
			addQueued(r, text, event.MidTurn)
		}
	case "popAll":
		takenBack := []jsonv.Text{queuedText(l.content)}
		if l.content == "" {
			takenBack = queueSoFar(r, c).waiting
		}
		for _, text := range takenBack {
			added := len(r.Events)
			addQueued(r, text, event.TakenBack)
			markRepeat(r.Events[added:], text, c)
		}
	}
}

// awaitsAttachment reports whether a removal names the attachment that delivers it. That is
// the better record: it says who wrote the words, and when.
func awaitsAttachment(removal jsonv.Value) bool { return removal.Get("deliveryId").IsSet() }

func addQueued(r *store.Record, text jsonv.Text, arrival event.Arrival) {
	if !isTasks(text) {
		decodeSpeech(r, &line{}, event.Event{Text: text, Arrival: arrival})
	}
}

// isTasks tells what the client queues about a task: a notification of its end, or in early 2.1
// a record of its start, such as {"task_id":"b1","description":"Build","task_type":"local_bash"}.
func isTasks(text jsonv.Text) bool {
	if !text.HasPrefix(taskRecordStart) {
		return isNotification(text)
	}
	record, _ := jsonv.Object(text.Plain())
	return record.Get("task_type").IsString()
}

// dropShownByQueue takes an attachment's words away if addQueueWords has shown them. Its pictures stay.
func dropShownByQueue(r *store.Record, l *line, c store.Context) {
	if !l.isQueuedCommand() {
		return
	}
	text := queuedText(l.attachment.Get("prompt"))
	if text == "" || isTasks(text) {
		return
	}
	if enqueueThatShows(text, c) == "" && !slices.Contains(queueSoFar(r, c).removed, text) {
		return
	}
	r.Events = slices.DeleteFunc(r.Events, func(e event.Event) bool { return e.Attachments == nil })
	for i := range r.Events {
		r.Events[i].Text = ""
	}
}

// queuedText is spelled one way and has memory of its own, so that it can be kept and compared.
func queuedText(content jsonv.Value) jsonv.Text {
	return jsonv.Escape(said(content).Text.Plain()).Clone()
}

// queue is the state of the client's queue.
type queue struct {
	waiting  []jsonv.Text
	removed  []jsonv.Text // and not yet seen in an attachment
	attached []jsonv.Text // and not yet seen in a removal
}

// queueLines are the queue's operations and attachments, and the lines that start a turn.
var queueLines = store.LinesWhere(func(object jsonv.Value) bool {
	if queueTypes.In(string(object)) {
		l := parseLine(object)
		if l.kind == "queue-operation" || l.isQueuedCommand() {
			return true
		}
	}
	by, spoken := speakerOf(object)
	return spoken && (by == byPerson || by == byTask)
})

// startsTurn is for one of the queueLines.
func startsTurn(object jsonv.Value) bool { return object.Get("type").Text() == "user" }

// A turn may be longer than a look-back reaches. The queue is then followed from a multiple of
// queueWindow, the last but one, so that neighbouring lines start at one offset and share their work.
const queueWindow = store.LookBackBytes / 2

// queueKey names the queue as it is after a line, when followed from an offset.
type queueKey struct {
	since int64
	line  store.Offset
}

// queueSoFar follows the queue from the start of the turn up to the current record. It goes
// on from the last line after which the queue is remembered.
func queueSoFar(r *store.Record, c store.Context) queue {
	type step struct {
		key  queueKey
		line jsonv.Value
	}
	since := r.Span.From
	since.Offset = max(since.Offset/queueWindow-1, 0) * queueWindow
	var steps []step
	var q queue
	for earlier := range c.History().LookBack(store.Query{Index: queueLines, Since: since}) {
		key := queueKey{since.Offset, earlier.Span.From}
		if known, found := cache.Peek[queue](c.History().Memo(), key); found {
			q = known.clone()
			break
		}
		if startsTurn(earlier.Line) {
			q.waiting = queuedJustBefore(earlier.Line, earlier.Span.From, since, c)
			break
		}
		steps = append(steps, step{key, earlier.Line})
	}
	for _, step := range slices.Backward(steps) {
		q.apply(step.line)
		q.forgetOldest()
		c.History().Memo().Put(step.key, q.clone(), q.cost()+len(step.line))
	}
	return q
}

// queuedJustBefore returns the words that were typed as a turn began, and so logged before its first line.
func queuedJustBefore(first jsonv.Value, start, since store.Offset, c store.Context) []jsonv.Text {
	prompt := queuedText(first.Get("message", "content"))
	var waiting []jsonv.Text
	for earlier := range c.History().LookBack(store.Query{Index: queueLines, Since: since}) {
		if !earlier.Span.From.Before(start) {
			continue
		}
		if !isOperation(earlier.Line, "enqueue") {
			break
		}
		if text := queuedText(earlier.Line.Get("content")); text != prompt && isDeliveredMidTurn(text) {
			waiting = append(waiting, text)
		}
	}
	slices.Reverse(waiting)
	return waiting
}

func (q *queue) clone() queue {
	return queue{slices.Clone(q.waiting), slices.Clone(q.removed), slices.Clone(q.attached)}
}

// cost leaves out the texts, which the states of a queue share.
func (q *queue) cost() int { return 16 * (len(q.waiting) + len(q.removed) + len(q.attached)) }

// forgetOldest bounds the lists. The two records of one delivery lie close together, and
// many a removal has no attachment.
func (q *queue) forgetOldest() {
	const mostUnpaired = 64
	q.waiting = q.waiting[max(len(q.waiting)-store.LookBackRecords, 0):]
	q.removed = q.removed[max(len(q.removed)-mostUnpaired, 0):]
	q.attached = q.attached[max(len(q.attached)-mostUnpaired, 0):]
}

func (q *queue) apply(object jsonv.Value) {
	content := object.Get("content")
	switch object.Get("operation").Text() {
	case "":
		if !object.Get("attachment", "delivery_id").IsSet() {
			pair(queuedText(object.Get("attachment", "prompt")), &q.removed, &q.attached)
		}
	case "enqueue":
		q.waiting = append(q.waiting, queuedText(content))
	case "remove":
		text := q.take(content)
		if !awaitsAttachment(object) {
			pair(text, &q.attached, &q.removed)
		}
	case "popAll":
		q.waiting = nil
	default:
		if content != "" {
			q.take(content)
		} else if len(q.waiting) > 0 {
			q.waiting = q.waiting[1:]
		}
	}
}

// pair strikes a text from the other kind of record's list, or else adds it to its own.
func pair(text jsonv.Text, other, own *[]jsonv.Text) {
	if i := slices.Index(*other, text); i >= 0 {
		*other = slices.Delete(*other, i, i+1)
	} else {
		*own = append(*own, text)
	}
}

// take removes what a removal names. If it names nothing, that is the first entry to be
// delivered mid-turn: news of tasks and slash commands wait for the turn's end.
func (q *queue) take(content jsonv.Value) jsonv.Text {
	text := queuedText(content)
	i := slices.Index(q.waiting, text)
	if content == "" {
		i = slices.IndexFunc(q.waiting, isDeliveredMidTurn)
		if i >= 0 {
			text = q.waiting[i]
		} else if len(q.waiting) > 0 {
			i = 0
		}
	}
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return text
}

var slashCommand = lazy.Regexp(`^/[\w:-]+( |$)`)

func isDeliveredMidTurn(text jsonv.Text) bool {
	return !isTasks(text) && !slashCommand().MatchString(string(text))
}
