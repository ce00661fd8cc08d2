package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/store/tool"
)

// decodeSpeech gives a user.message to its author, who is often not the person.
func (d decoder) decodeSpeech(r *decode.Record, l line, c decode.Context) {
	e := event.Event{Kind: event.Prompt, Text: l.data.Get("content").Text()}
	if sender := d.senderOf(l.data); sender != "" {
		e.Kind = event.Message
		e.Title = sender
	}
	if l.data.Get("delivery").Text() == "steering" {
		e.Arrival = event.MidTurn
	}
	var others []event.Event
	e.Attachments, others = attachmentsIn(l.data.Get("attachments"), c)
	if e.Text != "" || e.Attachments != nil {
		r.Add(e)
	}
	r.Events = append(r.Events, others...)
}

// senderOf returns "" for the person.
func (d decoder) senderOf(message jsonv.Value) jsonv.Text {
	source := message.Get("source").Text()
	sender, isFromAgent := strings.CutPrefix(string(source), "agent-")
	_, isSubagent := d.parents[jsonv.Text(sender)]
	isFromPeer := isSubagent && jsonv.Text(sender) != d.parents[d.agent]
	switch {
	case message.Get("isAutopilotContinuation").True():
		return "autopilot"
	case source == "user":
		return ""
	case d.agent != "" && (source == "" || isFromAgent && !isFromPeer):
		return "parent"
	}
	return source
}

// attachmentsIn returns the files and pictures of a list, and the general form of anything else in it.
func attachmentsIn(list jsonv.Value, c decode.Context) (attachments []event.Attachment, others []event.Event) {
	for item := range list.Items() {
		kind := item.Get("type").Text()
		if kind != "file" && kind != "directory" && kind != "image" && kind != "blob" {
			others = append(others, tool.Unrecognised(kind, item))
			continue
		}
		mediaType := item.Get("mimeType").Text()
		attachment := event.Attachment{Type: mediaType, Bytes: item.Get("byteLength").Int()}
		if data := cmp.Or(item.Get("data").Text(), assetBefore(item.Get("assetId").Text(), c)); data != "" {
			attachment = event.Base64Image(mediaType, data)
		}
		attachment.IsDocument = !mediaType.HasPrefix("image/")
		attachment.Name = tool.First(item, tool.Keys("path", "displayName"))
		attachments = append(attachments, attachment)
	}
	return attachments, others
}

func decodeReply(r *decode.Record, l line, c decode.Context) {
	id := l.data.Get("messageId").Text()
	thought := l.data.Get("reasoningText").Text()
	if thought != "" && !repeatsThought(l, thought, c) {
		addText(r, event.Thought, id, thought)
	}
	addText(r, event.Answer, id, l.data.Get("content").Text())
	isLast := l.data.Get("phase").Text() != "commentary"
	for request := range l.data.Get("toolRequests").Items() {
		requestedCall(request).addTo(r)
		isLast = false
	}
	if isLast {
		r.Add(event.Event{Kind: event.TurnEnd})
	}
}

// repeatsThought is for the releases that count tokens in a reply's own line. They may log the
// thinking of the previous reply with a reply that has none.
func repeatsThought(reply line, thought jsonv.Text, c decode.Context) bool {
	if !reply.data.Get("outputTokens").IsSet() {
		return false
	}
	earlier, found := c.Newest(decode.Query{Index: replies, Key: reply.agent()})
	return found && parseLine(earlier.Line).data.Get("reasoningText").Text() == thought
}

func addText(r *decode.Record, kind event.Kind, id, text jsonv.Text) {
	if text != "" {
		r.Add(event.Event{Kind: kind, ID: id, Text: text})
	}
}

// decodeDecision shows a refusal, and the words typed with any decision. An approved call speaks for itself.
func decodeDecision(r *decode.Record, decision jsonv.Value) {
	kind := decision.Get("kind").Text()
	arrival := event.WithApproval
	if !kind.HasPrefix("approved") {
		arrival = event.WithRefusal
		refusal := notice(event.Permission, "Permission", decision.Get("message").Text())
		refusal.Verb = kind
		r.Add(refusal)
	}
	if feedback := decision.Get("feedback").Text(); feedback != "" {
		r.Add(event.Event{Kind: event.Prompt, Arrival: arrival, Text: feedback})
	}
}

func decodeNotification(r *decode.Record, l line, c decode.Context) {
	if end, isOfShell := notifiedEnd(l); isOfShell {
		r.Add(end.notice(c))
		return
	}
	text := l.data.Get("content").Str()
	text = cmp.Or(strings.TrimSpace(tool.Element(text, "system_notification")), text)
	if l.data.Get("kind", "type").Text().HasPrefix("agent_") {
		r.Add(notice(event.AgentNews, "Agent", jsonv.Escape(text)))
	} else {
		r.Add(event.Event{Kind: event.Message, Title: "Copilot", Text: jsonv.Escape(text)})
	}
}
