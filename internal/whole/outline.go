package whole

import (
	"slices"

	"acpfs/internal/markdown"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/pages"
)

// Outline returns outline.md: each listed page, newest first, with what happens on it.
func Outline(book pages.Book) ([]byte, error) {
	type key struct {
		transcript store.Key
		options    pages.Options
		page       pages.Range
	}
	listed, err := book.List()
	if err != nil {
		return nil, err
	}
	keys := make([]key, len(listed))
	for i, page := range listed {
		keys[i] = key{book.Key(), book.Options, page.Range}
	}
	entries, err := store.Remembered(keys, func(k key) ([]byte, int, error) {
		entry, err := book.Outline(k.page)
		if ndjson.IsUnreadable(err) {
			return []byte("\n## `" + book.Dir + "pages/" + book.Options.FileName(k.page) + "` cannot be read\n"), 0, nil
		}
		return entry, cap(entry), err
	})
	return slices.Concat(slices.Insert(entries, 0, markdown.Title("Outline of "+book.Heading+", newest page first"))...), err
}
