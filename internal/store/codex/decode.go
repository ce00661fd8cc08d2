package codex

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decoder reads rollouts. They hold most things twice, so prompts, answers and
// reasoning come from the events, and tool calls from the response items.
type decoder struct {
	firstOrdinal int64
}

// line is a line's envelope.
type line struct {
	kind, timestamp jsonv.Text
	payload         jsonv.Value
	ordinal         int64
	paginated       bool
}

func parseLine(object jsonv.Value) (l line) {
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

func (decoder) IsRecord(object jsonv.Value) bool {
	l := parseLine(object)
	return l.kind != "" && (l.timestamp != "" && l.payload != "" || object.Get("call_id") != "" || object.Get("role") != "")
}

var hints = map[store.Want][]needle.Needle{
	store.WantProcesses: store.Needles("Process ", "process_id", `session_id\"`, "command_sessions"),
	store.WantUsage:     store.Needles("output_tokens"),
	store.WantJoined:    {},
}

func (decoder) Hints(want store.Want) []needle.Needle { return hints[want] }

func (d decoder) Decode(r *store.Record, c *store.Context) {
	l := parseLine(r.Line)
	segment := c.Transcript.View.Segments[r.Span.From.Segment]
	if l.paginated && l.ordinal < d.firstOrdinal && !segment.Inherited {
		return
	}
	r.At = event.ParseTime(l.timestamp)
	switch l.kind {
	case "session_meta":
		decodeRevert(r, segment)
	case "response_item":
		decodeResponse(r, &l, c)
	case "event_msg":
		decodeEvent(r, l.payload, c)
	case "inter_agent_communication":
		decodeMail(r, l.payload)
	case "compacted":
		summary := l.payload.Get("message").Text()
		if summary.HasPrefix("Another language model") { // a fixed preamble, for the model
			_, rest, _ := strings.Cut(summary.Plain(), "\n")
			summary = jsonv.Escape(rest)
		}
		r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Title: "Compacted", Text: summary, Style: event.Quoted})
	case "token_usage_record":
		if c.Want == store.WantUsage {
			r.Usage = event.Usage{Reply: l.payload.Get("response_id").Copy(), Model: l.payload.Get("model").Copy(), Tokens: tokens(l.payload.Get("usage"))}
		}
	case noticeType:
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Earlier history is missing", Text: l.payload.Get("text").Text(), Style: event.Quoted})
	default:
		if l.payload == "" {
			decodeBare(r, &l, c)
		}
	}
	if segment.Inherited {
		r.Usage = event.Usage{} // the source thread has paid for it
	}
}

func tokens(usage jsonv.Value) event.Tokens {
	cached := usage.Get("cached_input_tokens").Int()
	return event.Tokens{Input: usage.Get("input_tokens").Int() - cached, CacheRead: cached,
		CacheWrite: usage.Get("cache_write_input_tokens").Int(), Output: usage.Get("output_tokens").Int()}
}

