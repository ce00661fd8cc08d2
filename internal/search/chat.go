package search

import (
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
	"acpfs/pages"
)

// ChatOf returns what chat.md shows of a record. Its file in records/ also has its thinking and its
// tools' input and output.
func ChatOf(book pages.Book, position event.Position) ([]byte, error) {
	layout := markdown.Layout{Dir: book.Dir, Chat: true}
	kept := markdown.Kept{Layout: layout}
	err := book.At(position, transcript.Scan{Uncut: true}, func(record *transcript.Record) error {
		for _, item := range markdown.AppendItems(nil, &record.Record) {
			kept.Add(&item)
		}
		return nil
	})
	return layout.AppendBlocks(nil, layout.Fold(kept.Items())), err
}

// chatMatches returns the lines of ChatOf that match.
func (l logSearch) chatMatches(position event.Position) (map[string]bool, error) {
	shown, err := ChatOf(l.book, position)
	matching := map[string]bool{}
	for line := range strings.SplitSeq(string(shown), "\n") {
		if l.Pattern.matches(line) {
			matching[line] = true
		}
	}
	return matching, err
}
