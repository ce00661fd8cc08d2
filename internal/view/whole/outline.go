package whole

import (
	"acpfs/pages"
)

// Outline returns outline.md: each listed page, newest first, with what happens on it.
func Outline(book pages.Book, about About) ([]byte, error) {
	entries, err := book.Outline()
	opening := about.Front().Opening("Outline of " + book.Heading + ", newest page first")
	return append(opening, entries...), err
}
