package storetest

import (
	"fmt"
	"strings"
)

// firstDifference shows two texts from the first line in which they differ.
func firstDifference(got, want string) string {
	gotLines := strings.SplitAfter(got, "\n")
	wantLines := strings.SplitAfter(want, "\n")
	same := 0
	for same < min(len(gotLines), len(wantLines)) && gotLines[same] == wantLines[same] {
		same++
	}
	return fmt.Sprintf("line %d\ngot:\n%swant:\n%s", same+1, excerpt(gotLines[same:]), excerpt(wantLines[same:]))
}

func excerpt(lines []string) string {
	const mostLines = 5
	return shorten(strings.Join(lines[:min(len(lines), mostLines)], ""))
}
