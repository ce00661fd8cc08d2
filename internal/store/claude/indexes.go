package claude

import (
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/jsonv"
)

// indexOf returns an index that has the lines which pass a test, all under the key "".
func indexOf(test func(text string) bool) *decode.Index {
	return &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
		if test(text) {
			return append(keys, "")
		}
		return keys
	}}
}

var linesByUUID = &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
	if !strings.Contains(text, `"uuid"`) {
		return keys
	}
	object := jsonv.Unchecked(text)
	if uuid := object.Get("uuid").Text(); uuid != "" {
		return append(keys, uuid)
	}
	return keys
}}

var linesByCallID = &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
	if !strings.Contains(text, `"tool_use"`) {
		return keys
	}
	l := parseLogged(text)
	for b := range l.blocks {
		if b.kind == "tool_use" {
			keys = append(keys, b.id)
		}
	}
	return keys
}}

// speakerOf returns the author of a line as logged, if it is a user line that says
// something and is no tool result.
func speakerOf(text string) (by author, spoken bool) {
	if strings.Contains(text, `"tool_use_id"`) || !strings.Contains(text, `"user"`) {
		return byInjection, false
	}
	l := parseLogged(text)
	if l.kind != "user" {
		return byInjection, false
	}
	message := said(l.message.Get("content"))
	return l.author(message.Text), !isEmpty(&message)
}
