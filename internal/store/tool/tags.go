package tool

import "strings"

// Element returns the text inside the first <name> element of text, which agents use
// to mark what they inject. An element that is not closed runs to the end.
func Element(text, name string) string {
	_, inside, _ := strings.Cut(text, "<"+name+">")
	inside, _, _ = strings.Cut(inside, "</"+name+">")
	return inside
}

// Between returns the text after the first marker, up to any byte of stop.
func Between(text, marker, stop string) string {
	_, rest, _ := strings.Cut(text, marker)
	if end := strings.IndexAny(rest, stop); end >= 0 {
		return rest[:end]
	}
	return rest
}
