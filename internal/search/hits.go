package search

import (
	"strings"
	"unsafe"
)

// Hit is a line that matches.
type Hit struct {
	Number int
	Line   []byte
}

// hits returns the lines of a file that match.
func (p *Pattern) hits(file []byte, firstOnly bool) []Hit {
	text := unsafe.String(unsafe.SliceData(file), len(file))
	if !meetsAll(p.onPage, text) {
		return nil
	}
	var hits []Hit
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSuffix(line, "\n")
		if !meetsAll(p.onPage, line) || !p.MatchString(line) {
			continue
		}
		hits = append(hits, Hit{number, []byte(line)})
		if firstOnly {
			break
		}
	}
	return hits
}
