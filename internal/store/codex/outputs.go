package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store/tool"
)

// output is a response item that answers a call.
type output struct {
	// preamble is what the client wrote before the tool's own output.
	preamble string
	event    event.Event
}

func decodeOutput(r *decode.Record, l line, c decode.Context) {
	out := parseOutput(l.payload)
	news := newsIn(&out, c)
	if news.hasItem {
		return // the item has the same output, less truncated
	}
	if len(news.started) > 0 {
		out.event.Process = news.started[len(news.started)-1]
	}
	r.Add(out.event)
	if news.ended != "" && !l.paginated { // in a paginated rollout an item says so
		r.Add(endNotice(news.ended, &out.event))
	}
}

func parseOutput(payload jsonv.Value) output {
	out := output{event: event.Event{
		Kind: event.Update, ID: payload.Get("call_id").Text(), Status: event.Completed, Change: event.ReplaceOutput,
	}}
	e := &out.event
	logged := payload.Get("output")
	addContent(e, cmp.Or(logged.Get("content"), logged))
	if e.Text.HasPrefix(`{"output":`) {
		unwrap(e)
	} else {
		out.preamble, e.Text = cutPreamble(e.Text)
		e.Exit = exitIn(out.preamble)
	}
	if out.hasFailed() {
		e.Status = event.Failed
	} else if e.Text.HasPrefix("Success. Updated the following files") {
		e.Text = "" // the diffs say so
	}
	return out
}

func (o *output) hasFailed() bool {
	return o.event.Exit.Code != 0 ||
		strings.HasPrefix(o.preamble, "Script failed") ||
		o.event.Text.HasPrefix("apply_patch verification failed")
}

// unwrap reads an output of release 0.46 or before, which is JSON in a string.
func unwrap(e *event.Event) {
	wrapper, isObject := jsonv.Object(e.Text.Plain())
	if isObject {
		e.Text = wrapper.Get("output").Text()
		e.Exit = event.ExitOf(wrapper.Get("metadata", "exit_code"))
	}
}

var preambleStarts = []string{"Chunk ID:", "Exit code:", "Wall time", "Script "}

func cutPreamble(text jsonv.Text) (preamble string, rest jsonv.Text) {
	const longest, end = 512, `\nOutput:`
	if !slices.ContainsFunc(preambleStarts, text.HasPrefix) {
		return "", text
	}
	size := strings.Index(string(text.Head(longest)), end)
	if size < 0 {
		return "", text
	}
	after := string(text[size+len(end):])
	return text[:size].Plain(), jsonv.Text(strings.TrimPrefix(after, `\n`))
}

func exitIn(preamble string) event.Exit {
	digits := cmp.Or(tool.Between(preamble, "exited with code ", "\n"), tool.Between(preamble, "Exit code: ", "\n"))
	code, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return event.Exit{}
	}
	return event.Exit{Code: code, Known: true}
}
