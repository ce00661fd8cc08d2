package copilot

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/log/decode"
)

// indexOf returns an index of the lines of one type.
func indexOf(kind jsonv.Text, keysOf func(keys []jsonv.Text, l line) []jsonv.Text) *decode.Index {
	hint := needle.New(string(kind), false)
	return &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
		if !hint.In(text) {
			return keys
		}
		object := jsonv.Unchecked(text)
		if l := parseLine(object); l.kind == kind {
			return keysOf(keys, l)
		}
		return keys
	}}
}

func underNoKey(keys []jsonv.Text, _ line) []jsonv.Text { return append(keys, "") }

var (
	headers   = indexOf("session.start", underNoKey)
	shutdowns = indexOf("session.shutdown", underNoKey)
	resumes   = indexOf("session.resume", underNoKey)

	// replies are under their agents.
	replies = indexOf("assistant.message", func(keys []jsonv.Text, l line) []jsonv.Text {
		return append(keys, l.agent())
	})
	// requests are the same lines under the ids of their calls.
	requests = indexOf("assistant.message", func(keys []jsonv.Text, l line) []jsonv.Text {
		for request := range l.data.Get("toolRequests").Items() {
			keys = append(keys, request.Get("toolCallId").Text())
		}
		return keys
	})
	executions = indexOf("tool.execution_start", func(keys []jsonv.Text, l line) []jsonv.Text {
		return append(keys, l.callID())
	})
	// shellStarts are the results that leave a command running, under its shell.
	shellStarts = indexOf("tool.execution_complete", func(keys []jsonv.Text, l line) []jsonv.Text {
		if status := parseStatus(l.data.Get("result", "content").Text()); status.origin != "" {
			return append(keys, status.shell)
		}
		return keys
	})
	assets = indexOf("session.binary_asset", func(keys []jsonv.Text, l line) []jsonv.Text {
		return append(keys, l.data.Get("assetId").Text())
	})
)

// callBefore returns the call that a result answers, which the result does not name. It is
// empty if that is not found.
func callBefore(result line, c decode.Context) call {
	earlier, _ := c.Newest(decode.Query{Index: executions, Key: result.callID()})
	return executedCall(parseLine(c.Whole(earlier)))
}

// assetBefore returns the base64 of a picture, which is logged once on a line of its own.
func assetBefore(id jsonv.Text, c decode.Context) jsonv.Text {
	if id == "" {
		return ""
	}
	earlier, _ := c.Newest(decode.Query{Index: assets, Key: id})
	return c.Whole(earlier).Get("data", "data").Text()
}

var headerFact = &decode.Fact{Of: func(first decode.Stretch, c decode.Context) any {
	for found := range c.In(first, headers, "") {
		return parseHeader(parseLine(found.Line))
	}
	return header{}
}}

// headerOf returns what the log's first line says, from any depth.
func headerOf(c decode.Context) header {
	h, _ := c.Know(decode.Stretch{}, headerFact).(header)
	return h
}
