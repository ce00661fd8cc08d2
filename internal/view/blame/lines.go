package blame

import (
	"slices"
	"strings"

	"acpfs/internal/view/changes"
)

// Edits are undone one by one, newest first, as git does with commits. Each takes the lines that it
// added and puts back those that it removed. So an older edit finds its lines side by side again,
// and a "}" is known by its neighbours. An edit whose lines are not there changes nothing.

// draft is a file with its newer edits undone.
type draft struct {
	lines []changes.Line
	// origins has each line's index in the file on the disk, or putBack.
	origins []int
	// squeezed has the text of each line on the disk.
	squeezed []string
}

const putBack = -1

// Authors returns for each line the edit that added it, or nil. The edits are newest first.
func Authors(text []string, edits []*Edit) []*Edit {
	var d draft
	for i, line := range text {
		d.lines = append(d.lines, changes.LineOf(line))
		d.origins = append(d.origins, i)
		d.squeezed = append(d.squeezed, changes.Squeeze(line))
	}
	authors := make([]*Edit, len(text))
	for _, edit := range edits {
		for _, hunk := range slices.Backward(edit.Hunks) {
			for _, line := range d.undo(hunk, edit.Blind) {
				authors[line] = edit
			}
		}
	}
	return authors
}

// outcome is the lines that a hunk has left in its file.
type outcome struct {
	lines   []changes.Line
	isAdded []bool
	// removed has the lines that stood before each, and at last those after all.
	removed [][]changes.Line
}

func outcomeOf(hunk changes.Hunk) outcome {
	o := outcome{removed: make([][]changes.Line, 1, len(hunk.Lines)+1)}
	for _, line := range hunk.Lines {
		if line.Role() == changes.Removed {
			o.removed[len(o.lines)] = append(o.removed[len(o.lines)], line.Text())
			continue
		}
		o.lines = append(o.lines, line.Text())
		o.isAdded = append(o.isAdded, line.Role() == changes.Added)
		o.removed = append(o.removed, nil)
	}
	return o
}

// undo takes a hunk back as far as it is found, and returns the lines on the disk that it added.
// A blind write may have kept most of the file, so its lines stay for any older edit that added them.
func (d *draft) undo(hunk changes.Hunk, isBlind bool) (added []int) {
	o := outcomeOf(hunk)
	for _, piece := range hunk.Pieces {
		d.complete(&o, piece)
	}
	runs := findRuns(o.lines, d.lines)
	isWhole := len(runs) == 1 && runs[0].length == len(o.lines)
	if runs == nil || !isWhole && d.isYetToGet(hunk, runs) {
		return nil
	}
	for _, r := range slices.Backward(runs) { // so that the others stay in place
		var lines []changes.Line
		var origins []int
		restore := func(removed []changes.Line) {
			lines = append(lines, removed...)
			origins = append(origins, slices.Repeat([]int{putBack}, len(removed))...)
		}
		for i := r.inHunk; i < r.inHunk+r.length; i++ {
			// At a run's start a removal may not have happened in this clone.
			if i > r.inHunk || o.isAdded[i] {
				restore(o.removed[i])
			}
			origin := d.origins[r.inFile+i-r.inHunk]
			if !o.isAdded[i] || isBlind {
				lines = append(lines, o.lines[i])
				origins = append(origins, origin)
			}
			if o.isAdded[i] && origin != putBack {
				added = append(added, origin)
			}
		}
		d.lines = slices.Replace(d.lines, r.inFile, r.inFile+r.length, lines...)
		d.origins = slices.Replace(d.origins, r.inFile, r.inFile+r.length, origins...)
	}
	return added
}

// isYetToGet reports whether the file is still as a hunk found it, as on another branch or at an older commit.
// It then has all the lines from before the hunk, and they outweigh the runs from after it.
func (d *draft) isYetToGet(hunk changes.Hunk, after []run) bool {
	var before []changes.Line
	for _, line := range hunk.Lines {
		if line.Role() != changes.Added {
			before = append(before, line.Text())
		}
	}
	weightAfter := 0
	for _, r := range after {
		weightAfter += r.weight
	}
	runs := findRuns(before, d.lines)
	return len(runs) == 1 && runs[0].length == len(before) && runs[0].weight > weightAfter
}

// complete is for an edit that replaced "retries = 3" with "retries = 5" in the middle of a line.
// If just one line of the file holds that piece, it stands for that line.
func (d *draft) complete(o *outcome, piece changes.Piece) {
	logged := changes.LineOf(piece.After)
	at := slices.Index(o.lines, logged)
	if at < 0 || logged.Weight() < telling || slices.Contains(d.lines, logged) {
		return
	}
	var holders []string
	for _, origin := range d.origins {
		if origin != putBack && strings.Contains(d.squeezed[origin], piece.After) {
			holders = append(holders, d.squeezed[origin])
		}
	}
	if len(holders) != 1 {
		return
	}
	o.lines[at] = changes.LineOf(holders[0])
	for _, removed := range o.removed {
		if i := slices.Index(removed, changes.LineOf(piece.Before)); i >= 0 {
			removed[i] = changes.LineOf(strings.Replace(holders[0], piece.After, piece.Before, 1))
		}
	}
}
