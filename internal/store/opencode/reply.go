package opencode

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// replyWriter makes the lines of one reply's parts.
type replyWriter struct {
	message
	isUnderWay bool
	isUsers    bool
	isHeldBack bool
	now        event.Time
	// reached is when the last part became final. It keeps the parts in their order.
	reached   event.Time
	lines     []line
	callsByID map[jsonv.Text]int
}

func (r *replyWriter) add(kind jsonv.Text, at, final event.Time, data jsonv.Value) {
	r.lines = append(r.lines, line{kind, at, final, func(b *jsonv.Builder) {
		b.String("messageID", r.id)
		addFlag(b, "summary", r.fields.get("summary").True())
		addFlag(b, "byUser", r.isUsers)
		b.Value("part", data)
	}})
}

// addParts puts the thinking of a compaction last, since the summary belongs right under the mark before it.
func (r *replyWriter) addParts() {
	isSummary := r.fields.get("summary").True()
	var thoughts []part
	for _, p := range r.parts {
		if isSummary && p.data.Get("type").Text() == "reasoning" {
			thoughts = append(thoughts, p)
		} else {
			r.addPart(p)
		}
	}
	if !r.isUnderWay {
		for _, p := range thoughts {
			r.addPart(p)
		}
	}
}

// awaits reports whether the client is still at work on a part that is not over.
func (r *replyWriter) awaits(p part) bool {
	return r.isUnderWay && isNear(p.updated, r.now, abandonment)
}

// holdBack leaves out the later parts. It also keeps back all else that becomes final after a moment.
func (r *replyWriter) holdBack(from event.Time) {
	r.isHeldBack = true
	r.lines = append(r.lines, line{kind: awaitedLine, final: from})
}

func (r *replyWriter) addPart(p part) {
	if r.isHeldBack {
		return
	}
	switch kind := p.data.Get("type").Text(); kind {
	case "step-start", "step-finish", "patch", "snapshot":
		// These repeat the reply's counts, or name snapshots of the working directory.
	case "tool":
		r.addTool(p)
	case "text", "reasoning":
		r.addText(p)
	case "retry":
		r.reached = max(r.reached, event.TimeOf(p.data.Get("time", "created")))
		r.add(partLine, r.created, r.reached, p.data.With("error", withoutHeaders(p.data.Get("error"))))
	default:
		r.add(partLine, r.created, r.reached, p.data)
	}
}

func (r *replyWriter) addText(p part) {
	isEmpty := p.data.Get("text").Text() == ""
	ended := event.TimeOf(p.data.Get("time", "end"))
	isStreaming := ended == 0 && p.data.Get("time", "start").IsSet() && r.awaits(p)
	switch {
	case isStreaming && isEmpty: // it is filled when it ends
		r.holdBack(afterAll)
	case isStreaming: // older releases rewrite it as it streams, and give it no end if it is cut short
		r.holdBack(r.reached)
	case !isEmpty:
		r.reached = max(r.reached, ended)
		r.add(partLine, r.created, r.reached, p.data)
	}
}

// calledAt returns when a call counts as made. Some releases move its start with each piece of output, so that is
// used only where a call has no row of its own. A quick call counts at its end, which keeps its result beside it.
func calledAt(p part) event.Time {
	times := p.data.Get("state", "time")
	if p.created == 0 {
		return event.TimeOf(times.Get("start"))
	}
	return min(p.created+quickCall, cmp.Or(event.TimeOf(times.Get("end")), afterAll))
}

// withOwnCallID numbers the calls that repeat an id, as in a redacted export: a result finds its call by that.
func (r *replyWriter) withOwnCallID(data jsonv.Value) jsonv.Value {
	if r.callsByID == nil {
		r.callsByID = map[jsonv.Text]int{}
	}
	id := data.Get("callID").Text()
	r.callsByID[id]++
	if count := r.callsByID[id]; count > 1 {
		return data.With("callID", (id + "-" + jsonv.Text(strconv.Itoa(count))).Value())
	}
	return data
}

func (r *replyWriter) addTool(p part) {
	p.data = r.withOwnCallID(p.data)
	status := p.data.Get("state", "status").Text()
	if status == "pending" { // its input is not known yet
		if r.awaits(p) {
			r.holdBack(max(r.reached, cmp.Or(calledAt(p), afterAll)))
		}
		return
	}
	times := p.data.Get("state", "time")
	r.reached = max(r.reached, calledAt(p))
	if !r.isUsers {
		call := jsonv.Value(`{"type":"tool"}`).With("tool", p.data.Get("tool")).
			With("callID", p.data.Get("callID")).With("input", p.data.Get("state", "input"))
		r.add(callLine, r.created, r.reached, call)
	}
	if status == "running" {
		if !r.awaits(p) {
			r.add(resultLine, 0, max(r.reached, p.updated)+abandonment, p.data)
		}
		return
	}
	data := p.data
	if strings.Contains(string(times), `"compacted"`) { // which is added long afterwards
		data = data.With("state", data.Get("state").With("time", times.With("compacted", "")))
	}
	ended := event.TimeOf(times.Get("end"))
	r.add(resultLine, ended, max(r.reached, ended), data)
}
