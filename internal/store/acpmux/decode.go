package acpmux

import (
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/numbered"
	"acpfs/internal/store"
)

// decoder reads one session's log. It holds what only session.json says of the lines.
type decoder struct {
	// ownThreads are the ids of the session's own conversations, which older daemons log as subagents'.
	ownThreads []string
	// forkedAt is when the session was forked, or 0. Turns before it were paid for by its parent.
	forkedAt event.Time
	habits
}

func (d *decoder) format() store.Format {
	return store.Format{
		Decode:    d.decodeRecord,
		IsRecord:  isRecord,
		Omitted:   &omitted,
		Numbering: numbered.BySeq{Seq: seqOf, Chunks: &chunks},
		Envelope:  envelope,
		Edits:     store.Edits{Hints: editHints, Complete: completeEdits},
		Processes: &processChanges,
		Usage:     &store.Extractor[event.Usage]{Hints: usageHints, Extract: d.extractUsage},
		Setting:   func() string { return fmt.Sprint(*d) },
	}
}

var chunks = numbered.Chunks{
	Hint:           store.WordOf(`_chunk"`),
	Opening:        `"text":"`,
	DecodeEnvelope: func(r *store.Record) { readEnvelope(r) },
}

func (d *decoder) isOwnThread(id string) bool { return slices.Contains(d.ownThreads, id) }

func seqOf(line []jsonv.Member) (event.Position, bool) {
	for _, member := range line {
		if member.Key == "seq" {
			seq, isNumber := member.Value.Number()
			return event.Position(seq), isNumber && seq > 0
		}
	}
	return 0, false
}

var envelope = &store.Envelope{Type: "kind", Time: "at", Body: "msg"}

func isRecord(object jsonv.Value) bool {
	_, isNumbered := seqOf(object.AppendMembers(nil))
	return isNumbered && object.Get("kind").IsString()
}

func (d *decoder) decodeRecord(r *store.Record, c store.Context) {
	msg := readEnvelope(r)
	if isDaemonEvent(r) {
		decodeMux(r, msg, c)
		return
	}
	n, isUpdate := readNotification(r, msg)
	if !isUpdate {
		skip(r)
		return
	}
	first := len(r.Events)
	d.decodeNotification(r, n)
	owner := n.owner()
	if owner == "" || d.isOwnThread(owner.Plain()) {
		return
	}
	for i := first; i < len(r.Events); i++ {
		r.Events[i].Owner = owner
	}
}

// skip is for a line that is neither the daemon's event nor an update of the transcript.
func skip(r *store.Record) {
	if belongs(r) && !isReplay(r.Native.Kind) && r.Native.Dir != "out" {
		omitted.Skip(r, r.Native.Kind)
	}
}

// readEnvelope sets a record's time, direction and kind, and returns its message.
func readEnvelope(r *store.Record) (msg jsonv.Value) {
	for _, member := range r.Members() {
		value := member.Value
		switch member.Key {
		case "at":
			r.At = event.TimeOf(value)
		case "dir":
			r.Native.Dir = value.Text()
		case "kind":
			r.Native.Kind = value.Text()
		case "msg":
			msg = value
		}
	}
	return msg
}

// belongs is false for a parent's record of a kind that its fork does not take.
func belongs(r *store.Record) bool {
	if !r.Inherited {
		return true
	}
	switch r.Native.Kind {
	case "user_message", "agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update",
		"plan", "turn_started", "turn_result", "turn_end", noticeKind, lossKind:
		return true
	}
	return false
}

func isDaemonEvent(r *store.Record) bool { return r.Native.Dir == "mux" && belongs(r) }

// notification is an ACP session/update.
type notification struct {
	update jsonv.Value
	meta   jsonv.Value // params._meta.acpmux
}

// owner returns the id of the subagent that sent the update, or "".
func (n notification) owner() jsonv.Text { return n.meta.Get("subagent").Text() }

// agentChanges returns an array of what has changed of subagents.
func (n notification) agentChanges() jsonv.Value { return n.meta.Get("subagents") }

// readNotification follows readEnvelope. It returns the record's update if it has one that
// is part of the transcript, and sets its params.
func readNotification(r *store.Record, msg jsonv.Value) (n notification, isUpdate bool) {
	if r.Native.Dir != "in" || !belongs(r) || !isTranscriptUpdate(r.Native.Kind) {
		return n, false
	}
	for key, value := range msg.Members() {
		switch key {
		case "method":
			if value.Text().Plain() != "session/update" {
				return n, false
			}
		case "params":
			r.Native.Params = value
		}
	}
	for key, value := range r.Native.Params.Members() {
		switch key {
		case "update":
			n.update = value
		case "_meta":
			n.meta = value.Get("acpmux")
		}
	}
	return n, n.update.IsObject()
}

func isTranscriptUpdate(kind jsonv.Text) bool {
	switch kind {
	case "agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update":
		return true // most lines, which are spared the search
	}
	return !store.Matches(agentTraffic, string(kind)) && !isReplay(kind)
}

// isReplay is true of the history that an agent repeats when it loads a session.
func isReplay(kind jsonv.Text) bool { return strings.HasSuffix(string(kind), ".replay") }

func (d *decoder) decodeNotification(r *store.Record, n notification) {
	r.Native.Shown = true
	d.decodeUpdate(r, n)
	for item := range n.agentChanges().Items() {
		if change := parseAgentChange(item); !d.isOwnThread(change.id) {
			decodeAgentChange(r, change)
		}
	}
}
