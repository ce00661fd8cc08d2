package needle

import "strings"

// LastLineStart returns the offset after the last line feed in text, or 0. The library searches
// backward a byte at a time, so this leaps over long lines with its forward search.
func LastLineStart(text string) int {
	const leap = 256
	end := len(text)
	for end > leap && strings.IndexByte(text[end-leap:end], '\n') < 0 {
		end -= leap
	}
	start := max(end-leap, 0)
	for {
		at := strings.IndexByte(text[start:end], '\n')
		if at < 0 {
			return start
		}
		start += at + 1
	}
}
