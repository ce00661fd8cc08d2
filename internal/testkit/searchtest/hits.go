package searchtest

import (
	"fmt"
	"regexp"
)

// Hit is a line of a page or record, by the path that a search prints.
type Hit struct {
	Path   string
	Number int
	Line   string
}

func (h Hit) String() string { return fmt.Sprintf("%s:%d: %.200q", h.Path, h.Number, h.Line) }

var rank = regexp.MustCompile(`/pages/\d+_`)

// WithoutRank turns the path of a listed page into the one that a search prints.
func WithoutRank(path string) string { return rank.ReplaceAllString(path, "/pages/") }

// Compare describes a hit that a search wrongly lacks or has, or returns "".
func Compare(query Query, got, want []Hit) string {
	unexpected := map[Hit]bool{}
	for _, hit := range got {
		if unexpected[hit] {
			return fmt.Sprintf("%v repeats %v", query, hit)
		}
		unexpected[hit] = true
	}
	for _, hit := range want {
		if !unexpected[hit] {
			return fmt.Sprintf("%v misses %v", query, hit)
		}
		delete(unexpected, hit)
	}
	for hit := range unexpected {
		return fmt.Sprintf("%v adds %v", query, hit)
	}
	return ""
}
