package claude

import (
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

const sideFileMarker = "Full output saved to: "

const persistedTag = "persisted-output"

// decodePersisted keeps the preview of an output that went to a side file.
func decodePersisted(e *event.Event) {
	text := tool.Element(e.Text.Plain(), persistedTag)
	e.SideFile = sideFileName(tool.Between(text, sideFileMarker, "\n"))
	if e.SideFile == "" {
		return
	}
	if _, preview, found := strings.Cut(text, "):\n"); found {
		e.Text = jsonv.Escape(preview)
	}
}

// sideFileName returns a side file's path in its project, or "" if it cannot be one. The
// recorded path is stale once a store moves, so only its last three names count.
func sideFileName(recorded string) string {
	names := strings.Split(strings.TrimSpace(recorded), "/")
	if len(names) < 3 {
		return ""
	}
	names = names[len(names)-3:]
	session := names[0]
	folder := names[1]
	file := names[2]
	if !safeopen.IsPlainName(session) || folder != "tool-results" {
		return ""
	}
	extension := path.Ext(file)
	isText := extension == ".txt" || extension == ".json"
	if !isText || !safeopen.IsPlainName(strings.TrimSuffix(file, extension)) {
		return ""
	}
	return path.Join(names...)
}
