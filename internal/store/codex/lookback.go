package codex

import (
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/needle"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// callLines has each call, and each command's item, under the call's id.
var callLines = &decode.Index{Keys: appendCallID}

var (
	callTypeEnd = needle.New(`_call"`, false)
	commandType = needle.New(`"CommandExecution"`, false)
)

func appendCallID(keys []jsonv.Text, text string) []jsonv.Text {
	if !callTypeEnd.In(text) && !commandType.In(text) {
		return keys
	}
	object, _ := jsonv.Object(text)
	payload := payloadOf(object)
	if isCall(payload) {
		return append(keys, payload.Get("call_id").Text())
	}
	if item := payload.Get("item"); isCommandItem(item) {
		return append(keys, item.Get("id").Text())
	}
	return keys
}

func isCall(payload jsonv.Value) bool {
	return strings.HasSuffix(string(payload.Get("type").Text()), "_call")
}

func isCommandItem(item jsonv.Value) bool { return item.Get("type").Text() == "CommandExecution" }

// earlierCall is what the lines before an output say of its call. It is zero if they say nothing.
type earlierCall struct {
	call
	at event.Time
	// hasItem is set, and nothing else, if the command's item has been logged.
	hasItem bool
}

func callBefore(id jsonv.Text, c decode.Context) earlierCall {
	for earlier := range c.LookBack(decode.Query{Index: callLines, Key: id}) {
		payload := payloadOf(earlier.Line)
		if !isCall(payload) {
			return earlierCall{hasItem: true}
		}
		payload = jsonv.Value(strings.Clone(string(payload))) // the call outlives the look-back
		return earlierCall{call: parseCall(payload.Get("type").Text(), payload), at: timeOf(earlier.Line)}
	}
	return earlierCall{}
}

// runningLines has the lines that speak of a process as running, under its id.
var runningLines = &decode.Index{Keys: appendRunningIDs}

var (
	runningInPreamble = needle.New(runningMarker, false)
	runningInJSON     = needle.New(sessionKey+":", false)
	runningInList     = needle.New(listTag+">running ", false)
)

func appendRunningIDs(keys []jsonv.Text, text string) []jsonv.Text {
	keys = appendIDsAfter(keys, text, &runningInPreamble, len(runningMarker))
	keys = appendIDsAfter(keys, text, &runningInJSON, len(sessionKey+":"))
	if at := runningInList.Index(text); at >= 0 {
		for _, id := range listedAsRunning(text[at:]) {
			keys = append(keys, jsonv.Text(id))
		}
	}
	return keys
}

// appendIDsAfter appends the id that follows each occurrence of a marker.
func appendIDsAfter(keys []jsonv.Text, text string, marker *needle.Needle, markerSize int) []jsonv.Text {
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

// listedAsRunning returns the ids in a list such as "running 11 12 | exited 13".
func listedAsRunning(list string) []string {
	return strings.Fields(tool.Between(list, "running ", "|<"))
}

// ranInBackground looks back, over the lifetime of a command that ended at some time,
// for word that it went on after its call.
func ranInBackground(cmd *command, ended event.Time, c decode.Context) bool {
	const shortestWait, slack = 200, 2000 // milliseconds
	if cmd.lasted < shortestWait || !safeopen.IsPlainName(cmd.process) {
		return false
	}
	started := ended - cmd.lasted - slack
	query := decode.Query{Index: runningLines, Key: jsonv.Text(cmd.process), NotBefore: started}
	for word := range c.LookBack(query) {
		// Word from before the command is of another process that had the same id.
		if at := timeOf(word.Line); at != 0 && at < started {
			return false
		}
		laterCalls := decode.Query{Index: callLines, Key: cmd.event.ID, Since: word.Span.To}
		return c.Count(laterCalls) == 0
	}
	return false
}
