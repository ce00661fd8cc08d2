package claude

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/log/decode"
)

// The words that spare an index the parsing of most lines.
var (
	uuidKey       = needle.New(`"uuid"`, false)
	callType      = needle.New(`"tool_use"`, false)
	callIDKey     = needle.New(`"tool_use_id"`, false)
	userType      = needle.New(`"user"`, false)
	assistantType = needle.New(`"assistant"`, false)
	queueTypes    = needle.New(`"queue`, false)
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
	if !uuidKey.In(text) {
		return keys
	}
	object := jsonv.Unchecked(text)
	if uuid := object.Get("uuid").Text(); uuid != "" {
		return append(keys, uuid)
	}
	return keys
}}

var linesByCallID = &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
	if !callType.In(text) {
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
	if !userType.In(text) || callIDKey.In(text) {
		return byInjection, false
	}
	l := parseLogged(text)
	if l.kind != "user" {
		return byInjection, false
	}
	message := said(l.message.Get("content"))
	return l.author(message.Text), !isEmpty(&message)
}
