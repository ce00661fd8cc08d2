package opencode

import (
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

func (r *replyWriter) addPart(p part) {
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
	if p.data.Get("text").Text() == "" {
		return // it is filled when it ends
	}
	ended := event.TimeOf(p.data.Get("time", "end"))
	if ended == 0 && r.isUnderWay {
		ended = p.updated // older releases rewrite it as it streams, which keeps it from settling
	}
	r.reached = max(r.reached, ended)
	r.add(partLine, r.created, r.reached, p.data)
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
	if status == "pending" {
		return // its input is not known yet
	}
	times := p.data.Get("state", "time")
	r.reached = max(r.reached, event.TimeOf(times.Get("start")))
	if !r.isUsers {
		call := jsonv.Value(`{"type":"tool"}`).With("tool", p.data.Get("tool")).
			With("callID", p.data.Get("callID")).With("input", p.data.Get("state", "input"))
		r.add(callLine, r.created, r.reached, call) // some releases move the start while it runs
	}
	if status == "running" {
		if !r.isUnderWay || !isNear(p.updated, r.now, abandonment) {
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
