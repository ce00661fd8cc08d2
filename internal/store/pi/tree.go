package pi

import (
	"fmt"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// A log is a tree: each entry names its parent. That is the line before it, unless the person went back.
var (
	// entries has every line but the header.
	entries     = store.LinesWhere(func(line jsonv.Value) bool { return line.Get("type").Text() != "session" })
	entriesByID = envelope.IndexByID()
	prompts     = store.LinesWhere(isPrompt, `"user"`)
)

func isPrompt(line jsonv.Value) bool { return line.Get("message", "role").Text() == "user" }

// markPlace marks where a fork's copied turns end, and where the person went back.
// It skips only the lines that a child has copied.
func (d decoder) markPlace(r *store.Record, l store.Line, c store.Context) bool {
	if d.isAgent {
		return !d.isParents(l)
	}
	isResult := r.Member("message").Get("role").Text() == "toolResult" // which always follows its call
	if isResult {
		return true
	}
	previous := c.Find(entries, "").Line
	if previous == "" {
		return true
	}
	if h := d.header(); h.ForkOf != "" && !isCopy(h, r.At) && isCopy(h, envelope.TimeOf(previous)) {
		mark := tool.Remark("Forked", "")
		mark.Detail = "the copied turns end here"
		r.Add(mark)
	}
	if isTree := l.Parent != ""; isTree && previous.Get("id").Text() != l.Parent.Text() {
		markRewind(r, l.Parent, c)
	}
	return true
}

// markRewind follows only one link, so loops in the tree do no harm. A parent that is not found,
// as after damage, marks nothing.
func markRewind(r *store.Record, parent jsonv.Value, c store.Context) {
	if parent == jsonv.Null {
		r.Add(rewindTo(store.Offset{}, "the start", c))
		return
	}
	if earlier := c.Find(entriesByID, parent.Text()); earlier.Line != "" {
		// The parent may lie in turns that an earlier mark called abandoned, so it is named.
		position := earlier.Span.From.Offset + 1
		r.Add(rewindTo(earlier.Span.To, fmt.Sprintf("position %d", position), c))
	}
}

func rewindTo(place store.Offset, name string, c store.Context) event.Event {
	turns := c.CountSince(prompts, place)
	mark := tool.Rewound(turns)
	if turns == 0 {
		mark.Detail = ""
	} else {
		mark.Detail += ", and "
	}
	mark.Detail += jsonv.Text("continues from " + name)
	return mark
}

const (
	branchPreamble = "The user explored a different conversation branch before returning here."
	branchHeading  = "Summary of that exploration:"
)

// branchSummary adds what the model is told of the turns that a rewind has left.
func (decoder) branchSummary(r *store.Record, _ store.Line, _ store.Context) {
	summary := string(r.Line.Get("summary").Text())
	summary = strings.TrimPrefix(summary, branchPreamble+`\n`+branchHeading+`\n\n`)
	r.Add(tool.Notice(event.Remark, "Summary of the abandoned turns", jsonv.Text(summary)))
}
