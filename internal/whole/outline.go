package whole

import (
	"slices"

	"acpfs/internal/transcript"
	"acpfs/pages"
)

// Outline returns outline.md: each listed page, newest first, with what happens on it.
func Outline(book pages.Book, about About) ([]byte, error) {
	listed, err := book.ListOutlining()
	if err != nil {
		return nil, err
	}
	keys := make([]pages.OutlineKey, len(listed))
	for i, page := range listed {
		keys[i] = pages.OutlineKey{Options: book.Options, Range: page.Range}
	}
	entries, err := transcript.Remembered(book.Transcript, keys, func(key pages.OutlineKey) ([]byte, int, error) {
		entry, err := book.Outline(key.Range)
		if transcript.IsUnreadable(err) {
			path := book.Dir + "pages/" + book.Options.FileName(key.Range)
			return []byte("\n## `" + path + "` cannot be read\n"), 0, nil
		}
		return entry, cap(entry), err
	})
	opening := about.Front().Opening("Outline of " + book.Heading + ", newest page first")
	return slices.Concat(slices.Insert(entries, 0, opening)...), err
}
