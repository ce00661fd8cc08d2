package acpmux

import (
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// sessionFormat reads a session's log. It has no Usage, since session.json has the totals.
var sessionFormat = decode.Format{
	Decode:    decodeRecord,
	IsRecord:  isRecord,
	Time:      timeOf,
	Seq:       seqOf,
	Joined:    decode.Hints(`_chunk"`, `"terminal_output"`),
	Processes: &processChanges,
}

func seqOf(line jsonv.Value) (event.Position, bool) {
	seq, isNumber := line.Get("seq").Number()
	return event.Position(seq), isNumber && seq > 0
}

func timeOf(line jsonv.Value) event.Time { return event.TimeOf(line.Get("at")) }

func isRecord(object jsonv.Value) bool {
	_, isNumbered := seqOf(object)
	return isNumbered && object.Get("kind").IsString()
}

func decodeRecord(r *decode.Record, _ decode.Context) {
	msg := readEnvelope(r)
	if isDaemonEvent(r) {
		decodeMux(r, msg)
		return
	}
	n, isUpdate := readNotification(r, msg)
	if !isUpdate {
		return
	}
	first := len(r.Events)
	decodeNotification(r, n)
	owner := n.owner()
	for i := first; i < len(r.Events); i++ {
		r.Events[i].Owner = owner
	}
}

// readEnvelope sets a record's time, direction and kind, and returns its message.
func readEnvelope(r *decode.Record) (msg jsonv.Value) {
	for key, value := range r.Line.Members() {
		switch key {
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
func belongs(r *decode.Record) bool {
	if !r.Inherited {
		return true
	}
	switch r.Native.Kind {
	case "user_message", "agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update",
		"plan", "turn_started", "turn_result", "turn_end", noticeKind:
		return true
	}
	return false
}

func isDaemonEvent(r *decode.Record) bool { return r.Native.Dir == "mux" && belongs(r) }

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
func readNotification(r *decode.Record, msg jsonv.Value) (n notification, isUpdate bool) {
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
	case "usage_update", "available_commands_update", "current_mode_update", "config_option_update",
		"compaction_summary":
		return false
	}
	isRawTraffic := strings.HasPrefix(string(kind), "claude.") || strings.HasPrefix(string(kind), "codex.")
	return !isRawTraffic && !strings.HasSuffix(string(kind), ".replay")
}

func decodeNotification(r *decode.Record, n notification) {
	r.Native.Shown = true
	decodeUpdate(r, n)
	for change := range n.agentChanges().Items() {
		decodeAgentChange(r, parseAgentChange(change))
	}
}
