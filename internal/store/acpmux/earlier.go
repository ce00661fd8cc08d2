package acpmux

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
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
func indexOf(field jsonv.Text, kinds ...string) *store.Index {
	return store.LinesBy(func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text {
		if line.Get("dir").Str() != "mux" || !slices.Contains(kinds, line.Get("kind").Str()) {
			return keys
		}
		return append(keys, line.Get("msg", field).Text())
	}, kinds...)
}

// earlier returns the message of the newest earlier record that an index has under id, or "".
func earlier(c store.Context, index *store.Index, id jsonv.Text) jsonv.Value {
	if id == "" {
		return ""
	}
	return jsonv.Value(strings.Clone(string(c.Find(index, id).Line.Get("msg"))))
}
