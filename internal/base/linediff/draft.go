package linediff

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Draft is a file that is being edited: what is known of it as it first was, and as it is now.
// A hunk shows only a few lines, so there may be unknown lines between the known ones. Its zero
// value is a file of which nothing is known.
type Draft struct {
	runs   []run // in order, with unknown lines between any two
	hasEnd bool  // the last run ends the file

	// Once the file has changed unseen, hunks count other lines than the draft has.
	isAdrift bool
	drift    int // how much later in the draft than its number the last hunk lay
}

// run is a stretch of known lines.
type run struct {
	oldStart, newStart int // count from 0
	oldLines, newLines []string
	isShared           bool // another draft has the same slices
}

// own must come before any write to the run's lines.
func (r *run) own() {
	if r.isShared {
		r.oldLines = slices.Clone(r.oldLines)
		r.newLines = slices.Clone(r.newLines)
		r.isShared = false
	}
}

func (r *run) extend(oldLines, newLines []string) {
	r.own()
	r.oldLines = append(r.oldLines, oldLines...)
	r.newLines = append(r.newLines, newLines...)
}

// trial returns a copy on which to try a change. Afterwards only one of the two may be kept.
func (d *Draft) trial() Draft {
	copied := *d
	copied.runs = slices.Clone(d.runs)
	for i := range copied.runs {
		copied.runs[i].isShared = true
	}
	return copied
}

func (r *run) oldEnd() int { return r.oldStart + len(r.oldLines) }
func (r *run) newEnd() int { return r.newStart + len(r.newLines) }

// IsWhole reports whether every line is known.
func (d *Draft) IsWhole() bool {
	return d.hasEnd && len(d.runs) == 1 && d.runs[0].newStart == 0
}

// First returns a whole draft's text as it first was.
func (d *Draft) First() string { return strings.Join(d.runs[0].oldLines, "") }

// Last returns a whole draft's text as it is now.
func (d *Draft) Last() string { return strings.Join(d.runs[0].newLines, "") }

// Learn makes the draft whole, given all of the file as it is now. It reports false, and
// changes nothing, if that text contradicts a known line.
func (d *Draft) Learn(text string) bool {
	all := hunk{oldLines: linesOf(text), endsFile: true}
	if !d.agrees(all, 0) {
		return false
	}
	d.reveal(0, all.oldLines)
	d.hasEnd = true
	return true
}

// Set replaces all of a whole draft's present text.
func (d *Draft) Set(text string) {
	d.runs[0].newLines = linesOf(text)
	d.isAdrift = false
	d.drift = 0
}

// Miss tells the draft that the file has changed in a way that is not known.
func (d *Draft) Miss() { d.isAdrift = true }

// Apply edits the draft with all of the hunks, or with none if one is a Misfit.
// It returns the worst fit among them.
func (d *Draft) Apply(hunks string) Fit {
	parsed, valid := parseHunks(hunks)
	if !valid {
		return Misfit
	}
	edited := *d
	if len(parsed) > 1 { // a later hunk may be a misfit
		edited = d.trial()
	}
	worst := Exact
	for _, h := range parsed {
		start, fit := edited.place(h)
		if fit == Misfit {
			d.Miss()
			return Misfit
		}
		edited.reveal(start, h.oldLines)
		edited.replace(start, start+len(h.oldLines), h.newLines)
		edited.hasEnd = edited.hasEnd || h.endsFile
		worst = max(worst, fit)
	}
	*d = edited
	return worst
}

// touching returns the bounds of the runs that overlap or border on the lines from start to end.
func (d *Draft) touching(start, end int) (from, to int) {
	from = sort.Search(len(d.runs), func(i int) bool { return d.runs[i].newEnd() >= start })
	to = sort.Search(len(d.runs), func(i int) bool { return d.runs[i].newStart > end })
	return from, to
}

// reveal makes lines known, which joins the runs that they touch into one. No hunk has changed
// an unknown line, so the file first had it too.
func (d *Draft) reveal(start int, lines []string) {
	from, to := d.touching(start, start+len(lines))
	joined := run{oldStart: start, newStart: start}
	next := from
	if from < to && d.runs[from].newStart <= start {
		joined = d.runs[from]
		next++
	} else if from > 0 {
		previous := &d.runs[from-1]
		joined.oldStart = previous.oldEnd() + start - previous.newEnd()
	}
	for _, r := range d.runs[next:to] {
		between := lines[joined.newEnd()-start : r.newStart-start]
		joined.extend(between, between)
		joined.extend(r.oldLines, r.newLines)
	}
	if covered := joined.newEnd() - start; covered < len(lines) {
		joined.extend(lines[covered:], lines[covered:])
	}
	d.runs = slices.Replace(d.runs, from, to, joined)
}

// replace puts lines in place of those from start to end, which lie in one run.
func (d *Draft) replace(start, end int, lines []string) {
	i, _ := d.touching(start, end)
	r := &d.runs[i]
	r.own()
	r.newLines = slices.Replace(r.newLines, start-r.newStart, end-r.newStart, lines...)
	if growth := len(lines) - (end - start); growth != 0 {
		for later := i + 1; later < len(d.runs); later++ {
			d.runs[later].newStart += growth
		}
	}
}

// Hunks returns the net change, from the file as it first was to the file as it is now.
func (d *Draft) Hunks() string {
	var hunks strings.Builder
	for _, r := range d.runs {
		c := &comparison{
			oldLines: r.oldLines, oldStart: r.oldStart,
			newLines: r.newLines, newStart: r.newStart,
			searchesLeft: mostSearches,
		}
		region := lcs.Diff{End: len(r.oldLines), ReplEnd: len(r.newLines)}
		if !d.IsWhole() {
			region = r.withoutContext()
		}
		c.search(region)
		hunks.WriteString(c.write(wholeFile))
	}
	return hunks.String()
}

// withoutContext returns a run less the unchanged lines at its edges. Where lines repeat, a search
// of all of it might put a change last, and git applies such a hunk only at the end of a file.
func (r *run) withoutContext() lcs.Diff {
	region := lcs.Diff{End: len(r.oldLines), ReplEnd: len(r.newLines)}
	hasBothSides := func() bool { return region.Start < region.End && region.ReplStart < region.ReplEnd }
	for range contextLines {
		if hasBothSides() && r.oldLines[region.End-1] == r.newLines[region.ReplEnd-1] {
			region.End--
			region.ReplEnd--
		}
		if hasBothSides() && r.oldLines[region.Start] == r.newLines[region.ReplStart] {
			region.Start++
			region.ReplStart++
		}
	}
	return region
}
