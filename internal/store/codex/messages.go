package codex

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// addContent adds to an event the texts and pictures of a string or of an array of parts.
func addContent(e *event.Event, content jsonv.Value) {
	e.AddText(content.Text())
	for part := range content.Items() {
		addPart(e, part)
	}
}

func addPart(e *event.Event, part jsonv.Value) {
	kind := part.Get("type").Text()
	text := part
	if part.IsObject() {
		text = cmp.Or(part.Get("text"), part.Get("resource", "text"))
	}
	switch {
	case text.IsString():
		e.AddText(text.Text())
	case kind == "skill", kind == "mention": // the prompt's text names it
	case kind == "encrypted_content": // only mail has one, and reads it itself
	case kind == "image" && part.Get("data") != "":
		e.Attachments = append(e.Attachments, event.Base64Image(part.Get("mimeType").Text(), part.Get("data").Text()))
	case part.Get("image_url") != "", kind == "local_image":
		url := cmp.Or(part.Get("image_url"), part.Get("path")).Text()
		e.Attachments = append(e.Attachments, event.AttachmentAt(url))
	default:
		e.AddText(tool.Fields(part, ""))
	}
}

// textOf returns content without its pictures.
func textOf(content jsonv.Value) jsonv.Text {
	var e event.Event
	addContent(&e, content)
	return e.Text
}

func addMessage(r *store.Record, kind event.Kind, id jsonv.Text, contents ...jsonv.Value) {
	e := event.Event{Kind: kind, ID: id}
	for _, content := range contents {
		addContent(&e, content)
	}
	if e.Text != "" || e.Attachments != nil {
		r.Add(e)
	}
}

func (d decoder) addAnswer(r *store.Record, id jsonv.Text, content jsonv.Value) {
	if d.Role == "review" {
		content = readableReview(textOf(content)).Value()
	}
	addMessage(r, event.Answer, id, content)
}

// isInjected reports whether the client sent a text in the user's name.
func isInjected(text jsonv.Text) bool {
	startsWithElement := func(name string) bool { return text.HasPrefix("<"+name+">") || text.HasPrefix("<"+name+" ") }
	return text.HasPrefix("# AGENTS.md instructions") || slices.ContainsFunc(injectedElements, startsWithElement)
}

// decodeWrapped reads those messages to the model that may have no event. The rest repeat
// an event, or are injected.
func decodeWrapped(r *store.Record, l store.Line, c store.Context) {
	if l.Body.Get("role").Text() != "user" {
		return
	}
	for part := range l.Body.Get("content").Items() {
		switch text := part.Get("text").Text(); {
		case text.HasPrefix("<subagent_notification>"):
			decodeNotification(r, tool.Element(text.Plain(), "subagent_notification"))
		case text.HasPrefix("<user_shell_command>"):
			decodeUserCommand(r, text.Plain(), c)
		case text.HasPrefix("<hook_prompt") && !isPaginated(r): // else an item has it
			_, inside, _ := strings.Cut(text.Plain(), ">")
			words := html.UnescapeString(strings.TrimSuffix(inside, "</hook_prompt>"))
			r.Add(event.Event{Kind: event.Message, Title: hookSender, Text: jsonv.Escape(words)})
		}
	}
}

var userCommandItems = linesWith("source", "user_shell")

// decodeUserCommand reads the person's own "!" command as the model is told of it.
func decodeUserCommand(r *store.Record, wrapped string, c store.Context) {
	command := strings.Trim(tool.Element(wrapped, "command"), "\n")
	if item := newest(userCommandItems, c).Get("item"); tool.Command(item.Get("command")).Plain() == command {
		return
	}
	_, output, _ := strings.Cut(tool.Element(wrapped, "result"), "\nOutput:\n")
	r.Add(tool.UserRan(jsonv.Escape(command), jsonv.Escape(strings.TrimSuffix(output, "\n"))))
}

// decodeBare reads release 0.20, which wrote response items alone and no events.
func decodeBare(r *store.Record, l store.Line, c store.Context) {
	switch l.Type {
	case "": // the header, or a note of the client's state
	case "reasoning":
		addMessage(r, event.Thought, "", r.Line.Get("summary"))
	case "message":
		decodeBareMessage(r)
	default:
		l.Body = r.Line
		decodeResponse(r, l, c)
	}
}

func decodeBareMessage(r *store.Record) {
	content := r.Line.Get("content")
	switch r.Line.Get("role").Text() {
	case "assistant":
		addMessage(r, event.Answer, "", content)
	case "user":
		e := event.Event{Kind: event.Prompt}
		addContent(&e, content)
		if !isInjected(e.Text) {
			r.Add(e)
		}
	}
}
