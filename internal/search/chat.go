package search

import (
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
)

// chatMatches returns the lines that match among those that chat.md shows of a record. Its
// file in records/ also has its thinking and its tools' input and output.
func (l logSearch) chatMatches(position event.Position) (map[string]bool, error) {
	layout := markdown.Layout{Dir: l.book.Dir, Chat: true}
	kept := markdown.Kept{Layout: layout}
	err := l.book.At(position, transcript.Scan{Uncut: true}, func(record *transcript.Record) error {
		for _, item := range markdown.AppendItems(nil, &record.Record) {
			kept.Add(&item)
		}
		return nil
	})
	matching := map[string]bool{}
	shown := layout.AppendBlocks(nil, layout.Fold(kept.Items()))
	for line := range strings.SplitSeq(string(shown), "\n") {
		if l.Pattern.matches(line) {
			matching[line] = true
		}
	}
	return matching, err
}
