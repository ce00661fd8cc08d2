package markdown

import (
	"strings"
	"time"

	"acpfs/internal/event"
)

// StartOf returns the time at which a page or record begins, to the second, given its first line:
// "# Session 4f2a · 2026-03-14 09:00:05Z to 09:12:40Z". For any other line it returns 0.
func StartOf(title string) event.Time {
	const separator = " · "
	at := strings.LastIndex(title, separator)
	if at < 0 || !strings.HasPrefix(title, "# ") {
		return 0
	}
	first, _, _ := strings.Cut(title[at+len(separator):], " to ")
	start, err := time.Parse(dateAndClock, first)
	if err != nil {
		return 0
	}
	return event.Time(start.UnixMilli())
}
