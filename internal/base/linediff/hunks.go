package linediff

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/base/lazy"
)

// hunk is one run of a unified diff. Its lines have their line feeds, if the file's do.
type hunk struct {
	newStart           int // counts from 0
	oldLines, newLines []string
	endsFile           bool // as git reads it: no context follows its last change, or its last line has no line feed
}

var hunkHeader = lazy.Regexp(`^@@ -\d{1,9}(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@`)

// AreHunks reports whether a text is numbered hunks whose lines add up, and nothing else.
func AreHunks(text string) bool {
	_, valid := parseHunks(text)
	return valid
}

func parseHunks(text string) (hunks []hunk, valid bool) {
	for text != "" {
		var h hunk
		h, text, valid = cutHunk(text)
		if !valid {
			return nil, false
		}
		hunks = append(hunks, h)
	}
	return hunks, true
}

func cutHunk(text string) (h hunk, rest string, valid bool) {
	header, rest, _ := strings.Cut(text, "\n")
	numbers := hunkHeader().FindStringSubmatch(header)
	if numbers == nil {
		return h, "", false
	}
	oldCount, _ := strconv.Atoi(cmp.Or(numbers[1], "1"))
	newCount, _ := strconv.Atoi(cmp.Or(numbers[3], "1"))
	h.newStart, _ = strconv.Atoi(numbers[2])
	if newCount > 0 { // an empty side names the line before it
		h.newStart--
	}
	hasChange := false
	for len(h.oldLines) < oldCount || len(h.newLines) < newCount {
		size := strings.IndexByte(rest, '\n') + 1
		if size == 0 || !strings.ContainsAny(rest[:1], " -+") {
			return h, "", false
		}
		sign := rest[0]
		line := rest[1:size]
		rest = rest[size:]
		h.endsFile = sign != ' '
		if after, lacksLineFeed := strings.CutPrefix(rest, noLineFeed); lacksLineFeed {
			line = strings.TrimSuffix(line, "\n")
			rest = after
			h.endsFile = true
		}
		if sign != '+' {
			h.oldLines = append(h.oldLines, line)
		}
		if sign != '-' {
			h.newLines = append(h.newLines, line)
		}
		hasChange = hasChange || sign != ' '
	}
	return h, rest, hasChange && len(h.oldLines) == oldCount && len(h.newLines) == newCount
}
