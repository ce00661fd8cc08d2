package copilot

import (
	"cmp"
	"fmt"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/store"
)

// line is a line's envelope.
type line struct {
	kind, id, timestamp, agentID jsonv.Text
	data                         jsonv.Value
}

func parseLine(object jsonv.Value) line {
	const usualMembers = 8
	return lineOf(object.AppendMembers(make([]jsonv.Member, 0, usualMembers)))
}

func lineOf(members []jsonv.Member) line {
	var l line
	for _, member := range members {
		value := member.Value
		switch member.Key {
		case "type":
			l.kind = value.Text()
		case "id":
			l.id = value.Text()
		case "timestamp":
			l.timestamp = value.Text()
		case "agentId":
			l.agentID = value.Text()
		case "data":
			l.data = value
		}
	}
	return l
}

func (l line) time() event.Time { return event.ParseTime(l.timestamp) }

func isRecord(object jsonv.Value) bool {
	l := parseLine(object)
	return l.kind != "" && l.timestamp != "" && l.data != ""
}

// decoder reads one speaker's lines of a log: the main agent's, or a subagent's.
type decoder struct {
	agent jsonv.Text // as logged; "" for the main one
	// parents has the parent of each subagent of the log. Only a subagent's decoder has it.
	parents map[jsonv.Text]jsonv.Text
}

func (d decoder) format() decode.Format {
	return decode.Format{
		Decode:   d.decode,
		IsRecord: isRecord,
		Omitted:  omitted,
		Time:     func(object jsonv.Value) event.Time { return parseLine(object).time() },
		Edits:    decode.Edits{Hints: editHints, Complete: completeEdits},
		Usage:    &decode.Extractor[event.Usage]{Hints: usageHints, Extract: d.extractUsage},
		Setting:  func() string { return fmt.Sprint(d.agent, d.parents) },
	}
}

func sessionFormat() decode.Format {
	format := decoder{}.format()
	format.Processes = processChanges
	return format
}

func (d decoder) decode(r *decode.Record, c decode.Context) {
	l := lineOf(r.Members())
	r.At = l.time()
	if l.kind == "subagent.started" && l.data.Get("parentId").Text() == d.agent {
		child := event.AgentTrajectory(store.PathName(l.agent().Plain()))
		r.Add(event.Event{Kind: event.Update, ID: l.callID(), Trajectory: child})
	}
	if l.agent() != d.agent {
		return
	}
	switch l.kind {
	case "user.message":
		d.decodeSpeech(r, l, c)
	case "assistant.message":
		decodeReply(r, l, c)
	case "assistant.reasoning":
		addText(r, event.Thought, l.data.Get("reasoningId").Text(), l.data.Get("content").Text())
	case "session.task_complete":
		addText(r, event.Answer, l.id, l.data.Get("summary").Text())
	case "tool.execution_start":
		decodeExecution(r, l, c)
	case "tool.execution_complete":
		decodeResult(r, l, c)
	case "tool.user_requested":
		command := l.data.Get("arguments", "command").Text()
		r.Add(event.Event{Kind: event.Notice, Topic: event.UserCommand, Title: "User ran", Subject: command})
	case "permission.completed":
		decodeDecision(r, l.data.Get("result"))
	case "system.notification":
		decodeNotification(r, l, c)
	case "subagent.completed":
		if l.data.Get("cancelled").True() {
			r.Add(notice(event.Interrupt, "Interrupted", ""))
		} else {
			r.Add(event.Event{Kind: event.TurnEnd})
		}
	default:
		decodeNotice(r, l)
	}
}

func notice(topic event.Topic, title, text jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: topic, Title: title, Text: text, Style: event.Quoted}
}

func decodeNotice(r *decode.Record, l line) {
	switch l.kind {
	case "abort":
		r.Add(notice(event.Interrupt, "Interrupted", ""))
	case "session.error", "subagent.failed":
		r.Add(errorNotice("Error", l.data))
	case "session.warning":
		r.Add(notice(event.Remark, "Warning", l.data.Get("message").Text()))
	case "session.info":
		r.Add(infoNotice(l.data))
	case "session.compaction_complete":
		if l.data.Get("success") == "false" {
			r.Add(errorNotice("Compaction failed", l.data))
		} else {
			r.Add(notice(event.Compaction, "Compacted", withoutSummaryTags(l.data.Get("summaryContent").Text())))
		}
	case "session.model_change":
		before := l.data.Get("previousModel").Text()
		after := l.data.Get("newModel").Text()
		if before != "" && before != after {
			r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Model changed to", Subject: after})
		}
	default:
		omitted.Skip(r, l.kind)
	}
}

func errorNotice(title jsonv.Text, data jsonv.Value) event.Event {
	text := cmp.Or(data.Get("message"), data.Get("error", "message"), data.Get("error")).Text()
	return event.Event{Kind: event.Notice, Topic: event.Error, Title: title, Text: text}
}

func infoNotice(data jsonv.Value) event.Event {
	message := data.Get("message").Text()
	switch data.Get("infoType").Text() {
	case "rewind":
		e := notice(event.Rewind, "Rewound", message)
		e.Detail = "the client has deleted the abandoned turns"
		return e
	case "fork":
		return notice(event.Remark, "Forked", message)
	}
	return notice(event.Remark, "Note", message)
}

// withoutSummaryTags drops the lines of a summary that only open or close one of its parts.
func withoutSummaryTags(summary jsonv.Text) jsonv.Text {
	var kept strings.Builder
	for text := range strings.Lines(summary.Plain()) {
		tag := strings.TrimSpace(text)
		switch name := strings.Trim(tag, "</>"); {
		case strings.HasPrefix(tag, "<checkpoint_title>"):
			kept.WriteString(strings.NewReplacer("<checkpoint_title>", "", "</checkpoint_title>", "").Replace(text))
		case name != tag && decode.Matches(summaryParts, name):
			kept.WriteString("\n")
		default:
			kept.WriteString(text)
		}
	}
	return jsonv.Escape(strings.Trim(kept.String(), "\n"))
}

var summaryParts = []string{"overview", "history", "work_done", "technical_details", "important_files", "next_steps"}
