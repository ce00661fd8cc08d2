package whole

import (
	"slices"

	"acpfs/internal/transcript"
	"acpfs/pages"
)

// Outline returns outline.md: each listed page, newest first, with what happens on it.
func Outline(book pages.Book, about About) ([]byte, error) {
	type entryKey struct {
		options pages.Options
		page    pages.Range
	}
	listed, err := book.ListOutlining(func(page pages.Range, entry []byte) {
		book.Lasting().Put(entryKey{book.Options, page}, entry, cap(entry))
	})
	if err != nil {
		return nil, err
	}
	keys := make([]entryKey, len(listed))
	for i, page := range listed {
		keys[i] = entryKey{book.Options, page.Range}
	}
	entries, err := transcript.Remembered(book.Transcript, keys, func(key entryKey) ([]byte, int, error) {
		entry, err := book.Outline(key.page)
		if transcript.IsUnreadable(err) {
			path := book.Dir + "pages/" + book.Options.FileName(key.page)
			return []byte("\n## `" + path + "` cannot be read\n"), 0, nil
		}
		return entry, cap(entry), err
	})
	opening := about.Front().Opening("Outline of " + book.Heading + ", newest page first")
	return slices.Concat(slices.Insert(entries, 0, opening)...), err
}
