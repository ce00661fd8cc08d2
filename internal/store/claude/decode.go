package claude

import (
	"cmp"
	"strings"

	"github.com/dustin/go-humanize"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store/tool"
)

// owner is whose transcript is read: a session's, an agent's, or in release 1.0, which
// wrote both to one log, an inline agent's.
type owner struct {
	isAgent bool
	only    map[event.Position]bool // the lines of an inline agent
}

func (p *project) format(o owner) decode.Format {
	format := decode.Format{
		Decode:    o.decode,
		IsRecord:  isRecord,
		Time:      timeOf,
		SideFile:  p.readSideFile,
		Joined:    sideFileHints,
		Processes: &decode.Extractor[event.ProcessChange]{Hints: processHints, Extract: o.extractProcesses},
		Usage:     &decode.Extractor[event.Usage]{Hints: usageHints, Extract: o.extractUsage},
	}
	if !o.isAgent {
		format.Titles = titles
	}
	return format
}

// read parses a record's line and sets its time. Another owner's line reads as empty.
func (o owner) read(r *decode.Record) line {
	if o.only != nil && !o.only[r.Position] {
		return line{}
	}
	l := parseLine(r.Line)
	r.At = l.time()
	if l.sidechain && !o.isAgent {
		return line{} // an inline agent's, though its time counts as the session's activity
	}
	return l
}

func (o owner) decode(r *decode.Record, c decode.Context) {
	l := o.read(r)
	if isReplay(r, &l, c) {
		r.At = 0
		return
	}
	decodeAlone(r, &l)
	switch l.kind {
	case "user":
		markRewind(r, &l, c)
	case "attachment":
		dropShownByRemoval(r, c)
	case "queue-operation":
		addRemovedPrompt(r, &l, c)
	}
}

// decodeAlone adds the events that a line has without regard to earlier ones.
func decodeAlone(r *decode.Record, l *line) {
	switch l.kind {
	case "user":
		decodeUser(r, l)
	case "assistant":
		decodeAssistant(r, l)
	case "attachment":
		decodeAttachment(r, l)
	case "system":
		decodeSystem(r, l)
	case "queue-operation":
		decodeEnqueued(r, l)
	}
}

func decodeAssistant(r *decode.Record, l *line) {
	id, content := parseReply(l.message)
	for b := range blocksOf(content) {
		if b.kind == "tool_use" || b.kind == "server_tool_use" {
			decodeCall(r, l, &b)
			continue
		}
		if isBlank(b.text) {
			continue
		}
		switch {
		case l.failedToAsk:
			r.Add(event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error", Text: b.text})
		case b.kind == "thinking":
			r.Add(event.Event{Kind: event.Thought, ID: id, Text: b.text})
		default:
			r.Add(event.Event{Kind: event.Answer, ID: id, Text: b.text})
		}
	}
}

func parseReply(message jsonv.Value) (id jsonv.Text, content jsonv.Value) {
	for key, value := range message.Members() {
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
	return id, content
}

func decodeCall(r *decode.Record, l *line, b *block) {
	r.Add(event.Event{Kind: event.Call, ID: b.id, Status: event.Running})
	call := &r.Events[len(r.Events)-1]
	tool.Claude.Describe(call, b.name, b.input)
	if b.name == "Task" && l.release.HasPrefix("1.") {
		call.Trajectory.ID = plainName(b.id.Plain()) // an inline agent has no id of its own
	}
}

func isBlank(text jsonv.Text) bool {
	return len(text) < 16 && strings.TrimSpace(text.Plain()) == ""
}

func decodeSystem(r *decode.Record, l *line) {
	switch l.subtype {
	case "compact_boundary":
		detail := describeCompaction(r.Line.Get("compactMetadata"))
		r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Title: "Compacted", Detail: detail})
	case "local_command":
		decodeCommand(r, l.content.Text())
	case "api_error":
		failure := r.Line.Get("error")
		message := cmp.Or(failure.Get("error", "error", "message"), failure.Get("message"), l.content)
		r.Add(event.Event{
			Kind: event.Notice, Topic: event.Error, Title: "Error", Detail: "the request failed", Text: message.Text(),
		})
	}
}

func describeCompaction(metadata jsonv.Value) jsonv.Text {
	detail := metadata.Get("trigger").Text()
	if detail == "auto" {
		detail = "automatic"
	}
	if tokens := metadata.Get("preTokens").Int(); tokens > 0 {
		detail += jsonv.Text(", at " + humanize.Comma(tokens) + " tokens")
	}
	return detail
}
