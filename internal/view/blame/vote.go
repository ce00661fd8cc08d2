package blame

import (
	"path"
	"strings"

	"acpfs/internal/view/changes"
	"acpfs/safeopen"
)

const (
	// enoughFiles settle a vote whatever the rest say. In an old checkout most files may be missing.
	enoughFiles = 5
	// commonWeight is as many letters and digits as unrelated files may share, in lines such as "node_modules/".
	commonWeight = 30
	// longWeight is far more than they do.
	longWeight = 500
)

// winsVote reports whether most of the files that were edited in a logged directory are in the local one,
// and have more in common with it than any two projects might. Having the same name counts as one more file.
func (h *History) winsVote(pair pairing) bool {
	isFound := map[string]bool{} // by every edited path
	var votes, sharedWeight, localWeight int
	for _, log := range h.logs {
		for _, logged := range log.paths {
			below, isBelow := strings.CutPrefix(logged, pair.logged+"/")
			if !isBelow || isFound[logged] {
				continue
			}
			if top, _ := h.rules.Checkout(path.Dir(logged)); len(top) > len(pair.logged) {
				continue // a worktree inside it has a vote of its own
			}
			shared, local := h.compare(mention{log, logged}, safeopen.Root(pair.local), below)
			isFound[logged] = shared > 0
			if shared == 0 {
				continue
			}
			if votes++; votes == enoughFiles {
				return true
			}
			sharedWeight += shared
			localWeight += local
		}
	}
	for _, log := range h.logs {
		for _, logged := range log.gone {
			if !isFound[logged] {
				delete(isFound, logged) // no clone has it
			}
		}
	}
	projects := h.projectsOf(pair)
	if votes > 0 && path.Base(projects.logged) == path.Base(projects.local) {
		return 2*(votes+1) > len(isFound)
	}
	return 2*votes > len(isFound) && sharedWeight > min(commonWeight, localWeight/2)
}

// compare weighs a file on the disk, and those of its lines that a log's edits last showed in a file.
// They share nothing unless that is most of what the edits showed. An earlier state will do if it is
// long, since the clone may be at an older commit.
func (h *History) compare(m mention, clone safeopen.Root, below string) (sharedWeight, localWeight int) {
	// A log has chosen the path, so no link in it is followed.
	if clone == "" || !clone.HasFile(below) {
		return 0, 0
	}
	text, err := clone.ReadFile(below, largestFile)
	if err != nil {
		return 0, 0
	}
	edits := h.editsUnder([]mention{m})
	file, localWeight := linesIn(splitLines(text), edits)
	state := fileState{file: file}
	for i, edit := range edits {
		state.apply(edit.Edit)
		if 2*state.found > state.weight && (state.weight >= longWeight || i == len(edits)-1) {
			return state.found, localWeight
		}
	}
	return 0, localWeight
}

// linesIn returns a file's lines and their weight. The edits' pieces that it holds count among the lines.
func linesIn(text []string, edits []*Edit) (lines map[changes.Line]bool, weight int) {
	lines = make(map[changes.Line]bool, len(text))
	for _, each := range text {
		line := changes.LineOf(each)
		lines[line] = true
		weight += line.Weight()
	}
	squeezed := changes.Squeeze(strings.Join(text, ""))
	for _, edit := range edits {
		for _, hunk := range edit.Hunks {
			for _, piece := range hunk.Pieces {
				if strings.Contains(squeezed, piece.After) {
					lines[changes.LineOf(piece.After)] = true
				}
			}
		}
	}
	return lines, weight
}

// fileState is the lines that edits have shown a file to have, and how much of them a file on the disk has.
type fileState struct {
	file, shown   map[changes.Line]bool
	weight, found int
}

func (s *fileState) apply(edit *changes.Edit) {
	if s.shown == nil || edit.Writes {
		*s = fileState{file: s.file, shown: map[changes.Line]bool{}}
	}
	for _, hunk := range edit.Hunks {
		for _, line := range hunk.Lines {
			s.set(line.Text(), line.Role() != changes.Removed)
		}
	}
}

func (s *fileState) set(line changes.Line, isThere bool) {
	if s.shown[line] == isThere {
		return
	}
	s.shown[line] = isThere
	gain := line.Weight()
	if !isThere {
		gain = -gain
	}
	s.weight += gain
	if s.file[line] {
		s.found += gain
	}
}
