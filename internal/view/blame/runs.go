package blame

import (
	"cmp"
	"slices"

	"acpfs/internal/view/changes"
)

// run is lines that stand side by side both in a hunk and in a file.
type run struct{ inHunk, inFile, length, weight int }

const (
	// telling is how many letters and digits a run needs to be more than chance. "return nil" has 9.
	telling = 10
	// mostRepeats keeps the search linear. A line that a hunk has more often is found only from its neighbours.
	mostRepeats = 32
)

// findRuns returns where a hunk's lines are in a file, in the file's order. The heaviest runs choose first.
// Lines that fit two places equally well go to neither, unless the runs around them rule one out.
func findRuns(hunk, file []changes.Line) []run {
	candidates := allRuns(hunk, file)
	slices.SortStableFunc(candidates, func(a, b run) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.length, a.length))
	})
	var chosen []run
	for len(candidates) > 0 {
		count := 1
		for count < len(candidates) && candidates[count].isAsGoodAs(candidates[0]) {
			count++
		}
		chosen = append(chosen, choose(candidates[:count], chosen, hunk, len(file))...)
		candidates = candidates[count:]
	}
	slices.SortFunc(chosen, func(a, b run) int { return cmp.Compare(a.inFile, b.inFile) })
	return chosen
}

func (r run) isAsGoodAs(other run) bool { return r.weight == other.weight && r.length == other.length }

// allRuns returns every run that cannot be made longer.
func allRuns(hunk, file []changes.Line) (runs []run) {
	places := map[changes.Line][]int{}
	for i, line := range hunk {
		if line.Weight() > 0 {
			places[line] = append(places[line], i)
		}
	}
	reached := map[int]int{} // where in the file the last run with an offset ends
	for j, line := range file {
		if line.Weight() == 0 || len(places[line]) > mostRepeats {
			continue
		}
		for _, i := range places[line] {
			if j >= reached[j-i] {
				r := runThrough(hunk, file, i, j)
				reached[j-i] = r.inFile + r.length
				runs = append(runs, r)
			}
		}
	}
	return runs
}

func runThrough(hunk, file []changes.Line, i, j int) run {
	for i > 0 && j > 0 && hunk[i-1] == file[j-1] {
		i--
		j--
	}
	r := run{inHunk: i, inFile: j}
	for i+r.length < len(hunk) && j+r.length < len(file) && hunk[i+r.length] == file[j+r.length] {
		r.weight += hunk[i+r.length].Weight()
		r.length++
	}
	return r
}

// choose returns those of some equally good runs that are certain, given the better ones.
func choose(equals, chosen []run, hunk []changes.Line, fileLength int) (certain []run) {
	var open, inOrder []run
	for _, r := range equals {
		r = r.without(chosen, hunk)
		if r.weight == 0 {
			continue
		}
		isWhole := r.length == fileLength || r.length == len(hunk) && r.length > 1
		if r.liesBetween(chosen) {
			inOrder = append(inOrder, r)
		}
		if r.weight >= telling || isWhole {
			open = append(open, r)
		}
	}
	for _, r := range open {
		isCertain := !r.hasRival(open) || slices.Contains(inOrder, r) && !r.hasRival(inOrder)
		if isCertain && !r.hasRival(certain) {
			certain = append(certain, r)
		}
	}
	return certain
}

// without cuts from a run's ends the lines that better runs have, in the hunk or in the file.
func (r run) without(better []run, hunk []changes.Line) run {
	for _, b := range better {
		r = r.outside(b.inHunk-r.inHunk, b.length)
		r = r.outside(b.inFile-r.inFile, b.length)
	}
	r.weight = 0
	for i := range r.length {
		r.weight += hunk[r.inHunk+i].Weight()
	}
	return r
}

// outside returns the part of a run before some lines, counted from its start, or else the part after them.
func (r run) outside(start, length int) run {
	switch {
	case start > 0:
		r.length = min(r.length, start)
	case start+length > 0:
		cut := min(start+length, r.length)
		r = run{inHunk: r.inHunk + cut, inFile: r.inFile + cut, length: r.length - cut}
	}
	return r
}

// liesBetween reports whether the runs next to this one in the hunk are on the same sides of it in the file.
func (r run) liesBetween(others []run) bool {
	var before, after *run
	for i := range others {
		o := &others[i]
		if o.inHunk < r.inHunk && (before == nil || o.inHunk > before.inHunk) {
			before = o
		}
		if o.inHunk > r.inHunk && (after == nil || o.inHunk < after.inHunk) {
			after = o
		}
	}
	return len(others) > 0 && (before == nil || before.inFile < r.inFile) && (after == nil || after.inFile > r.inFile)
}

// hasRival reports whether another run wants a line of this one's.
func (r run) hasRival(others []run) bool {
	return slices.ContainsFunc(others, func(o run) bool {
		overlaps := func(a, b int) bool { return a < b+o.length && b < a+r.length }
		return o != r && (overlaps(r.inHunk, o.inHunk) || overlaps(r.inFile, o.inFile))
	})
}
