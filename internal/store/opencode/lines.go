package opencode

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Rows change in place, but a page must keep its bytes. So a line holds only what is final, and
// lines stand in the order in which they became final. These are their types.
const (
	headerLine = "opencode" // the first line: which session this is
	titleLine  = "title"    // the session's title, after its first turn
	promptLine = "prompt"   // a user message, with its parts
	partLine   = "part"     // a part of a reply, other than a tool's
	callLine   = "call"     // the input of a tool part
	resultLine = "result"   // a tool part that has ended, or never will
	replyLine  = "reply"    // the end of a reply
	forkLine   = "fork"     // the end of what a fork has copied
	undoLine   = "undo"     // the end of what an undo has abandoned

	awaitedLine = "" // is not written: it stands for a part that is not final, and stops the lines after it
)

// lineWriter turns messages into lines. A round is a reply and the prompts before the next
// reply. They may overlap in time, which rounds do not.
type lineWriter struct {
	original
	out *output

	round   []message
	waiting []message
	// isUsers is set if the round's reply is a command that the person ran.
	isUsers bool
	// hasTurnEnded is set once the first turn is over.
	hasTurnEnded bool

	isInCopy, isInUndo, hasMetUndoneFrom bool
	undoneTurns                          int64
}

// start writes what a saved copy of the lines needs to stand for the session.
func (w *lineWriter) start() {
	w.out.write(line{kind: headerLine, fill: func(b *jsonv.Builder) {
		b.String("id", w.header.id)
		b.Optional("parentID", jsonv.Escape(w.header.parent))
		b.String("directory", w.header.directory)
		b.Int("created", int64(w.header.created))
		b.Optional("forkOf", jsonv.Escape(w.header.forkOf))
	}})
}

func (w *lineWriter) add(m message) {
	if m.isWaiting {
		w.waiting = append(w.waiting, m)
		return
	}
	w.hasMetUndoneFrom = w.hasMetUndoneFrom || m.id == w.header.undoneFrom
	isUndone := m.isUndone || w.hasMetUndoneFrom
	if w.isInUndo && !isUndone {
		w.endUndo()
	}
	if w.isInCopy && !w.isCopy(m) {
		w.endCopy()
	}
	w.isInUndo = isUndone
	w.isInCopy = w.isCopy(m)
	if isUndone && m.isPrompt() {
		w.undoneTurns++
	}
	if m.isReply() {
		isUsers := m.isUsersCommand || len(w.round) > 0 && announcesCommand(w.round[len(w.round)-1])
		w.endRound(false)
		w.isUsers = isUsers
	}
	w.round = append(w.round, m)
}

// endRun writes the title if the first turn outlasts the first run, since a later run cannot tell.
func (w *lineWriter) endRun() {
	if !w.hasTurnEnded {
		for _, l := range titleLines(w.header, 0) {
			w.out.write(l)
		}
	}
}

func (w *lineWriter) finish() {
	if w.isInCopy {
		w.endCopy()
	}
	if w.isInUndo {
		w.endUndo()
	}
	w.endRound(true)
	// A client that runs will deliver them, and they get their lines then.
	if !isNear(w.run.revision.changed, w.now, abandonment) {
		for _, m := range w.waiting {
			w.out.write(promptLineOf(m, false))
		}
	}
}

// isCopy goes by time, since a fork has no link to its source.
func (w *lineWriter) isCopy(m message) bool { return m.created != 0 && m.created < w.header.created }

func (w *lineWriter) endCopy() {
	w.endRound(false)
	w.out.write(line{kind: forkLine, at: w.header.created, fill: func(*jsonv.Builder) {}})
}

func (w *lineWriter) endUndo() {
	w.endRound(false)
	w.out.write(line{kind: undoLine, fill: func(b *jsonv.Builder) { b.Int("turns", w.undoneTurns) }})
	w.undoneTurns = 0
}

