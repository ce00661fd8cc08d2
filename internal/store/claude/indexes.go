package claude

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// Most lines lack these words, and so need not be parsed.
var (
	callIDKey  = store.WordOf(`"tool_use_id"`)
	userType   = store.WordOf(`"user"`)
	queueTypes = store.WordOf(`"queue`)
)

var linesByUUID = envelope.IndexByID()

var linesByCallID = store.LinesBy(func(keys []jsonv.Text, object jsonv.Value) []jsonv.Text {
	l := parseLine(object)
	l = l.unwrapped()
	for b := range l.blocks {
		if b.kind == "tool_use" {
			keys = append(keys, b.id)
		}
	}
	return keys
}, `"tool_use"`)

// speakerOf returns the author of a line, if it is a user line that says
// something and is no tool result.
func speakerOf(object jsonv.Value) (by author, spoken bool) {
	if !userType.In(string(object)) || callIDKey.In(string(object)) {
		return byInjection, false
	}
	l := parseLine(object)
	if l.kind != "user" {
		return byInjection, false
	}
	message := said(l.message.Get("content"))
	return l.author(message.Text), !isEmpty(&message)
}
