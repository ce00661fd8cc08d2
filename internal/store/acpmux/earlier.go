package acpmux

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// The records that later ones refer to by an id.
var (
	permissionRecords = indexOf("permissionId", "permission_request", "permission_auto")
	secretRequests    = indexOf("secretId", "elevation_request", "secret_request")
)

// indexOf returns an index of the daemon's events of some kinds, by a field of their messages.
// Without a field, all are under the key "".
func indexOf(field jsonv.Text, kinds ...string) *store.Index {
	return indexBy(func(msg jsonv.Value) jsonv.Text { return msg.Get(field).Text() }, kinds...)
}

func indexBy(keyOf func(msg jsonv.Value) jsonv.Text, kinds ...string) *store.Index {
	return store.LinesBy(func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text {
		if line.Get("dir").Str() != "mux" || !slices.Contains(kinds, line.Get("kind").Str()) {
			return keys
		}
		return append(keys, keyOf(line.Get("msg")))
	}, kinds...)
}

// earlier returns the newest earlier line that an index has under id, or "".
func earlier(c store.Context, index *store.Index, id jsonv.Text) jsonv.Value {
	if id == "" {
		return ""
	}
	return jsonv.Value(strings.Clone(string(c.Find(index, id).Line)))
}
