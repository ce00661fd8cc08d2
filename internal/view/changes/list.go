package changes

import (
	"cmp"
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// Edit is what one successful call did to one file, however little of that is logged.
type Edit struct {
	_      struct{} `cbor:",toarray"`
	CallID string
	At     event.Time
	// Start is the call's first record, and Diff the first that shows its lines.
	Start, Diff   event.Position
	Path, MovedTo string // as logged
	Deleted       bool
	// Writes is set if the added lines are the whole file. With Blind the log does not say what that was before.
	Writes, Blind bool
	Hunks         []Hunk
}

// Count returns how many of the edit's lines have a role.
func (e *Edit) Count(role Role) (count int) {
	for _, hunk := range e.Hunks {
		for _, line := range hunk.Lines {
			if line.Role() == role {
				count++
			}
		}
	}
	return count
}

// Edits returns a log's edits, oldest first.
func Edits(t *transcript.Transcript) ([]Edit, error) {
	return wholeDigest(t, "edits", costOfEdits, func() ([]Edit, error) { return listEdits(t) })
}

// EditedPaths returns the paths in a log's Edits, which is far less to read. With each it says whether a
// file was left there, and not deleted or moved away.
func EditedPaths(t *transcript.Transcript) (map[string]bool, error) {
	const pathCost = 160
	cost := func(paths map[string]bool) int { return pathCost * len(paths) }
	return wholeDigest(t, "edited paths", cost, func() (map[string]bool, error) {
		edits, err := Edits(t)
		isLeft := map[string]bool{}
		for _, edit := range edits {
			isLeft[edit.Path] = false
			isLeft[cmp.Or(edit.MovedTo, edit.Path)] = !edit.Deleted
		}
		return isLeft, err
	})
}

type wholeKey string

// wholeDigest keeps what is folded from all sections. A call's result may lie in another section than the call.
func wholeDigest[V any](t *transcript.Transcript, name string, cost func(V) int, work func() (V, error)) (V, error) {
	return cache.Load(t.Current(), wholeKey(name), func() (value V, bytes int, err error) {
		all, err := t.Extent()
		if err != nil {
			return value, 0, err
		}
		value, err = transcript.Digest(t, transcript.Key{Name: name, Span: all}, work)
		return value, cost(value), err
	})
}

func costOfEdits(edits []Edit) (cost int) {
	const editCost, hunkCost, lineCost = 256, 96, 8
	for i := range edits {
		cost += editCost
		for _, hunk := range edits[i].Hunks {
			cost += hunkCost + lineCost*cap(hunk.Lines)
		}
	}
	return cost
}

// linedStep is a step with its files' lines. Its Edits say nothing of the call.
type linedStep struct {
	Step  Step
	Edits []Edit
}

func linedStepExtractor(format *decode.Format) *decode.Extractor[linedStep] {
	steps := StepExtractor(format)
	extract := func(found []linedStep, r *decode.Record, c decode.Context) []linedStep {
		before := stepsEndingAt(found, r.Span.From)
		for _, step := range steps.Extract(before, r, c)[len(before):] {
			found = append(found, linedStep{step, editsIn(&r.Events[step.Event], r.Abridged)})
		}
		return found
	}
	return &decode.Extractor[linedStep]{Hints: steps.Hints, Extract: extract}
}

// stepsEndingAt returns the steps of the line before a place. The next line may have their results.
func stepsEndingAt(found []linedStep, place transcript.Place) (steps []Step) {
	for i := len(found) - 1; i >= 0 && found[i].Step.Span.To == place; i-- {
		steps = append(steps, found[i].Step)
	}
	return steps
}

// editsIn joins an event's several replacements in one file.
func editsIn(e *event.Event, isAbridged bool) (edits []Edit) {
	for _, diff := range loggedDiffs(e) {
		path := pathOf(e, &diff)
		if len(edits) == 0 || edits[len(edits)-1].Path != path {
			edits = append(edits, Edit{Path: path, MovedTo: diff.MovedTo.Clone().Plain(), Deleted: diff.Deleted})
		}
		if isAbridged || cmp.Or(diff.Unified, diff.Old, diff.New) == "" {
			continue
		}
		edit := &edits[len(edits)-1]
		hasOnlyNew := diff.Unified == "" && diff.Old == ""
		edit.Writes = edit.Hunks == nil && (hasOnlyNew || diff.Created)
		edit.Blind = edit.Writes && hasOnlyNew && !diff.WholeFile
		edit.Hunks = append(edit.Hunks, hunksOf(&diff)...)
	}
	return edits
}

func listEdits(t *transcript.Transcript) ([]Edit, error) {
	sections, err := transcript.Digests(t, linedStepExtractor(&t.Format), withCost)
	if err != nil {
		return nil, err
	}
	lined := slices.Concat(sections...)
	steps := make([]Step, len(lined))
	editsOfStep := map[*Step][]Edit{}
	for i := range lined {
		steps[i] = lined[i].Step
		editsOfStep[&steps[i]] = lined[i].Edits
	}
	calls, err := editsOf(Log{t, [][]Step{steps}})
	var edits []Edit
	for _, call := range calls {
		if call.status.Ended() { // and has not failed: a store may keep no results
			edits = append(edits, call.listed(editsOfStep)...)
		}
	}
	return edits, err
}

func withCost(steps []linedStep) (same []linedStep, cost int) {
	const stepCost = 256
	for i := range steps {
		cost += stepCost + costOfEdits(steps[i].Edits)
	}
	return steps, cost
}

// listed returns the call's edit of each file.
func (e *edit) listed(editsOfStep map[*Step][]Edit) []Edit {
	hasLines := func(s *Step) bool {
		return slices.ContainsFunc(editsOfStep[s], func(edit Edit) bool { return edit.Hunks != nil })
	}
	first := e.best
	if i := slices.IndexFunc(e.steps, hasLines); i >= 0 {
		first = e.steps[i]
	}
	fullest := e.best
	if !fullest.isExact() && !hasLines(fullest) { // as a result that only names the file
		fullest = first
	}
	var edits []Edit
	for _, edit := range editsOfStep[fullest] {
		edit.CallID = e.best.ID
		edit.At = e.at
		edit.Start = e.steps[0].Position
		edit.Diff = first.Position
		if edit.Path != "" {
			edits = append(edits, edit)
		}
	}
	return edits
}
