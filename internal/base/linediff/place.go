package linediff

import "slices"

// A formatter may run between two edits. The next hunk's numbers are then off, and some of
// its lines may differ from the draft's. Such a hunk is found by the lines that did not change.

// Fit says how well a hunk agreed with a draft. Greater is worse.
type Fit uint8

const (
	// Exact hunks contradict no known line.
	Exact Fit = iota
	// Doubtful hunks are applied at their numbers, though they have a line that an edit wrote elsewhere.
	Doubtful
	// Adjusted hunks are applied where their lines are found. What they show of another change is taken in.
	Adjusted
	// Misfit hunks contradict the draft, and are not applied.
	Misfit
)

// reach is how many lines from its number a hunk is looked for.
const reach = 1000

// anchor is a line that occurs once in a hunk's old lines and once in the draft.
type anchor struct{ inHunk, inDraft int }

// place returns where a hunk's old lines start in the draft.
func (d *Draft) place(h hunk) (start int, fit Fit) {
	numbered := h.newStart + d.drift
	agrees := d.agrees(h, numbered)
	if agrees && d.knows(numbered, numbered+len(h.oldLines)) {
		return numbered, Exact
	}
	anchors := d.anchors(h, numbered)
	if agrees && len(anchors) > 0 && anchors[0].inDraft-anchors[0].inHunk == numbered {
		return numbered, Exact
	}
	adjusted, start, isFound := d.find(h, anchors)
	// Code repeats itself, so lines that are also known elsewhere mean little, unless an edit wrote one.
	seemsMoved := isFound && start != numbered && slices.ContainsFunc(anchors, d.isWritten)
	switch {
	case agrees && !seemsMoved:
		return numbered, Exact
	case agrees && !d.isAdrift:
		return numbered, Doubtful
	case !isFound:
		return 0, Misfit
	}
	*d = adjusted
	d.isAdrift = true
	d.drift = start - h.newStart
	return start, Adjusted
}

// knows reports whether all the lines from start to end are known.
func (d *Draft) knows(start, end int) bool {
	from, to := d.touching(start, end)
	return from < to && d.runs[from].newStart <= start && end <= d.runs[from].newEnd()
}

// agrees reports whether a hunk's old lines can lie at start, for all that is known.
func (d *Draft) agrees(h hunk, start int) bool {
	end := start + len(h.oldLines)
	knownEnd := 0
	if len(d.runs) > 0 {
		knownEnd = d.runs[len(d.runs)-1].newEnd()
	}
	endsTooSoon := h.endsFile && end < knownEnd
	endsTooLate := d.hasEnd && end > knownEnd
	if start < 0 || endsTooSoon || endsTooLate {
		return false
	}
	from, to := d.touching(start, end)
	for _, r := range d.runs[from:to] {
		first := max(start, r.newStart)
		last := min(end, r.newEnd())
		if !slices.Equal(r.newLines[first-r.newStart:last-r.newStart], h.oldLines[first-start:last-start]) {
			return false
		}
	}
	return true
}

// find locates a hunk by its anchors. Between the first and the last of them, the hunk knows
// better than the draft what the file holds, so adjusted is a copy with the hunk's lines there.
func (d *Draft) find(h hunk, anchors []anchor) (adjusted Draft, start int, isFound bool) {
	isInOrder := slices.IsSortedFunc(anchors, func(a, b anchor) int { return a.inDraft - b.inDraft })
	if len(anchors) == 0 || !isInOrder {
		return Draft{}, 0, false
	}
	first := anchors[0]
	last := anchors[len(anchors)-1]
	adjusted = d.trial()
	areNear := last.inDraft-first.inDraft <= 2*len(h.oldLines)
	if areNear && d.knows(first.inDraft, last.inDraft+1) {
		adjusted.replace(first.inDraft, last.inDraft+1, h.oldLines[first.inHunk:last.inHunk+1])
	}
	start = first.inDraft - first.inHunk
	mayBeChance := len(anchors) == 1 && !d.knows(start, start+len(h.oldLines))
	return adjusted, start, !mayBeChance && adjusted.agrees(h, start)
}

// isWritten reports whether an edit has added an anchor's line.
func (d *Draft) isWritten(a anchor) bool {
	i, _ := d.touching(a.inDraft, a.inDraft)
	r := &d.runs[i]
	return !slices.Contains(r.oldLines, r.newLines[a.inDraft-r.newStart])
}

// anchors returns a hunk's anchors within reach of a line, in the hunk's order.
func (d *Draft) anchors(h hunk, near int) []anchor {
	type tally struct{ inHunk, inDraft, line int }
	tallies := make(map[string]tally, len(h.oldLines))
	for _, text := range h.oldLines {
		tallies[text] = tally{inHunk: tallies[text].inHunk + 1}
	}
	start := near - reach
	end := near + len(h.oldLines) + reach
	from, to := d.touching(start, end)
	for _, r := range d.runs[from:to] {
		for line := max(start, r.newStart); line < min(end, r.newEnd()); line++ {
			text := r.newLines[line-r.newStart]
			if seen, isInHunk := tallies[text]; isInHunk {
				tallies[text] = tally{seen.inHunk, seen.inDraft + 1, line}
			}
		}
	}
	var anchors []anchor
	for i, text := range h.oldLines {
		if seen := tallies[text]; seen.inHunk == 1 && seen.inDraft == 1 {
			anchors = append(anchors, anchor{inHunk: i, inDraft: seen.line})
		}
	}
	return anchors
}
