package codex

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// linesOfType returns an index of the lines, payloads and items of some types, all under the key "".
func linesOfType(types ...string) *store.Index { return linesWith("type", types...) }

// linesWith is linesOfType for any field.
func linesWith(field jsonv.Text, values ...string) *store.Index {
	hasValue := func(object jsonv.Value) bool {
		payload := object.Get("payload")
		for _, holder := range [...]jsonv.Value{object, payload, payload.Get("item")} {
			if slices.Contains(values, string(holder.Get(field).Text())) {
				return true
			}
		}
		return false
	}
	var words []string
	for _, value := range values {
		words = append(words, value+`"`)
	}
	index := store.LinesWhere(hasValue, words...)
	return &store.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
		if isLongHeader(text) {
			return keys
		}
		return index.Keys(keys, text)
	}}
}

// isLongHeader tells a rollout's first line, which may hold tens of kilobytes of system prompt. The
// look-back from every first prompt gets to it, and its type is far cheaper to read than its text is to search.
func isLongHeader(text string) bool {
	const long = 4 << 10
	return len(text) > long && jsonv.Unchecked(text).Get("type").Text() == "session_meta"
}

// newestLine returns a copy of the nearest earlier line that an index has, or "".
func newestLine(index *store.Index, c store.Context) jsonv.Value {
	earlier := c.Find(index, "")
	return jsonv.Value(strings.Clone(string(earlier.Line)))
}

// newest returns the payload of newestLine.
func newest(index *store.Index, c store.Context) jsonv.Value {
	return payloadOf(newestLine(index, c))
}

// callLines has each call, and each item that tells its outcome, under the call's id.
var callLines = store.LinesBy(appendCallID)

var outcomeTypes = []string{"CommandExecution", "FileChange", "McpToolCall", "patch_apply_end", "mcp_tool_call_end"}

func appendCallID(keys []jsonv.Text, object jsonv.Value) []jsonv.Text {
	kind := typeOf(object)
	if strings.HasSuffix(string(kind), "_call") || slices.Contains(outcomeTypes, string(kind)) {
		return append(keys, callIDOf(object))
	}
	return keys
}

// typeOf returns the type of a line's item, or else of its payload, or else its own. Each
// is named first, so the long values after it are not crossed.
func typeOf(line jsonv.Value) jsonv.Text {
	kind := line.Get("payload", "type").Text()
	switch kind {
	case "":
		return line.Get("type").Text()
	case "item_completed":
		return line.Get("payload", "item", "type").Text()
	}
	return kind
}

// itemOf returns a line's item, or else its payload, or else the line.
func itemOf(line jsonv.Value) jsonv.Start {
	if item := line.Enter("payload", "item"); item != "" {
		return item
	}
	return cmp.Or(line.Enter("payload"), jsonv.Start(line))
}

func callIDOf(line jsonv.Value) jsonv.Text {
	if line.Get("payload", "type").Text() == "item_completed" {
		return line.Get("payload", "item", "id").Text()
	}
	return parseCallItem(payloadOf(line)).id
}

func isCommandItem(item jsonv.Value) bool { return item.Get("type").Text() == "CommandExecution" }

// earlierCall is what the lines before an output say of its call. It is zero if they say nothing.
type earlierCall struct {
	call
	subject jsonv.Text
	at      event.Time
	// item is set, with hasFailed and nothing else, to the type of an item that tells the call's outcome.
	item      jsonv.Text
	hasFailed bool
}

func callBefore(id jsonv.Text, c store.Context) earlierCall {
	earlier := c.Find(callLines, id)
	if earlier.Line == "" {
		return earlierCall{}
	}
	item := itemOf(earlier.Line)
	kind := item.Get("type").Text()
	if slices.Contains(outcomeTypes, string(kind)) {
		return earlierCall{item: kind, hasFailed: hasFailed(item)}
	}
	payload := jsonv.Value(strings.Clone(string(payloadOf(earlier.Line)))) // a process's command outlives the record
	var start event.Event
	parsed := parseCall(&start, payload.Get("type").Text(), payload)
	return earlierCall{call: parsed, subject: start.Subject, at: envelope.TimeOf(earlier.Line)}
}

// runningLines has the lines that speak of a process as running, under its id.
var runningLines = &store.Index{Keys: appendRunningIDs}

var (
	runningInPreamble = store.WordOf(runningMarker)
	runningInJSON     = store.WordOf(sessionKey + ":")
	runningInList     = store.WordOf(listTag)
)

func appendRunningIDs(keys []jsonv.Text, text string) []jsonv.Text {
	keys = appendIDsAfter(keys, text, &runningInPreamble, len(runningMarker))
	keys = appendIDsAfter(keys, text, &runningInJSON, len(sessionKey+":"))
	if runningInList.In(text) {
		for _, id := range listedAsRunning(payloadOf(jsonv.Unchecked(text))) {
			keys = append(keys, jsonv.Text(id))
		}
	}
	return keys
}

// appendIDsAfter appends the id that follows each occurrence of a marker.
func appendIDsAfter(keys []jsonv.Text, text string, marker *store.Word, markerSize int) []jsonv.Text {
	for {
		at := marker.Index(text)
		if at < 0 {
			return keys
		}
		text = text[at+markerSize:]
		keys = append(keys, leadingID(text))
	}
}

// leadingID returns the id that starts the rest of a JSON string.
func leadingID(text string) jsonv.Text {
	if end := strings.IndexAny(text, `\",} `); end >= 0 {
		text = text[:end]
	}
	return jsonv.Text(text)
}

// listedAsRunning returns the ids in a developer message such as "running 11 12 | exited 13".
func listedAsRunning(message jsonv.Value) []string {
	if message.Get("role").Text() != "developer" {
		return nil
	}
	list := tool.Element(textOf(message.Get("content")).Plain(), listTag)
	return strings.Fields(tool.Between(list, "running ", "|"))
}

// ranInBackground looks back, over the lifetime of a command that ended at some time,
// for word that it went on after its call.
func ranInBackground(cmd *command, ended event.Time, c store.Context) bool {
	const shortestWait, slack = 200, 2000 // milliseconds
	if cmd.lasted < shortestWait || !safeopen.IsPlainName(cmd.process) {
		return false
	}
	started := ended - cmd.lasted - slack
	query := store.Query{Index: runningLines, Key: jsonv.Text(cmd.process), NotBefore: started}
	word, found := c.History().Newest(query)
	if !found {
		return false
	}
	// Word from before the command is of another process that had the same id.
	if at := envelope.TimeOf(word.Line); at != 0 && at < started {
		return false
	}
	laterCalls := store.Query{Index: callLines, Key: cmd.event.ID, Since: word.Span.To}
	return c.History().Count(laterCalls) == 0
}
