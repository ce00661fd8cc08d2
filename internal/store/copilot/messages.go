package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// speech gives a user.message to its author, who is often not the person.
func (d decoder) speech(r *store.Record, l store.Line, c store.Context) {
	if skill := skillIn(l.Body); skill != "" {
		r.Add(tool.Remark("Loaded skill", skill))
		return
	}
	e := event.Event{Kind: event.Prompt, Text: l.Body.Get("content").Text()}
	if sender := d.senderOf(l.Body); sender != "" {
		e.Kind = event.Message
		e.Title = sender
	}
	if l.Body.Get("delivery").Text() == "steering" {
		e.Arrival = event.MidTurn
	}
	var others []event.Event
	e.Attachments, others = attachmentsIn(l.Body.Get("attachments"), c)
	if e.Text != "" || e.Attachments != nil {
		r.Add(e)
	}
	r.Events = append(r.Events, others...)
}

// skillIn returns the name of the skill whose text a message gives to the model, or "".
func skillIn(message jsonv.Value) jsonv.Text {
	if name, isSkill := strings.CutPrefix(string(message.Get("source").Text()), "skill-"); isSkill {
		return jsonv.Text(name)
	}
	return ""
}

// senderOf returns "" for the person.
func (d decoder) senderOf(message jsonv.Value) jsonv.Text {
	source := message.Get("source").Text()
	sender, isFromAgent := strings.CutPrefix(string(source), "agent-")
	_, isSubagent := d.family.parents[jsonv.Text(sender)]
	isFromPeer := isSubagent && jsonv.Text(sender) != d.family.parents[d.agent]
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
func attachmentsIn(list jsonv.Value, c store.Context) (attachments []event.Attachment, others []event.Event) {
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

func (decoder) reply(r *store.Record, l store.Line, c store.Context) {
	id := l.Body.Get("messageId").Text()
	thought := l.Body.Get("reasoningText").Text()
	if thought != "" && !repeatsThought(l, thought, c) {
		addText(r, event.Thought, id, thought)
	}
	addText(r, event.Answer, id, l.Body.Get("content").Text())
	isLast := l.Body.Get("phase").Text() != "commentary"
	for request := range l.Body.Get("toolRequests").Items() {
		requestedCall(request).addTo(r)
		isLast = false
	}
	if isLast {
		r.Add(event.Event{Kind: event.TurnEnd})
	}
}

// repeatsThought is for the releases that count tokens in a reply's own line. They may log the
// thinking of the previous reply with a reply that has none.
func repeatsThought(reply store.Line, thought jsonv.Text, c store.Context) bool {
	if !reply.Body.Get("outputTokens").IsSet() {
		return false
	}
	earlier := c.Find(replies, agentOf(reply))
	return envelope.Parse(earlier.Line).Body.Get("reasoningText").Text() == thought
}

func (decoder) reasoning(r *store.Record, l store.Line, _ store.Context) {
	addText(r, event.Thought, l.Body.Get("reasoningId").Text(), l.Body.Get("content").Text())
}

func (decoder) taskSummary(r *store.Record, l store.Line, _ store.Context) {
	addText(r, event.Answer, l.ID, l.Body.Get("summary").Text())
}

func addText(r *store.Record, kind event.Kind, id, text jsonv.Text) {
	if text != "" {
		r.Add(event.Event{Kind: kind, ID: id, Text: text})
	}
}

// decision shows a refusal, and the words typed with any decision. An approved call speaks for itself.
func (decoder) decision(r *store.Record, l store.Line, _ store.Context) {
	decision := l.Body.Get("result")
	kind := decision.Get("kind").Text()
	arrival := event.WithApproval
	if !kind.HasPrefix("approved") {
		arrival = event.WithRefusal
		refusal := tool.Notice(event.Permission, "Permission", decision.Get("message").Text())
		refusal.Verb = kind
		r.Add(refusal)
	}
	if feedback := decision.Get("feedback").Text(); feedback != "" {
		r.Add(event.Event{Kind: event.Prompt, Arrival: arrival, Text: feedback})
	}
}

func (decoder) notification(r *store.Record, l store.Line, c store.Context) {
	if end, isOfShell := notifiedEnd(l); isOfShell {
		r.Add(end.notice(c))
		return
	}
	text := l.Body.Get("content").Str()
	text = cmp.Or(strings.TrimSpace(tool.Element(text, "system_notification")), text)
	if l.Body.Get("kind", "type").Text().HasPrefix("agent_") {
		r.Add(tool.Notice(event.AgentNews, "Agent", jsonv.Escape(text)))
	} else {
		r.Add(event.Event{Kind: event.Message, Title: "Copilot", Text: jsonv.Escape(text)})
	}
}
