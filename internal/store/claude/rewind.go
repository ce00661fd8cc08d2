package claude

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
)

// markRewind adds a mark if a prompt continues from a line that has later prompts
// after it: the user went back, and those turns were abandoned. Only one link is
// followed, so loops in the tree do no harm, and a dangling parent marks nothing.
func markRewind(r *store.Record, l *line, c *store.Context) {
	abandoned, found := 0, r.Line.Get("parentUuid") == jsonv.Null
	if l.parent == "" && !found {
		return
	}
	for earlier := range c.LookBack(r.Span.From) {
		if l.parent != "" && strings.Contains(earlier.Text, string(l.parent)) && earlier.Object().Get("uuid").Text() == l.parent {
			found = true
			break
		}
		if by, sidechain, ok := spoken(earlier); ok && by == byPerson && !sidechain {
			abandoned++
		}
	}
	if found && abandoned > 0 {
		r.Add(event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound",
			Detail: jsonv.Text(fmt.Sprintf("abandons the last %s above", english.Plural(abandoned, "turn", "")))})
	}
}

// spoken returns the author of an earlier user line that is no tool result.
func spoken(earlier store.Earlier) (by author, sidechain, ok bool) {
	if strings.Contains(earlier.Text, `"tool_use_id"`) || !strings.Contains(earlier.Text, `"user"`) {
		return 0, false, false
	}
	var l line
	if l.parse(earlier.Object()); l.kind != "user" {
		return 0, false, false
	}
	e := said(l.message.Get("content"))
	return l.author(e.Text), l.sidechain, e.Text != "" || e.Images != nil
}
