// Package changes makes changes.diff: the successful edits of some logs, as one patch.
//
// A scan notes the steps of calls that change files, with the sizes of their hunks but not
// their text. Steps are joined into edits, edits are merged by time, and each file of an
// edit becomes an entry of the patch. Hunks are made again from their record when they are read.
package changes

import (
	"cmp"
	"slices"

	"acpfs/internal/transcript"
)

// Part is a run of the patch.
type Part struct {
	Size   int
	Append func(out []byte) ([]byte, error)
}

// Patch returns the parts of the patch of logs, with paths relative to cwd.
func Patch(cwd string, logs []*transcript.Transcript) ([]Part, error) {
	var edits []*edit
	for _, log := range logs {
		own, err := editsOf(log)
		if err != nil {
			return nil, err
		}
		edits = append(edits, own...)
	}
	edits = withoutCopies(edits)
	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Compare(a.at, b.at) })
	p := plan{cwd: cwd, written: map[string][]*entry{}}
	for _, e := range edits {
		for n := range e.best.files {
			if err := p.add(e, n); err != nil {
				return nil, err
			}
		}
	}
	parts := make([]Part, len(p.entries))
	for i, e := range p.entries {
		parts[i] = e.part()
	}
	return parts, nil
}

// withoutCopies drops the edits that an agent's log repeats from the history that it was given.
func withoutCopies(edits []*edit) []*edit {
	type identity struct {
		id   string
		file fileChange
	}
	firstLog := map[identity]*transcript.Transcript{}
	var kept []*edit
	for _, e := range edits {
		key := identity{e.best.id, e.best.files[0]}
		if firstLog[key] == nil {
			firstLog[key] = e.log
		}
		if firstLog[key] == e.log {
			kept = append(kept, e)
		}
	}
	return kept
}
