package codex

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store/tool"
)

// addContent adds to an event the texts and pictures of a string or of an array of parts.
func addContent(e *event.Event, content jsonv.Value) {
	e.Text = jsonv.Join(e.Text, content.Text())
	for part := range content.Items() {
		url := cmp.Or(part.Get("image_url"), part.Get("path")).Text()
		if url != "" {
			e.Attachments = append(e.Attachments, imageAt(url))
			continue
		}
		text := cmp.Or(part.Text(), part.Get("text").Text())
		e.Text = jsonv.Join(e.Text, text)
	}
}

// imageAt returns the picture that a data URL holds, or that another URL or a path names.
func imageAt(url jsonv.Text) event.Attachment {
	prefix, data, isInline := strings.Cut(string(url), ";base64,")
	if !isInline {
		return event.Attachment{Name: url}
	}
	mediaType := strings.TrimPrefix(prefix, "data:")
	return event.Base64Image(jsonv.Text(mediaType), jsonv.Text(data))
}

// textOf returns content without its pictures.
func textOf(content jsonv.Value) jsonv.Text {
	var e event.Event
	addContent(&e, content)
	return e.Text
}

func addMessage(r *decode.Record, kind event.Kind, id jsonv.Text, contents ...jsonv.Value) {
	e := event.Event{Kind: kind, ID: id}
	for _, content := range contents {
		addContent(&e, content)
	}
	if e.Text != "" || e.Attachments != nil {
		r.Add(e)
	}
}

func decodeLegacyPrompt(r *decode.Record, payload jsonv.Value) {
	if kind := payload.Get("kind").Text(); kind == "user_instructions" || kind == "environment_context" {
		return
	}
	e := event.Event{Kind: event.Prompt, Text: payload.Get("message").Text()}
	for _, key := range []jsonv.Text{"images", "local_images"} {
		for image := range payload.Get(key).Items() {
			if url := image.Text(); url != "" {
				e.Attachments = append(e.Attachments, imageAt(url))
			}
		}
	}
	r.Add(e)
}

// injected is how the texts start that the client sends in the user's name.
var injected = []string{
	"# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<turn_aborted>",
	"<subagent_notification>", "<user_shell_command>", "<skill>", "<INSTRUCTIONS>", "<goal_context>",
	"<recommended_plugins>", "<codex_internal_context",
}

// decodeBare reads release 0.20, which wrote response items alone and no events.
func decodeBare(r *decode.Record, l line, c decode.Context) {
	switch l.kind {
	case "reasoning":
		addMessage(r, event.Thought, "", r.Line.Get("summary"))
	case "message":
		decodeBareMessage(r)
	default:
		l.payload = r.Line
		decodeResponse(r, l, c)
	}
}

func decodeBareMessage(r *decode.Record) {
	content := r.Line.Get("content")
	switch r.Line.Get("role").Text() {
	case "assistant":
		addMessage(r, event.Answer, "", content)
	case "user":
		e := event.Event{Kind: event.Prompt}
		addContent(&e, content)
		if !slices.ContainsFunc(injected, e.Text.HasPrefix) {
			r.Add(e)
		}
	}
}

// decodeMail reads a message from another agent. To a sub-agent, the first is its task.
func decodeMail(r *decode.Record, payload jsonv.Value) {
	e := event.Event{Kind: event.Prompt}
	content := payload.Get("content")
	addContent(&e, content)
	head, body, hasHead := strings.Cut(e.Text.Plain(), "Payload:\n")
	if hasHead {
		e.Text = jsonv.Escape(body)
	}
	for part := range content.Items() {
		e.Text = jsonv.Join(e.Text, encryptedText(part))
	}
	e.Text = jsonv.Join(e.Text, encryptedText(payload))

	if !strings.Contains(head, "NEW_TASK") {
		e.Kind = event.Notice
		e.Topic = event.Remark
		e.Title = "Agent"
		e.Subject = payload.Get("author").Text()
		e.Verb = "wrote"
		e.Style = event.Quoted
	}
	r.Add(e)
}

func encryptedText(holder jsonv.Value) jsonv.Text {
	return tool.Readable(holder.Get("encrypted_content").Text())
}
