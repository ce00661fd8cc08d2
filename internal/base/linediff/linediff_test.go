package linediff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

// numbered returns a file of count lines, of which every step-th is changed.
func numbered(count, step int) string {
	var file strings.Builder
	for n := 1; n <= count; n++ {
		if n%step == 0 {
			file.WriteString("changed ")
		}
		fmt.Fprintln(&file, n)
	}
	return file.String()
}

func TestOnlyChangedLinesShow(t *testing.T) {
	for _, c := range []struct{ lines, step int }{{400, 150}, {1600, 900}, {10000, 10}, {100000, 1}} {
		hunks := "\n" + Hunks(numbered(c.lines, c.lines+1), numbered(c.lines, c.step))
		removed := strings.Count(hunks, "\n-")
		added := strings.Count(hunks, "\n+")
		if want := c.lines / c.step; removed != want || added != want {
			t.Errorf("%d changes in %d lines show as -%d +%d", want, c.lines, removed, added)
		}
	}
}

func TestExcerptHasNoNumbers(t *testing.T) {
	got := Excerpt("a\n1\n2\n3\n4\n5\n6\n7\nb", "A\n1\n2\n3\n4\n5\n6\n7\nB")
	if want := "-a\n+A\n 1\n 2\n 3\n@@\n 5\n 6\n 7\n-b\n+B\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHunksApplyAtTheirNumbers(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "@@\n"}), 1, 300)
	rapid.Check(t, func(t *rapid.T) {
		before := lines.Draw(t, "before")
		after := slices.Clone(before)
		for range rapid.IntRange(0, 8).Draw(t, "edits") {
			at := rapid.IntRange(0, len(after)-1).Draw(t, "at")
			after = slices.Replace(after, at, at+1, lines.Draw(t, "added")...)
		}
		hunks := Hunks(strings.Join(before, ""), strings.Join(after, ""))
		if got := apply(t, before, hunks); !slices.Equal(got, after) {
			t.Fatalf("got %q from:\n%s", got, hunks)
		}
	})
}

func apply(t *rapid.T, before []string, hunks string) (after []string) {
	next := 0
	for line := range strings.Lines(hunks) {
		switch line[0] {
		case '@':
			ranges := strings.Fields(line)
			after = append(after, before[next:startOf(ranges[1])]...)
			next = startOf(ranges[1])
			if startOf(ranges[2]) != len(after) {
				t.Fatalf("%q comes after %d new lines in:\n%s", line, len(after), hunks)
			}
		case '+':
			after = append(after, line[1:])
		default:
			if before[next] != line[1:] {
				t.Fatalf("line %d is not %q in:\n%s", next+1, line, hunks)
			}
			if line[0] == ' ' {
				after = append(after, line[1:])
			}
			next++
		}
	}
	return append(after, before[next:]...)
}

// startOf returns the index of the first line of a range such as "-3,7".
func startOf(lines string) int {
	first, _, _ := strings.Cut(lines[1:], ",")
	number, _ := strconv.Atoi(first)
	return number - 1
}

func TestHunksAreWrittenAsTheLibraryWritesThem(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "a\n", "a\n", "b\n", "c\n", "\n", "d"}), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(lines.Draw(t, "before"), "")
		after := strings.Join(lines.Draw(t, "after"), "")
		want := strings.TrimPrefix(udiff.Unified("a", "b", before, after), "--- a\n+++ b\n")
		if got := Hunks(before, after); got != want {
			t.Fatalf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}
