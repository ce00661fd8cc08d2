package acpmux

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decodeUpdate reads an ACP session/update.
func (d *decoder) decodeUpdate(r *store.Record, n notification) {
	update := n.update
	switch r.Native.Kind {
	case "agent_message_chunk":
		decodeChunk(r, event.Answer, update)
	case "agent_thought_chunk":
		decodeChunk(r, event.Thought, update)
	case "tool_call":
		d.decodeCall(r, event.Call, update)
	case "tool_call_update":
		d.decodeCall(r, event.Update, update)
	case "plan":
		r.Add(event.Event{Kind: event.Plan, Steps: tool.Steps(update.Get("entries"))})
	case "compaction":
		switch update.Get("state").Text() {
		case "completed":
			r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Title: "Compacted"})
		case "failed":
			r.Add(event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error", Detail: "a compaction failed"})
		}
	case "background_task_update":
		r.Add(processNotice(parseTaskReport(n, r.At)))
	case "session_info_update":
		decodeAgentError(r, update.Get("_meta", "codex", "error"))
	case "subagent_spawned", "subagent_progress", "subagent_state_update": // their changes say it all
	default:
		if !omitted.HasType(r.Native.Kind) {
			r.Add(tool.Unrecognised(r.Native.Kind, update))
		}
	}
}

func decodeAgentError(r *store.Record, failure jsonv.Value) {
	if !failure.IsSet() {
		return
	}
	e := event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error"}
	e.Text = jsonv.Join(errorText(failure), failure.Get("additionalDetails").Text())
	if failure.Get("willRetry").True() {
		e.Detail = "the agent tries again"
	}
	r.Add(e)
}

func decodeChunk(r *store.Record, kind event.Kind, update jsonv.Value) {
	e := event.Event{Kind: kind, Streamed: true}
	for key, value := range update.Members() {
		switch key {
		case "content":
			addContent(r, &e, value)
		case "messageId":
			e.ID = value.Text()
		}
	}
	if e.Text != "" || e.Attachments != nil {
		r.Add(e)
	}
}

// addContent adds a content block, bare or wrapped, to e. One of an unknown type is an event of its own.
func addContent(r *store.Record, e *event.Event, block jsonv.Value) {
	kind, text, inner := readBlock(block)
	if inner.IsObject() {
		block = inner
		kind, text, _ = readBlock(block)
	}
	switch kind {
	case "text":
		e.AddText(text)
	case "image":
		e.AddText(block.Get("uri").Text())
		e.Attachments = append(e.Attachments, event.Base64Image(block.Get("mimeType").Text(), block.Get("data").Text()))
	case "diff":
		e.Diffs = append(e.Diffs, parseDiff(block))
	case "resource_link":
		e.AddText(block.Get("uri").Text())
	case "resource":
		e.AddText(block.Get("resource", "uri").Text(), block.Get("resource", "text").Text())
	default:
		if kind == "" && text != "" {
			e.AddText(text)
		} else if block.IsObject() && !omitted.HasType(kind) {
			r.Add(tool.Unrecognised(cmp.Or(kind, "content"), block))
		}
	}
}

func readBlock(block jsonv.Value) (kind, text jsonv.Text, inner jsonv.Value) {
	for key, value := range block.Members() {
		switch key {
		case "type":
			kind = value.Text()
		case "text":
			text = value.Text()
		case "content":
			inner = value
		}
	}
	return kind, text, inner
}

func parseDiff(block jsonv.Value) event.Diff {
	var diff event.Diff
	var change jsonv.Text
	for key, value := range block.Members() {
		switch key {
		case "path":
			diff.Path = value.Text()
		case "oldText":
			diff.Old = value.Text()
		case "newText":
			diff.New = value.Text()
		case "_meta":
			change = value.Get("kind").Text()
		}
	}
	diff.Deleted = change == "delete"
	diff.Created = diff.Old == "" && !diff.Deleted && change != "update" && change != "modify"
	diff.WholeFile = diff.Created || diff.Deleted || change == "modify" // Gemini CLI's word
	return diff
}
