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
	surplus := map[Hit]int{} // with -o a line may have the same match twice
	for _, hit := range got {
		surplus[hit]++
	}
	for _, hit := range want {
		if surplus[hit] == 0 {
			return fmt.Sprintf("%v misses %v", query, hit)
		}
		surplus[hit]--
	}
	for _, hit := range got {
		if surplus[hit] > 0 {
			return fmt.Sprintf("%v adds %v", query, hit)
		}
	}
	return ""
}
