package copilot

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

var (
	// replies are under their agents.
	replies = envelope.Index("assistant.message", func(keys []jsonv.Text, l store.Line) []jsonv.Text {
		return append(keys, agentOf(l))
	})
	// requests are the same lines under the ids of their calls.
	requests = envelope.Index("assistant.message", func(keys []jsonv.Text, l store.Line) []jsonv.Text {
		for request := range l.Body.Get("toolRequests").Items() {
			keys = append(keys, request.Get("toolCallId").Text())
		}
		return keys
	})
	executions = envelope.Index("tool.execution_start", func(keys []jsonv.Text, l store.Line) []jsonv.Text {
		return append(keys, callIDOf(l))
	})
	// shellStarts are the results that leave a command running, under its shell.
	shellStarts = envelope.Index("tool.execution_complete", func(keys []jsonv.Text, l store.Line) []jsonv.Text {
		if status := parseStatus(l.Body.Get("result", "content").Text()); status.origin != "" {
			return append(keys, status.shell)
		}
		return keys
	})
	assets = envelope.Index("session.binary_asset", func(keys []jsonv.Text, l store.Line) []jsonv.Text {
		return append(keys, l.Body.Get("assetId").Text())
	})
)

// callBefore returns the call that a result answers, which the result does not name. It is
// empty if that is not found.
func callBefore(result store.Line, c store.Context) call {
	earlier := c.Find(executions, callIDOf(result))
	return executedCall(envelope.Parse(c.Whole(earlier)))
}

// assetBefore returns the base64 of a picture, which is logged once on a line of its own.
func assetBefore(id jsonv.Text, c store.Context) jsonv.Text {
	if id == "" {
		return ""
	}
	earlier := c.Find(assets, id)
	return c.Whole(earlier).Get("data", "data").Text()
}

var headerFact = &store.Fact{Of: func(first store.Stretch, h store.History) any {
	for found := range h.In(first, envelope.OfType("session.start"), "") {
		return parseHeader(envelope.Parse(found.Line))
	}
	return header{}
}}

// headerOf returns what the log's first line says, from any depth.
func headerOf(c store.Context) header {
	h, _ := c.History().Know(store.Stretch{}, headerFact).(header)
	return h
}
