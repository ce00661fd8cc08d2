package acpmux

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/decode"
)

// The records that later ones refer to by an id.
var (
	permissionRequests = indexOf("permissionId", "permission_request")
	secretRequests     = indexOf("secretId", "elevation_request", "secret_request")
	queuedPrompts      = indexOf("promptId", "queued", "queue_updated")
	sentPrompts        = indexOf("promptId", "user_message")
	turnResults        = indexOf("", "turn_result")
)

// indexOf returns an index of the daemon's events of some kinds, by a field of their messages.
// Without a field, all are under the key "".
func indexOf(field jsonv.Text, kinds ...string) *decode.Index {
	return &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
		if !slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(text, kind) }) {
			return keys
		}
		line := jsonv.Unchecked(text)
		if line.Get("dir").Str() != "mux" || !slices.Contains(kinds, line.Get("kind").Str()) {
			return keys
		}
		return append(keys, line.Get("msg", field).Text())
	}}
}

// earlier returns the message of the newest earlier record that an index has under id, or "".
func earlier(c decode.Context, index *decode.Index, id jsonv.Text) jsonv.Value {
	if id == "" {
		return ""
	}
	for found := range c.LookBack(decode.Query{Index: index, Key: id}) {
		return jsonv.Value(strings.Clone(string(found.Line.Get("msg"))))
	}
	return ""
}
