package codex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decoder reads rollouts. They hold most things twice, so prompts, answers and
// reasoning come from the events, and tool calls from the response items.
type decoder struct {
	header // of the thread's first rollout
	// sourceTurns returns the ids of the turns that a fork's source had at the fork.
	sourceTurns func() map[jsonv.Text]bool
}

func (t *thread) format() store.Format {
	h := t.header()
	sourceTurns := func() map[jsonv.Text]bool { return t.store.thread(threadKey{id: h.ForkOf}).turnsBefore(h.Created) }
	return decoder{header: h, sourceTurns: sync.OnceValue(sourceTurns)}.format()
}

func (d decoder) format() store.Format {
	return store.Format{
		Decode:    d.decode,
		IsRecord:  isRecord,
		Omitted:   omitted,
		Setting:   d.setting,
		Envelope:  envelope,
		Edits:     store.Edits{Hints: editHints, Complete: completeEdits},
		Processes: &store.Extractor[event.ProcessChange]{Hints: processHints, Extract: d.extractProcesses},
		Usage:     &store.Extractor[event.Usage]{Hints: usageHints, Extract: d.extractUsage},
	}
}

// setting includes the source's turns only for a legacy fork, which starts with a copy of them.
func (d decoder) setting() string {
	if d.ForkOf != "" && d.Base == "" {
		return store.SettingOf(d.header) + fmt.Sprint(d.sourceTurns())
	}
	return store.SettingOf(d.header)
}

// Release 0.20 wrote payloads alone, so its lines have no Body.
var envelope = &store.Envelope{Type: "type", Time: "timestamp", Body: "payload"}

// isPaginated reports whether a line is from a release that numbers its lines. Those log what a
// call did as an item, where earlier ones have only the text that the model was given.
func isPaginated(r *store.Record) bool {
	_, isNumbered := r.Member("ordinal").Number()
	return isNumbered
}

// payloadOf returns a line's payload, or the line itself if it has no envelope.
func payloadOf(object jsonv.Value) jsonv.Value { return cmp.Or(object.Get("payload"), object) }

func isRecord(object jsonv.Value) bool {
	isBarePayload := object.Get("type").Text() != "" && cmp.Or(object.Get("call_id"), object.Get("role")) != ""
	return isBarePayload || envelope.IsRecord(object)
}

func (d decoder) decode(r *store.Record, c store.Context) {
	l := envelope.Of(r)
	if d.isParents(r, l, c) {
		return
	}
	r.At = l.Time()
	switch l.Type {
	case "session_meta":
		decodeRevert(r, c)
		if d.Parent == "" {
			d.markCopyStart(r, l.Body)
		}
	case "turn_context":
		decodeTurnContext(r, l.Body, c)
	case "response_item":
		decodeResponse(r, l, c)
		noteOtherDirectory(r, d.Cwd)
	case "event_msg":
		d.decodeEvent(r, l, c)
	case "inter_agent_communication":
		decodeMail(r, l.Body)
	case "compacted":
		decodeCompaction(r, l.Body)
	case noticeType:
		r.Add(tool.Notice(event.Remark, "Earlier history is missing", l.Body.Get("text").Text()))
	default:
		if l.Body == "" {
			decodeBare(r, l, c)
		} else {
			omitted.Skip(r, l.Type)
		}
	}
}

func decodeResponse(r *store.Record, l store.Line, c store.Context) {
	switch kind := l.Body.Get("type").Text(); kind {
	case "function_call", "custom_tool_call", "local_shell_call",
		"web_search_call", "tool_search_call", "image_generation_call":
		parseCall(r.Add(event.Event{}), kind, l.Body)
	case "function_call_output", "custom_tool_call_output":
		decodeOutput(r, l, c)
	case "agent_message":
		decodeMail(r, l.Body)
	case "message":
		decodeWrapped(r, l, c)
	case "reasoning": // an event has its text
	default:
		addUnrecognised(r, kind, l.Body)
	}
}

// addUnrecognised shows an item in the general form, unless it is left out on purpose.
func addUnrecognised(r *store.Record, kind jsonv.Text, item jsonv.Value) {
	if !omitted.HasType(kind) {
		r.Add(tool.Unrecognised(kind, item))
	}
}

func (d decoder) decodeEvent(r *store.Record, l store.Line, c store.Context) {
	payload := l.Body
	switch kind := payload.Get("type").Text(); kind {
	case "item_completed":
		d.decodeItem(r, payload.Enter("item"), c)
	case "task_started", "turn_started":
		d.markCopyEnd(r, l, c)
	case "user_message":
		d.decodeLegacyPrompt(r, payload, c)
	case "thread_goal_updated":
		decodeGoal(r, payload.Get("goal"), c)
	case "entered_review_mode":
		decodeReviewStart(r, payload)
	case "exited_review_mode":
		decodeReviewEnd(r, payload)
	case "mcp_tool_call_end": // its call's output looks back for it
	case "thread_name_updated":
		r.Add(tool.Remark("Renamed to", payload.Get("thread_name").Text()))
	case "agent_message":
		d.addAnswer(r, "", payload.Get("message"))
	case "agent_reasoning", "agent_reasoning_raw_content":
		addMessage(r, event.Thought, "", payload.Get("text"))
	case "patch_apply_end":
		decodeFileChange(r, payload.Get("call_id").Text(), payload)
	case "collab_agent_spawn_end":
		linkAgent(r, payload.Get("call_id").Text(), payload.Get("new_thread_id"))
	case "sub_agent_activity":
		callID := cmp.Or(payload.Get("event_id"), payload.Get("call_id")).Text()
		decodeAgentActivity(r, callID, payload)
	case "task_complete", "turn_complete":
		if failure := payload.Get("error", "message").Text(); failure != "" {
			r.Add(errorNotice(failure))
		} else {
			r.Add(event.Event{Kind: event.TurnEnd})
		}
	case "error":
		r.Add(errorNotice(payload.Get("message").Text()))
	case "turn_aborted":
		r.Add(tool.Interrupted())
	case "thread_rolled_back":
		turns := int(payload.Get("num_turns").Int())
		r.Add(tool.Rewound(turns))
	default:
		omitted.Skip(r, kind)
	}
}

func errorNotice(message jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Error, ID: "turn", Title: "Error", Text: message}
}

// decodeRevert marks the start of a rollout that continues its own thread from earlier.
// A fork of that thread has none of the abandoned turns.
func decodeRevert(r *store.Record, c store.Context) {
	if r.Inherited || r.Span.From.Offset != 0 {
		return
	}
	file, _ := parseRolloutName(filepath.Split(c.History().Path()))
	if file.id != file.thread {
		mark := tool.Rewound(0)
		mark.Detail = "abandons the last turns above" // how many is not logged
		r.Add(mark)
	}
}

func decodeCompaction(r *store.Record, payload jsonv.Value) {
	summary := payload.Get("message").Text()
	if summary.HasPrefix("Another language model") { // a fixed preamble, for the model
		_, rest, _ := strings.Cut(summary.Plain(), "\n")
		summary = jsonv.Escape(rest)
	}
	r.Add(tool.Compacted(summary))
}
