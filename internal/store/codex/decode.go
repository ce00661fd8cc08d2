package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// decoder reads rollouts. They hold most things twice, so prompts, answers and
// reasoning come from the events, and tool calls from the response items.
type decoder struct {
	firstOrdinal int64 // the thread's lines before it are a copy of its parent's
}

func formatOf(h header) decode.Format {
	d := decoder{firstOrdinal: h.firstOrdinal}
	return decode.Format{
		Decode:    d.decode,
		IsRecord:  isRecord,
		Time:      timeOf,
		Processes: &decode.Extractor[event.ProcessChange]{Hints: processHints, Extract: d.extractProcesses},
		Usage:     &decode.Extractor[event.Usage]{Hints: usageHints, Extract: d.extractUsage},
	}
}

// line is a line's envelope.
type line struct {
	kind, timestamp jsonv.Text
	payload         jsonv.Value // "" in release 0.20, which has no envelope
	ordinal         int64
	paginated       bool
}

func parseLine(object jsonv.Value) line {
	var l line
	for key, value := range object.Members() {
		switch key {
		case "type":
			l.kind = value.Text()
		case "timestamp":
			l.timestamp = value.Text()
		case "ordinal":
			l.ordinal, l.paginated = value.Number()
		case "payload":
			l.payload = value
		}
	}
	return l
}

// payloadOf returns a line's payload, or the line itself if it has no envelope.
func payloadOf(object jsonv.Value) jsonv.Value { return cmp.Or(object.Get("payload"), object) }

func timeOf(object jsonv.Value) event.Time { return event.ParseTime(object.Get("timestamp").Text()) }

func isRecord(object jsonv.Value) bool {
	l := parseLine(object)
	if l.kind == "" {
		return false
	}
	hasEnvelope := l.timestamp != "" && l.payload != ""
	return hasEnvelope || object.Get("call_id") != "" || object.Get("role") != ""
}

// isCopy reports whether a line only repeats the history of a sub-agent's parent.
func (d decoder) isCopy(r *decode.Record, l line) bool {
	return l.paginated && l.ordinal < d.firstOrdinal && !r.Inherited
}

func (d decoder) decode(r *decode.Record, c decode.Context) {
	l := parseLine(r.Line)
	if d.isCopy(r, l) {
		return
	}
	r.At = event.ParseTime(l.timestamp)
	switch l.kind {
	case "session_meta":
		decodeRevert(r, c)
	case "response_item":
		decodeResponse(r, l, c)
	case "event_msg":
		decodeEvent(r, l.payload, c)
	case "inter_agent_communication":
		decodeMail(r, l.payload)
	case "compacted":
		decodeCompaction(r, l.payload)
	case noticeType:
		r.Add(event.Event{
			Kind: event.Notice, Topic: event.Remark, Title: "Earlier history is missing",
			Text: l.payload.Get("text").Text(), Style: event.Quoted,
		})
	default:
		if l.payload == "" {
			decodeBare(r, l, c)
		}
	}
}

func decodeResponse(r *decode.Record, l line, c decode.Context) {
	switch kind := l.payload.Get("type").Text(); kind {
	case "function_call", "custom_tool_call", "local_shell_call",
		"web_search_call", "tool_search_call", "image_generation_call":
		r.Add(parseCall(kind, l.payload).event)
	case "function_call_output", "custom_tool_call_output":
		decodeOutput(r, l, c)
	case "agent_message":
		decodeMail(r, l.payload)
	}
}

func decodeEvent(r *decode.Record, payload jsonv.Value, c decode.Context) {
	switch payload.Get("type").Text() {
	case "item_completed":
		decodeItem(r, payload.Get("item"), c)
	case "user_message":
		decodeLegacyPrompt(r, payload)
	case "agent_message":
		addMessage(r, event.Answer, "", payload.Get("message"))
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
		r.Add(event.Event{Kind: event.Notice, Topic: event.Interrupt, Title: "Interrupted"})
	case "thread_rolled_back":
		turns := int(payload.Get("num_turns").Int())
		r.Add(rewindNotice(english.Plural(turns, "turn", "")))
	}
}

func errorNotice(message jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Error, ID: "turn", Title: "Error", Text: message}
}

func rewindNotice(turns string) event.Event {
	detail := jsonv.Text("abandons the last " + turns + " above")
	return event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound", Detail: detail}
}

// decodeRevert marks the start of a rollout that continues its own thread from earlier.
// A fork of that thread has none of the abandoned turns.
func decodeRevert(r *decode.Record, c decode.Context) {
	if r.Inherited || r.Span.From.Offset != 0 {
		return
	}
	file, _ := parseRolloutName(filepath.Split(c.Path()))
	if file.id != file.thread {
		r.Add(rewindNotice("turns"))
	}
}

func decodeCompaction(r *decode.Record, payload jsonv.Value) {
	summary := payload.Get("message").Text()
	if summary.HasPrefix("Another language model") { // a fixed preamble, for the model
		_, rest, _ := strings.Cut(summary.Plain(), "\n")
		summary = jsonv.Escape(rest)
	}
	r.Add(event.Event{
		Kind: event.Notice, Topic: event.Compaction, Title: "Compacted", Text: summary, Style: event.Quoted,
	})
}