// endRound writes the round. Only the last can still be under way.
func (w *lineWriter) endRound(isLast bool) {
	var lines []line
	var isUnderWay, isTurnOpen, hasJustFailed bool
	var completed event.Time
	for _, m := range w.round {
		isTurnOpen = m.leavesTurnOpen || isTurnOpen && !m.isTurnEnd
		repeatsFailure := m.isTurnEnd && hasJustFailed
		hasJustFailed = m.fields.get("error").IsSet()
		if m.isReply() {
			completed = m.completed()
			isUnderWay = isLast && completed == 0
			lines = append(lines, w.replyLines(m, isUnderWay)...)
			if !isUnderWay && !w.hasTurnEnded && w.endsTurn(m) {
				w.hasTurnEnded = true
				lines = append(lines, titleLines(w.header, lines[len(lines)-1].final)...)
			}
		} else if m.parts != nil && !repeatsFailure {
			lines = append(lines, promptLineOf(m, isUnderWay || isTurnOpen || m.created < completed))
		}
	}
	w.round = nil
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.final, b.final) })
	for _, l := range lines {
		if l.kind == awaitedLine || isLast && w.isSettling() && l.final > w.now-settling {
			break
		}
		w.out.write(l)
	}
}

func (w *lineWriter) endsTurn(reply message) bool {
	return !w.isUsers && reply.fields.get("finish").Text() != "tool-calls"
}

// titleLines returns the title's line, or none while the session has no title.
//
// The client generates a title during the first turn, so in the first line it would rewrite every
// new session's log. Spaces give the line a fixed size, so that renaming a session moves no position.
func titleLines(h header, final event.Time) []line {
	const escapedSize = 2 * store.TitleSize
	title := jsonv.Escape(titleOf(h))
	if title == "" {
		return nil
	}
	padding := jsonv.Value(strings.Repeat(" ", max(escapedSize-len(title), 0)))
	return []line{{kind: titleLine, final: final, fill: func(b *jsonv.Builder) {
		b.Value("title", title.Value()+padding)
	}}}
}

func announcesCommand(m message) bool {
	return len(m.parts) == 1 && m.parts[0].data.Get("synthetic").True() &&
		m.parts[0].data.Get("text").Text() == userCommandNote
}

func promptLineOf(m message, isMidTurn bool) line {
	return line{promptLine, m.created, m.created, func(b *jsonv.Builder) {
		b.String("messageID", m.id)
		addFlag(b, "midTurn", isMidTurn)
		addFlag(b, "undelivered", m.isWaiting)
		b.Array("parts", func() {
			for _, p := range m.parts {
				b.Value("", p.data)
			}
		})
	}}
}

func addFlag(b *jsonv.Builder, key jsonv.Text, isSet bool) {
	if isSet {
		b.Value(key, "true")
	}
}

func (w *lineWriter) replyLines(m message, isUnderWay bool) []line {
	r := replyWriter{message: m, isUnderWay: isUnderWay, isUsers: w.isUsers, now: w.now, reached: m.created}
	r.addParts()
	if isUnderWay {
		return r.lines
	}
	final := m.completed()
	for _, l := range r.lines {
		final = max(final, l.final)
	}
	if m.completed() == 0 {
		final = afterAll // only the next reply shows that it is over
	}
	return append(r.lines, line{replyLine, m.completed(), final, func(b *jsonv.Builder) {
		b.String("messageID", m.id)
		b.Int("created", int64(m.created))
		addFlag(b, "copied", w.isCopy(m))
		for _, key := range []jsonv.Text{"agent", "providerID", "modelID", "finish", "tokens", "cost"} {
			b.Value(key, m.fields.get(key))
		}
		b.Value("error", withoutHeaders(m.fields.get("error")))
	}})
}

const afterAll event.Time = 1 << 62

// withoutHeaders reduces an error to its name and message. An API's response headers may hold secrets.
func withoutHeaders(failure jsonv.Value) jsonv.Value {
	if !failure.IsObject() {
		return ""
	}
	return jsonv.Value(`{}`).With("name", cmp.Or(failure.Get("name"), failure.Get("type"))).
		With("message", cmp.Or(failure.Get("data", "message"), failure.Get("message")))
}
