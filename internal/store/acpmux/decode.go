package acpmux

import (
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/needle"
	"acpfs/internal/store"
)

// decoder reads a session's log, or with only set, one streamed subagent's part of it.
type decoder struct {
	only jsonv.Text
}

var _ store.Numbered = decoder{}

func (decoder) Seq(line jsonv.Value) (event.Position, bool) {
	seq, ok := line.Get("seq").Number()
	return event.Position(seq), ok && seq > 0
}

func (d decoder) IsRecord(object jsonv.Value) bool {
	_, numbered := d.Seq(object)
	return numbered && object.Get("kind").IsString()
}

var hints = map[store.Want][]needle.Needle{
	store.WantProcesses: store.Needles("_task_update", "process_update", `"stopped"`, `"exited"`, "host_started"),
	store.WantAgents:    store.Needles("subagent", "fork"),
	store.WantUsage:     {}, // session.json has the totals
	store.WantJoined:    store.Needles(`_chunk"`, `"terminal_output"`),
}

func (decoder) Hints(want store.Want) []needle.Needle { return hints[want] }

// isInherited reports whether a fork takes records of this kind from its parent.
func isInherited(kind jsonv.Text) bool {
	switch kind {
	case "user_message", "agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update",
		"plan", "turn_started", "turn_result", "turn_end", noticeKind:
		return true
	}
	return false
}

func isTranscriptUpdate(kind jsonv.Text) bool {
	switch kind {
	case "usage_update", "available_commands_update", "current_mode_update", "config_option_update", "compaction_summary":
		return false
	}
	return !strings.HasSuffix(string(kind), ".replay") && !strings.HasPrefix(string(kind), "claude.") && !strings.HasPrefix(string(kind), "codex.")
}

func (d decoder) Decode(r *store.Record, c *store.Context) {
	var msg jsonv.Value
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
	kind := r.Native.Kind
	switch {
	case c.Transcript.View.Segments[r.Span.To.Segment].Inherited && !isInherited(kind):
	case r.Native.Dir == "mux" && d.only == "":
		decodeMux(r, msg, c)
	case r.Native.Dir == "mux" && (kind == "user_message" || kind == "turn_started"):
		r.Add(event.Event{Kind: event.TurnStart, Resets: true})
	case r.Native.Dir == "in" && isTranscriptUpdate(kind):
		d.decodeNotification(r, msg, c)
	}
}

func (d decoder) decodeNotification(r *store.Record, msg jsonv.Value, c *store.Context) {
	var update, meta jsonv.Value
	for key, value := range msg.Members() {
		if key == "method" && value.Text().Plain() != "session/update" {
			return
		} else if key == "params" {
			r.Native.Params = value
		}
	}
	for key, value := range r.Native.Params.Members() {
		switch key {
		case "update":
			update = value
		case "_meta":
			meta = value.Get("acpmux")
		}
	}
	if !update.IsObject() {
		return
	}
	owner, own := meta.Get("subagent").Text(), len(r.Events)
	if d.only == "" || d.only == owner {
		r.Native.Shown = true
		decodeUpdate(r, update, meta, c)
		decodeAgents(r, meta.Get("subagents"), c)
	}
	if d.only == "" {
		for i := own; i < len(r.Events); i++ {
			r.Events[i].Owner = owner
		}
	} else if d.only != owner {
		decodeTask(r, d.only, meta.Get("subagents"))
	}
}