// decodeRevert marks the start of a rollout that continues its own thread from earlier.
// A fork of that thread has none of the abandoned turns.
func decodeRevert(r *store.Record, segment *ndjson.Segment) {
	if file, _ := parseRolloutName(path.Split(segment.Path)); file.id != file.thread && r.Span.From.Offset == 0 && !segment.Inherited {
		r.Add(event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound", Detail: "abandons the last turns above"})
	}
}

// texts joins the texts of content parts, and takes their pictures.
func texts(e *event.Event, parts jsonv.Value) {
	e.Text = jsonv.Join(e.Text, parts.Text())
	for part := range parts.Items() {
		url := cmp.Or(part.Get("image_url"), part.Get("path")).Text()
		if kind, data, inline := strings.Cut(string(url), ";base64,"); inline {
			e.Images = append(e.Images, event.Base64Image(jsonv.Text(strings.TrimPrefix(kind, "data:")), jsonv.Text(data)))
		} else if url != "" {
			e.Images = append(e.Images, event.Image{Name: url})
		} else {
			e.Text = jsonv.Join(e.Text, cmp.Or(part.Text(), part.Get("text").Text()))
		}
	}
}

func addMessage(r *store.Record, kind event.Kind, id jsonv.Text, parts ...jsonv.Value) {
	e := event.Event{Kind: kind, ID: id}
	for _, part := range parts {
		texts(&e, part)
	}
	if e.Text != "" || e.Images != nil {
		r.Add(e)
	}
}

func decodeEvent(r *store.Record, payload jsonv.Value, c *store.Context) {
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
		decodeAgentActivity(r, cmp.Or(payload.Get("event_id"), payload.Get("call_id")).Text(), payload)
	case "task_complete", "turn_complete":
		if failure := payload.Get("error", "message").Text(); failure != "" {
			r.Add(event.Event{Kind: event.Notice, Topic: event.Error, ID: "turn", Title: "Error", Text: failure})
		} else {
			r.Add(event.Event{Kind: event.TurnEnd})
		}
	case "error":
		r.Add(event.Event{Kind: event.Notice, Topic: event.Error, ID: "turn", Title: "Error", Text: payload.Get("message").Text()})
	case "turn_aborted":
		r.Add(event.Event{Kind: event.Notice, Topic: event.Interrupt, Title: "Interrupted"})
	case "thread_rolled_back":
		r.Add(event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound",
			Detail: jsonv.Text(fmt.Sprintf("abandons the last %s above", english.Plural(int(payload.Get("num_turns").Int()), "turn", "")))})
	case "token_count":
		if total := payload.Get("info", "total_token_usage"); c.Want == store.WantUsage && total.IsObject() {
			r.Usage = event.Usage{Tokens: tokens(total), Cumulative: true}
		}
	}
}

func decodeLegacyPrompt(r *store.Record, payload jsonv.Value) {
	if kind := payload.Get("kind").Text(); kind == "user_instructions" || kind == "environment_context" {
		return
	}
	e := event.Event{Kind: event.Prompt, Text: payload.Get("message").Text()}
	for _, image := range slices.Concat(slices.Collect(payload.Get("images").Items()), slices.Collect(payload.Get("local_images").Items())) {
		texts(&e, `[{"image_url":`+image+`}]`)
	}
	r.Add(e)
}

var injected = []string{
	"# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<turn_aborted>", "<subagent_notification>",
	"<user_shell_command>", "<skill>", "<INSTRUCTIONS>", "<goal_context>", "<recommended_plugins>", "<codex_internal_context",
}

// decodeBare reads release 0.20, which wrote response items alone and no events.
func decodeBare(r *store.Record, l *line, c *store.Context) {
	l.payload = r.Line
	switch role := r.Line.Get("role").Text(); {
	case l.kind == "reasoning":
		addMessage(r, event.Thought, "", r.Line.Get("summary"))
	case l.kind != "message":
		decodeResponse(r, l, c)
	case role == "assistant":
		addMessage(r, event.Answer, "", r.Line.Get("content"))
	case role == "user":
		e := event.Event{Kind: event.Prompt}
		if texts(&e, r.Line.Get("content")); !slices.ContainsFunc(injected, e.Text.HasPrefix) {
			r.Add(e)
		}
	}
}

// decodeMail reads a message from another agent. To a sub-agent, the first is its task.
func decodeMail(r *store.Record, payload jsonv.Value) {
	var e event.Event
	texts(&e, payload.Get("content"))
	head, body, framed := strings.Cut(e.Text.Plain(), "Payload:\n")
	if framed {
		e.Text = jsonv.Escape(body)
	}
	for _, part := range append(slices.Collect(payload.Get("content").Items()), payload) {
		e.Text = jsonv.Join(e.Text, tool.Readable(part.Get("encrypted_content").Text()))
	}
	if e.Kind = event.Prompt; !strings.Contains(head, "NEW_TASK") {
		e.Kind, e.Topic, e.Title, e.Subject, e.Verb, e.Style = event.Notice, event.Remark, "Agent", payload.Get("author").Text(), "wrote", event.Quoted
	}
	r.Add(e)
}
