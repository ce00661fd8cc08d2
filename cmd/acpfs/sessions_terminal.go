package main

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/search"
	"acpfs/internal/store"
	"acpfs/internal/view/table"
)

// terminalColumns lays out the rows of a terminal. The widths go by all the sessions that may be listed, so
// each row can be shown as soon as it is found.
func terminalColumns(
	sessions []*catalog.Described, projectOf func(*catalog.Described) string, width int,
) []sessionColumn {
	const gutter, narrowestLabel, narrowestTitle = 2, 8, 16
	sessions = slices.DeleteFunc(sessions, func(s *catalog.Described) bool { return s.Empty && s.Info.Status == "" })
	now := time.Now()
	widestLabel := max(width/8, narrowestLabel) // most of a row is for the title
	labels := []struct {
		name string
		text func(*catalog.Described) string
	}{
		{"id", func(s *catalog.Described) string { return store.ShortID(s.Name) }},
		{"age", func(s *catalog.Described) string { return age(now.Sub(s.Info.UpdatedAt.UTC())) }},
		{"status", func(s *catalog.Described) string { return s.Info.Status }},
		{"project", projectOf},
		{"branch", func(s *catalog.Described) string { return shortBranch(s.Info.Branch, widestLabel) }},
	}
	var columns []sessionColumn
	room := width
	for _, label := range labels {
		widest := 0
		for _, session := range sessions {
			widest = max(widest, uniseg.StringWidth(label.text(session)))
		}
		column := textField(label.name, func(v search.Verdict) string { return label.text(v.Session) })
		column.Shrinks = true
		column.Width = min(max(widest, len(label.name)), widestLabel)
		if left := room - column.Width - gutter; widest > 0 && (left >= narrowestTitle || columns == nil) {
			columns = append(columns, column)
			room = left
		}
	}
	return append(columns, titleColumn(sessions, max(room, 1)))
}

// age writes a duration in at most three cells, for up to 99 years.
func age(since time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case since < time.Minute:
		return "now"
	case since < time.Hour:
		return fmt.Sprintf("%dm", since/time.Minute)
	case since < 2*day:
		return fmt.Sprintf("%dh", since/time.Hour)
	case since < 100*day:
		return fmt.Sprintf("%dd", since/day)
	case since < 100*7*day:
		return fmt.Sprintf("%dw", since/(7*day))
	}
	return fmt.Sprintf("%dy", since/(365*day))
}

// shortBranch drops a prefix such as feature/ from a name that does not fit, since many share it.
func shortBranch(branch string, width int) string {
	if uniseg.StringWidth(branch) <= width {
		return branch
	}
	return path.Base(branch)
}

// titleColumn adds the last request to a title that says little: one of a word or two, such as /review,
// or one that looks the same as another session's.
func titleColumn(sessions []*catalog.Described, width int) sessionColumn {
	const fewWords, arrow = 2, " → "
	shown := func(s *catalog.Described) string {
		return table.Cut(plaintext.Line(cmp.Or(s.Info.Title, "untitled"), store.TitleSize), width)
	}
	uses := map[string]int{}
	for _, session := range sessions {
		if !session.Wrapped {
			uses[shown(session)]++
		}
	}
	column := textField("title", func(v search.Verdict) string {
		title := shown(v.Session)
		if uses[title] <= 1 && len(strings.Fields(v.Session.Info.Title)) > fewWords {
			return title
		}
		request, _ := v.Session.LastRequest() // a log that cannot be read has been named already
		if request == "" || request == v.Session.Info.Title {
			return title
		}
		return table.Cut(title, max(width/3, width-uniseg.StringWidth(arrow+request))) + arrow + request
	})
	column.Shrinks = true
	column.Width = width
	return column
}
