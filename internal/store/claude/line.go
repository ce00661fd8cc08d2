package claude

import (
	"cmp"
	"iter"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

var envelope = &store.Envelope{Type: "type", Time: "timestamp", ID: "uuid"}

// line is the top level of a line.
type line struct {
	kind, subtype, uuid, parent, timestamp, release  jsonv.Text
	message, content, result, attachment, origin     jsonv.Value
	sidechain, injected, compactSummary, failedToAsk bool
	promptSource                                     jsonv.Text
	structured                                       jsonv.Value // an MCP tool's result
	scheduled                                        bool
	session, forkedFrom, requestSession              jsonv.Value
	data                                             jsonv.Value // of a progress line
	costUSD                                          jsonv.Value // of a reply, in early releases
}

func parseLine(object jsonv.Value) line {
	const usualMembers = 24
	return lineOf(object.AppendMembers(make([]jsonv.Member, 0, usualMembers)))
}

func lineOf(members []jsonv.Member) line {
	var l line
	for _, member := range members {
		value := member.Value
		switch member.Key {
		case "type":
			l.kind = value.Text()
			if strings.HasPrefix(string(l.kind), "api-request") {
				return l // nothing in them is needed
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
		case "sessionId":
			l.session = value
		case "forkedFrom":
			l.forkedFrom = value
		case "requestSessionId":
			l.requestSession = value
		case "message":
			l.message = value
		case "costUSD":
			l.costUSD = value
		case "content":
			l.content = value
		case "toolUseResult":
			l.result = value
		case "attachment":
			l.attachment = value
		case "data":
			l.data = value
		case "origin":
			l.origin = value
		case "promptSource":
			l.promptSource = value.Text()
		case "mcpMeta":
			l.structured = value.Get("structuredContent")
		case "scheduledTaskId":
			l.scheduled = value.IsSet()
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
	return l
}

func (l *line) time() event.Time { return event.ParseTime(l.timestamp) }

// isInChain tells the lines of the conversation's tree from the client's bookkeeping.
func (l *line) isInChain() bool {
	switch l.kind {
	case "user", "assistant", "attachment", "system":
		return true
	}
	return false
}

// blocks yields the blocks of the line's message.
func (l *line) blocks(yield func(block) bool) { eachBlock(l.message.Get("content"), yield) }

func isRecord(object jsonv.Value) bool {
	if !object.Get("type").IsString() {
		return false
	}
	return cmp.Or(object.Get("sessionId"), object.Get("uuid"), object.Get("leafUuid"), object.Get("snapshot")) != ""
}

// block is an element of a message's content.
type block struct {
	kind, text, id, name jsonv.Text
	input, content       jsonv.Value
	source, logged       jsonv.Value
	failed               bool
}

func parseBlock(object jsonv.Value) block {
	if object.IsString() {
		return block{kind: "text", text: object.Text()}
	}
	b := block{logged: object}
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
	return func(yield func(block) bool) { eachBlock(content, yield) }
}

func eachBlock(content jsonv.Value, yield func(block) bool) {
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

// isContent reports whether a block is a text, a picture or a document.
func (b *block) isContent() bool { return b.kind == "text" || b.source.IsObject() }

// addTo adds what a block holds to an event. One of an unknown type shows as its fields.
func (b *block) addTo(e *event.Event) {
	text := b.text
	switch {
	case b.source.IsObject():
		e.Attachments = append(e.Attachments, b.attachment())
		text = b.documentText()
	case b.kind == "web_search_result":
		text = describeLink(b.logged)
	case b.kind == "advisor_redacted_result":
		text = "(encrypted)"
	case b.kind != "text" && text == "":
		text = tool.Fields(b.logged, "")
	}
	e.AddText(text)
}

func (b *block) attachment() event.Attachment {
	attachment := event.Attachment{Type: cmp.Or(b.source.Get("media_type").Text(), b.kind)}
	if b.source.Get("type") != `"text"` {
		attachment = event.Base64Image(attachment.Type, b.source.Get("data").Text())
	}
	attachment.IsDocument = b.kind != "image"
	attachment.Name = cmp.Or(b.logged.Get("title").Text(), b.source.Get("url").Text())
	return attachment
}

// documentText returns the words of a document that is logged as text.
func (b *block) documentText() jsonv.Text {
	if b.source.Get("type") == `"text"` {
		return b.source.Get("data").Text()
	}
	return said(b.source.Get("content")).Text
}
