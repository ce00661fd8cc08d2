package codex

import (
	"cmp"
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decodeMail reads a message from another agent. To a sub-agent, the first is its task.
func decodeMail(r *store.Record, payload jsonv.Value) {
	e := event.Event{Kind: event.Message, Title: senderOf(payload), Text: textOf(payload.Get("content"))}
	if e.Text.HasPrefix("Message Type: ") {
		if _, body, hasHead := strings.Cut(e.Text.Plain(), "\nPayload:\n"); hasHead {
			e.Text = jsonv.Escape(body)
		}
	}
	for part := range payload.Get("content").Items() {
		e.AddText(encryptedText(part))
	}
	e.AddText(encryptedText(payload))
	r.Add(e)
}

// senderOf names a mail's author as the list of agents does.
func senderOf(mail jsonv.Value) jsonv.Text {
	author := mail.Get("author").Str()
	if author == path.Dir(mail.Get("recipient").Str()) {
		return parentSender
	}
	return jsonv.Escape(cmp.Or(agentName(author), "agent"))
}

// agentName shortens a place in the tree of agents, such as /root/tests.
func agentName(agentPath string) string { return strings.TrimPrefix(agentPath, "/root/") }

func encryptedText(holder jsonv.Value) jsonv.Text {
	return tool.Readable(holder.Get("encrypted_content").Text())
}

// decodeNotification reads how a sub-agent of the first generation reports its end.
func decodeNotification(r *store.Record, notification string) {
	e := event.Event{Kind: event.Message, Title: "agent", Text: jsonv.Escape(notification)}
	if news, isObject := jsonv.Object(strings.TrimSpace(notification)); isObject {
		agent := cmp.Or(news.Get("agent_path"), news.Get("agent_id")).Str()
		e.Title = agentTitle(agent)
		e.Text = statusText(news.Get("status"))
	}
	r.Add(e)
}

func agentTitle(agent string) jsonv.Text {
	if isUUID(agent) {
		return jsonv.Escape("agent " + store.ShortID(agent))
	}
	return jsonv.Escape(cmp.Or(agentName(agent), "agent"))
}

// statusText returns an agent's last answer, or else its state.
func statusText(status jsonv.Value) jsonv.Text {
	return cmp.Or(status.Get("completed").Text(), status.Text(), tool.Fields(status, ""))
}

// waitText returns the result of waiting for agents.
func waitText(result jsonv.Value) jsonv.Text {
	text := result.Get("message").Text()
	for agent, status := range result.Get("status").Members() {
		text = jsonv.Join(text, agentTitle(agent.Plain())+":", statusText(status))
	}
	if text == "" {
		return tool.Fields(result, "")
	}
	return text
}
