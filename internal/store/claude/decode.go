package claude

import (
	"cmp"
	"iter"
	"strings"

	"github.com/dustin/go-humanize"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/needle"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decoder reads a session's log, an agent's, or one agent's lines in a 1.0 session's.
type decoder struct {
	project *project
	titles  *titles                 // nil for an agent
	only    map[event.Position]bool // the lines of an inline agent
}

var _ store.Persister = (*decoder)(nil)

// line is the top level of a line.
type line struct {
	kind, subtype, uuid, parent, timestamp, release  jsonv.Text
	message, content, result, attachment, origin     jsonv.Value
	sidechain, injected, compactSummary, failedToAsk bool
}

func (l *line) parse(object jsonv.Value) {
	for key, value := range object.Members() {
		switch key {
		case "type":
			l.kind = value.Text()
			if strings.HasPrefix(string(l.kind), "api-request") {
				return // the longest lines, and nothing in them is needed
			}
		case "subtype":
			l.subtype = value.Text()
		case "uuid":
			l.uuid = value.Text()
		case "parentUuid":
			l.parent = value.Text()
		case "timestamp":
			l.timestamp = value.Text()
		case "version":
			l.release = value.Text()
		case "message":
			l.message = value
		case "content":
			l.content = value
		case "toolUseResult":
			l.result = value
		case "attachment":
			l.attachment = value
		case "origin":
			l.origin = value
		case "isSidechain":
			l.sidechain = value.True()
		case "isMeta":
			l.injected = value.True()
		case "isCompactSummary":
			l.compactSummary = value.True()
		case "isApiErrorMessage":
			l.failedToAsk = value.True()
		}
	}
}

func (d *decoder) IsRecord(object jsonv.Value) bool {
	return object.Get("type").IsString() &&
		cmp.Or(object.Get("sessionId"), object.Get("uuid"), object.Get("leafUuid"), object.Get("snapshot")) != ""
}

var hints = map[store.Want][]needle.Needle{
	store.WantProcesses: store.Needles("ackground", "status", "Successfully "),
	store.WantAgents:    store.Needles("requestSessionId"),
	store.WantUsage:     store.Needles("output_tokens", "totalCostUSD"),
	store.WantTitles:    {titleLine, boundaryLine},
	store.WantJoined:    store.Needles(persistedMarker),
}

func (d *decoder) Hints(want store.Want) []needle.Needle { return hints[want] }

func (d *decoder) Decode(r *store.Record, c *store.Context) {
	var l line
	l.parse(r.Line)
	if d.only != nil && !d.only[r.Position] {
		return
	}
	r.At = event.ParseTime(l.timestamp)
	if l.sidechain && d.titles != nil {
		return // an inline agent's
	}
	if c.Want == store.WantProcesses && l.kind == "assistant" {
		return // a result looks back for its call
	}
	if (l.kind == "user" || l.kind == "assistant" || l.kind == "attachment" || l.kind == "system") && isReplay(r, &l, c) {
		r.At = 0
		return
	}
	switch l.kind {
	case "user":
		decodeUser(r, &l, c)
	case "assistant":
		decodeAssistant(r, &l, c)
	case "attachment":
		decodeAttachment(r, &l, c)
	case "system":
		decodeSystem(r, &l)
	case "queue-operation":
		decodeQueue(r, &l, c)
	case "custom-title":
		d.noteTitle(r, c, customTitle, "customTitle")
	case "ai-title":
		d.noteTitle(r, c, generatedTitle, "aiTitle")
	case "cost-state":
		r.Usage.CostUSD = r.Line.Get("totalCostUSD").Float()
	}
}

func (d *decoder) noteTitle(r *store.Record, c *store.Context, kind int64, key jsonv.Text) {
	if d.titles != nil {
		d.titles.note(c.Transcript.View.Epoch, kind, r.Position, r.Line.Get(key))
	}
}

// block is an element of a message's content.
type block struct {
	kind, text, id, name jsonv.Text
	input, content       jsonv.Value
	source               jsonv.Value
	failed               bool
}

func parseBlock(object jsonv.Value) (b block) {
	if object.IsString() {
		return block{kind: "text", text: object.Text()}
	}
	for key, value := range object.Members() {
		switch key {
		case "type":
			b.kind = value.Text()
		case "text", "thinking", "tool_name":
			b.text = value.Text()
		case "id", "tool_use_id":
			b.id = value.Text()
		case "name":
			b.name = value.Text()
		case "input":
			b.input = value
		case "content":
			b.content = value
		case "source":
			b.source = value
		case "is_error":
			b.failed = value.True()
		}
	}
	return b
}

// blocksOf yields the blocks of content, which may also be a bare text or block.
func blocksOf(content jsonv.Value) iter.Seq[block] {
	return func(yield func(block) bool) {
		if content.IsString() || content.IsObject() {
			yield(parseBlock(content))
			return
		}
		for item := range content.Items() {
			if !yield(parseBlock(item)) {
				return
			}
		}
	}
}

// addTo adds a block's text or picture to an event.
func (b *block) addTo(e *event.Event) {
	if b.source != "" {
		e.Images = append(e.Images, event.Base64Image(cmp.Or(b.source.Get("media_type").Text(), b.kind), b.source.Get("data").Text()))
	} else {
		e.Text = jsonv.Join(e.Text, b.text)
	}
}

func decodeAssistant(r *store.Record, l *line, c *store.Context) {
	var id jsonv.Text
	var content jsonv.Value
	for key, value := range l.message.Members() {
		switch key {
		case "id":
			id = value.Text()
		case "content":
			content = value
		}
		if id != "" && content != "" {
			break
		}
	}
	for b := range blocksOf(content) {
		switch {
		case b.kind == "tool_use" || b.kind == "server_tool_use":
			r.Add(event.Event{Kind: event.Call, ID: b.id, Status: event.Running})
			call := &r.Events[len(r.Events)-1]
			tool.Describe(call, b.name, b.input)
			if b.name == "Task" && l.release.HasPrefix("1.") {
				call.Trajectory.ID = plainName(b.id.Plain()) // an inline agent has no id of its own
			}
		case isBlank(b.text):
		case l.failedToAsk:
			r.Add(event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error", Text: b.text})
		case b.kind == "thinking":
			r.Add(event.Event{Kind: event.Thought, ID: id, Text: b.text})
		default:
			r.Add(event.Event{Kind: event.Answer, ID: id, Text: b.text})
		}
	}
	if c.Want == store.WantUsage && !l.failedToAsk {
		usage := l.message.Get("usage")
		r.Usage = event.Usage{Reply: strings.Clone(string(cmp.Or(id, l.uuid))), Model: l.message.Get("model").Copy(), Tokens: event.Tokens{
			Input: usage.Get("input_tokens").Int(), Output: usage.Get("output_tokens").Int(),
			CacheRead: usage.Get("cache_read_input_tokens").Int(), CacheWrite: usage.Get("cache_creation_input_tokens").Int(),
		}}
	}
}

func isBlank(text jsonv.Text) bool {
	return len(text) < 16 && strings.TrimSpace(text.Plain()) == ""
}

func decodeSystem(r *store.Record, l *line) {
	switch l.subtype {
	case "compact_boundary":
		about := r.Line.Get("compactMetadata")
		detail := about.Get("trigger").Text()
		if detail == "auto" {
			detail = "automatic"
		}
		if tokens := about.Get("preTokens").Int(); tokens > 0 {
			detail += jsonv.Text(", at " + humanize.Comma(tokens) + " tokens")
		}
		r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Title: "Compacted", Detail: detail})
	case "local_command":
		decodeCommand(r, l.content.Text())
	case "api_error":
		message := cmp.Or(r.Line.Get("error", "error", "error", "message"), r.Line.Get("error", "message"), l.content)
		r.Add(event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error", Detail: "the request failed", Text: message.Text()})
	}
}
