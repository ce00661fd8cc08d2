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
	keysOf := func(keys []jsonv.Text, _ string, msg jsonv.Value) []jsonv.Text { return append(keys, keyOf(msg)) }
	return indexByEach(keysOf, kinds...)
}

// indexByEach is indexBy for events that have several keys, which keysOf appends.
func indexByEach(keysOf func(keys []jsonv.Text, kind string, msg jsonv.Value) []jsonv.Text, kinds ...string) *store.Index {
	return store.LinesBy(func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text {
		if line.Get("dir").Str() != "mux" {
			return keys
		}
		kind := line.Get("kind").Str()
		if !slices.Contains(kinds, kind) {
			return keys
		}
		return keysOf(keys, kind, line.Get("msg"))
	})
}

// earlier returns the newest earlier line that an index has under id, or "".
func earlier(c store.Context, index *store.Index, id jsonv.Text) jsonv.Value {
	if id == "" {
		return ""
	}
	return jsonv.Value(strings.Clone(string(c.Find(index, id).Line)))
}
