package changes

import (
	"cmp"
	"hash/maphash"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// edit is a call that changes files.
type edit struct {
	log     *transcript.Transcript
	steps   []*Step
	best    *Step // says most of the change
	status  event.Status
	hasCall bool
	at      event.Time // never before that of its log's previous edit
}

func (e *edit) add(s *Step) {
	e.steps = append(e.steps, s)
	if e.isBetterToldBy(s) {
		e.best = s
	}
	if s.Status.Ended() {
		e.status = s.Status
	}
	e.hasCall = e.hasCall || s.IsCall
}

func (e *edit) isBetterToldBy(s *Step) bool {
	if s.Files == nil {
		return false
	}
	if e.best == nil || s.isExact() {
		return true
	}
	return !e.best.isExact() && !s.IsCall // a call may be logged after its result
}

// mergedEdits returns the edits of all logs, oldest first.
func mergedEdits(logs []Log) ([]*edit, error) {
	var edits []*edit
	for _, log := range logs {
		own, err := editsOf(log)
		if err != nil {
			return nil, err
		}
		edits = append(edits, own...)
	}
	if len(logs) > 1 {
		edits = withoutCopies(edits)
	}
	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Compare(a.at, b.at) })
	return edits, nil
}

// withoutCopies drops the edits that an agent's log repeats from the history that it was given.
func withoutCopies(edits []*edit) []*edit {
	type identity struct {
		id   string
		file uint64 // a hash, which is a tenth of the size
	}
	seed := maphash.MakeSeed()
	firstLog := map[identity]*transcript.Transcript{}
	var kept []*edit
	for _, e := range edits {
		key := identity{e.best.ID, maphash.Comparable(seed, e.best.Files[0])}
		if firstLog[key] == nil {
			firstLog[key] = e.log
		}
		if firstLog[key] == e.log {
			kept = append(kept, e)
		}
	}
	return kept
}

// editsOf returns a log's edits that have not failed, oldest first.
func editsOf(log Log) ([]*edit, error) {
	t := log.Transcript
	edits := joinSteps(t, log.Steps)
	if t.Format.Edits.Hints != nil {
		if err := findEnds(t, edits); err != nil {
			return nil, err
		}
	}
	edits = slices.DeleteFunc(edits, func(e *edit) bool { return e.status == event.Failed })
	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Compare(a.best.Position, b.best.Position) })
	var clock event.Time
	for _, e := range edits {
		clock = max(clock, e.best.At)
		e.at = clock
	}
	return edits, nil
}

func joinSteps(t *transcript.Transcript, sections [][]Step) []*edit {
	var edits []*edit
	newest := map[string]*edit{}
	for _, steps := range sections {
		for i := range steps {
			s := &steps[i]
			e := newest[s.ID]
			if e == nil || s.ID == "" || e.isFollowedBy(s) {
				e = &edit{log: t}
				newest[s.ID] = e
				edits = append(edits, e)
			}
			e.add(s)
		}
	}
	return slices.DeleteFunc(edits, func(e *edit) bool { return e.best == nil })
}

// isFollowedBy reports whether a step starts another call with the edit's id.
func (e *edit) isFollowedBy(s *Step) bool {
	if !s.IsCall || !e.hasCall {
		return false
	}
	if e.status.Ended() || e.best == nil {
		return true
	}
	isAnnouncedAgain := e.best.isExact() && slices.Equal(e.best.Files, s.Files)
	return !isAnnouncedAgain
}
