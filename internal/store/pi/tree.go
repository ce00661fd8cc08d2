package pi

import (
	"fmt"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/store/tool"
)

var parentKey = needle.New(`"parentId"`, false)

// entries has every line but the header.
var entries = &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
	if parentKey.In(text) {
		return append(keys, "")
	}
	return keys
}}

var entriesByID = &decode.Index{Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
	line := jsonv.Unchecked(text)
	if id := line.Get("id").Text(); id != "" {
		return append(keys, id)
	}
	return keys
}}

var prompts = &decode.Index{Keys: linesWhere(`"user"`, func(line jsonv.Value) bool {
	return line.Get("message", "role").Text() == "user"
})}

// markPlace marks an entry that does not simply continue the one before it.
func (d decoder) markPlace(r *decode.Record, e *entry, c decode.Context) {
	if e.parent == "" {
		return
	}
	previous := newest(entries, c)
	if previous == "" {
		return
	}
	if h := d.header.get(); h.ForkOf != "" && !h.isCopy(e.at) && h.isCopy(timeOf(previous)) {
		mark := remark("Forked", "")
		mark.Detail = "the copied turns end here"
		r.Add(mark)
	}
	if previous.Get("id").Text() != e.parent.Text() {
		markRewind(r, e.parent, c)
	}
}

// markRewind follows only one link, so loops in the tree do no harm. A parent that is not found,
// as after damage, marks nothing.
func markRewind(r *decode.Record, parent jsonv.Value, c decode.Context) {
	if parent == jsonv.Null {
		r.Add(rewindTo(ndjson.Place{}, "the start", c))
		return
	}
	if earlier, found := c.Newest(decode.Query{Index: entriesByID, Key: parent.Text()}); found {
		// The parent may lie in turns that an earlier mark called abandoned, so it is named.
		position := earlier.Span.From.Offset + 1
		r.Add(rewindTo(earlier.Span.To, fmt.Sprintf("position %d", position), c))
	}
}

func rewindTo(place ndjson.Place, name string, c decode.Context) event.Event {
	turns := c.Count(decode.Query{Index: prompts, Since: place})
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

// decodeBranchSummary adds what the model is told of the turns that a rewind has left.
func decodeBranchSummary(r *decode.Record) {
	summary := string(r.Line.Get("summary").Text())
	summary = strings.TrimPrefix(summary, branchPreamble+`\n`+branchHeading+`\n\n`)
	notice := remark("Summary of the abandoned turns", "")
	notice.Text = jsonv.Text(summary)
	notice.Style = event.Quoted
	r.Add(notice)
}
