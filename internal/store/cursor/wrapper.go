package cursor

import (
	"cmp"
	"strings"
	"time"

	"acpfs/internal/event"
)

// part is an outermost element of a user's line, or with no tag the text between two.
type part struct{ tag, text string }

// nextTag returns the name of the first opening tag from an offset on, and where that tag starts.
// The name is "" if there is none.
func nextTag(text string, from int) (tag string, start int) {
	for {
		gap := strings.IndexByte(text[from:], '<')
		if gap < 0 {
			return "", 0
		}
		start = from + gap
		from = start + len("<")
		rest := strings.TrimLeftFunc(text[from:], isInTagName)
		tag = text[from : len(text)-len(rest)]
		if tag != "" && tag[0] != '_' && strings.HasPrefix(rest, ">") {
			return tag, start
		}
	}
}

func isInTagName(r rune) bool { return 'a' <= r && r <= 'z' || r == '_' }

func hasQuery(text string) bool { return strings.Contains(text, "</"+queryTag+">") }

func isWrapped(text string) bool {
	return hasQuery(text) || strings.HasPrefix(text, "<"+timestampTag+">") || strings.HasPrefix(text, "<system_")
}

// split goes from element to element, so that a tag within an attached file or the query means nothing.
// Where no query is tagged, it is all that follows the leading elements.
func split(text string) []part {
	var parts []part
	add := func(tag, inside string) {
		if strings.TrimSpace(inside) != "" {
			parts = append(parts, part{tag, strings.Trim(inside, "\r\n")})
		}
	}
	isTagged := hasQuery(text)
	restTag := queryTag
	if isTagged {
		restTag = ""
	}
	unclosed := map[string]bool{}
	from := 0 // where the next tag may start
	for {
		tag, start := nextTag(text, from)
		if tag == "" || !isTagged && strings.TrimSpace(text[:start]) != "" {
			add(restTag, text)
			return parts
		}
		from = start + len("<>") + len(tag)
		size := -1
		if !unclosed[tag] {
			size = elementSize(tag, text[from:])
		}
		if size < 0 {
			unclosed[tag] = true
			continue
		}
		add("", text[:start])
		add(tag, text[from:from+size])
		text = text[from+size+len("</"+tag+">"):]
		from = 0
	}
}

// elementSize returns where an element ends in the text after its opening tag, or -1. The query
// runs to the last closing tag, since the person may have typed one.
func elementSize(tag, rest string) int {
	if tag == queryTag {
		return strings.LastIndex(rest, "</"+tag+">")
	}
	return strings.Index(rest, "</"+tag+">")
}

// parseTime reads a time such as "Monday, Mar 2, 2026, 9:05 AM (UTC+5:30)", or returns 0.
func parseTime(text string) event.Time {
	text = strings.Join(strings.Fields(text), " ") // a narrow space may precede AM
	clock, zone, hasZone := strings.Cut(strings.TrimSuffix(text, ")"), " (UTC")
	local, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", clock)
	if err != nil || !hasZone {
		return 0
	}
	hours, minutes, _ := strings.Cut(zone, ":")
	offset, err := time.ParseDuration(cmp.Or(hours, "0") + "h" + cmp.Or(minutes, "0") + "m")
	if err != nil || offset.Abs() > 24*time.Hour {
		return 0
	}
	return event.Time(max(local.Add(-offset).UnixMilli(), 0))
}
