package codex

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// A prompt names an attached picture by its path, often that of a temporary file. The bytes are
// in the message to the model, which is logged just before.

var messageLines = linesOfType("message", "UserMessage", "user_message")

// fillPictures gives a prompt's named pictures their content. It pairs them by order, so it does
// nothing unless the message has as many as the prompt.
func fillPictures(attachments []event.Attachment, c store.Context) {
	if len(attachments) == 0 {
		return
	}
	sent := picturesSent(c)
	if len(sent) != len(attachments) {
		return
	}
	for i := range attachments {
		if attachments[i].Base64 == "" {
			attachments[i].Base64 = sent[i].Base64
			attachments[i].Bytes = sent[i].Bytes
		}
	}
}

// picturesSent returns those of the nearest earlier message, if that is the user's to the model.
func picturesSent(c store.Context) []event.Attachment {
	message := newest(messageLines, c)
	if message.Get("role").Text() != "user" {
		return nil
	}
	var pictures []event.Attachment
	for part := range message.Get("content").Items() {
		if url := part.Get("image_url").Text(); url != "" {
			pictures = append(pictures, event.AttachmentAt(url))
		}
	}
	return pictures
}

// addGeneratedPicture makes the picture that a call of the vendor's returned its output.
func addGeneratedPicture(call *event.Event, result jsonv.Text) {
	if result != "" {
		call.Change = event.ReplaceOutput
		call.Attachments = []event.Attachment{event.Base64Image("", result)}
	}
}
