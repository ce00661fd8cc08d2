package codex

import (
	"fmt"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// A legacy fork, and a sub-agent that knows its parent's history, start with a copy of
// another thread's lines. A fork shows the copy, marked. A sub-agent leaves it to its
// parent's pages. Neither counts its tokens.

var turnStarts = linesOfType("task_started", "turn_started")

// isParents reports whether a line only repeats the history of a sub-agent's parent.
func (d decoder) isParents(r *store.Record, l store.Line, c store.Context) bool {
	return d.Parent != "" && d.isCopy(r, l, c)
}

func (d decoder) isCopy(r *store.Record, l store.Line, c store.Context) bool {
	switch {
	case r.Inherited:
		return false
	case d.FirstOrdinal > 0 && isPaginated(r):
		return r.Member("ordinal").Int() < d.FirstOrdinal
	case !d.mayHoldCopy():
		return false
	}
	turn := l.Body.Get("turn_id").Text()
	if turn == "" {
		turn = newest(turnStarts, c).Get("turn_id").Text()
	}
	return d.isCopiedTurn(turn, l.Time(), c)
}

func (h header) mayHoldCopy() bool { return h.ForkOf != "" && h.Base == "" }

// isCopiedTurn tells a turn of the source from one of the thread's own. It asks the source,
// which may be gone, only if the ids do not tell. at is the time of one of the turn's lines.
func (d decoder) isCopiedTurn(turn jsonv.Text, at event.Time, c store.Context) bool {
	started, made := timeInID(string(turn)), timeInID(d.ID)
	if started != "" && made != "" {
		return started < made
	}
	header := payloadOf(c.Previous("session_meta"))
	if header == "" || header.Get("id").Str() == d.ID {
		return false // a copy starts with the source's header
	}
	// Older releases have no turn ids, or count each thread's turns. They write the copy in one go.
	const longestCopying = 1000 // milliseconds
	isUnique := strings.Trim(string(turn), "0123456789") != ""
	return at-d.Written < longestCopying || isUnique && d.sourceTurns()[turn]
}

// turnsBefore returns the ids of the turns that the thread started before a time.
func (t *thread) turnsBefore(end event.Time) map[jsonv.Text]bool {
	log, err := t.current()
	if err != nil {
		return nil
	}
	// A decoder asks this in the middle of a pass. Gather would wait for another pass, which might never start.
	question := fmt.Sprint("turns before ", int64(end))
	turns, _ := store.Answer(log, question, func(log *store.Snapshot) (map[jsonv.Text]bool, error) {
		return readTurnsBefore(log, end)
	})
	return turns
}

func readTurnsBefore(log *store.Snapshot, end event.Time) (map[jsonv.Text]bool, error) {
	turns := map[jsonv.Text]bool{}
	for record, err := range log.Find(store.Hints("task_started", "turn_started")) {
		if err != nil || envelope.TimeOf(record.Line) > end {
			return turns, err
		}
		turns[record.Line.Get("payload", "turn_id").Text().Clone()] = true
	}
	return turns, nil
}

// timeInID returns the time that a UUID of version 7 starts with, as text that sorts, or "".
func timeInID(id string) string {
	const timeSize, versionAt = 13, 14
	if !isUUID(id) || id[versionAt] != '7' {
		return ""
	}
	return id[:timeSize]
}

// markCopyStart is for a header, which may be the source's.
func (d decoder) markCopyStart(r *store.Record, payload jsonv.Value) {
	source := payload.Get("id").Text()
	if d.mayHoldCopy() && !r.Inherited && string(source) == d.ForkOf {
		r.Add(event.Event{
			Kind: event.Notice, Topic: event.Remark, Title: "Copied from session", Subject: source,
			Detail: "the copied turns have the time of the fork",
		})
	}
}

// markCopyEnd is for the start of a turn, which may be a fork's first.
func (d decoder) markCopyEnd(r *store.Record, l store.Line, c store.Context) {
	if !d.mayHoldCopy() || d.Parent != "" || d.isCopy(r, l, c) {
		return
	}
	previous := envelope.Parse(newestLine(turnStarts, c))
	if previous.Type == "" {
		return
	}
	if d.isCopiedTurn(previous.Body.Get("turn_id").Text(), previous.Time(), c) {
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Forked", Detail: "the copied turns end here"})
	}
}
