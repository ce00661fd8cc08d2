package changes

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/linediff"
	"acpfs/internal/transcript"
)

// step is what one event says of a call. It holds no text of a file, so all of a log's fit in memory.
type step struct {
	id       string
	isCall   bool
	status   event.Status
	at       event.Time
	position event.Position
	span     transcript.Span
	index    int // among the record's events
	files    []fileChange
}

// fileChange is what a step says of one file.
type fileChange struct {
	path, movedTo    string // as logged
	created, deleted bool
	exact            bool
	size             int    // of the hunks
	digest           uint64 // of the hunks
	hunks            string // only in a step that was read for them
}

var digestSeed = maphash.MakeSeed()

func (s *step) isExact() bool {
	return slices.ContainsFunc(s.files, func(f fileChange) bool { return f.exact })
}

// stepsOf returns the extractor of a format's steps.
func stepsOf(format *decode.Format, withHunks bool) *decode.Extractor[step] {
	extract := func(steps []step, r *decode.Record, c decode.Context) []step {
		format.Decode(r, c)
		if format.Edits.Complete != nil {
			format.Edits.Complete(r, c)
		}
		for i := range r.Events {
			e := &r.Events[i]
			if !isOwnCall(e) {
				continue
			}
			files := filesOf(e, r.Abridged, withHunks)
			// With hints the lines between are unseen, so a bare end may be that of another call with the same id.
			mayMatter := format.Edits.Hints == nil && (e.Kind == event.Call || e.Status.Ended())
			endsInItsLine := e.Status.Ended() && hasStep(steps, r.Position, string(e.ID))
			if files == nil && !mayMatter && !endsInItsLine {
				continue
			}
			steps = append(steps, step{
				id: string(e.ID.Clone()), isCall: e.Kind == event.Call,
				status: event.Status(strings.Clone(string(e.Status))),
				at:     r.At, position: r.Position, span: r.Span, index: i, files: files,
			})
		}
		return steps
	}
	return &decode.Extractor[step]{Hints: format.Edits.Hints, Extract: extract}
}

// hasStep reports whether the newest record's steps include one of a call.
func hasStep(steps []step, position event.Position, id string) bool {
	for i := len(steps) - 1; i >= 0 && steps[i].position == position; i-- {
		if steps[i].id == id {
			return true
		}
	}
	return false
}

// isOwnCall is false for a subagent's call in its parent's log, which its own transcript has too.
func isOwnCall(e *event.Event) bool {
	return (e.Kind == event.Call || e.Kind == event.Update) && e.Owner == ""
}

func filesOf(e *event.Event, isAbridged, withHunks bool) []fileChange {
	diffs := e.Diffs
	changesFile := e.ToolKind == "edit" || e.ToolKind == "delete" || e.ToolKind == "move"
	if len(diffs) == 0 && changesFile {
		diffs = []event.Diff{{Deleted: e.ToolKind == "delete"}}
	}
	var files []fileChange
	for _, diff := range diffs {
		file := fileChange{
			path:    cmp.Or(diff.Path, e.Path, e.Subject).Clone().Plain(),
			movedTo: diff.MovedTo.Clone().Plain(),
			created: diff.Created,
			deleted: diff.Deleted,
		}
		if !isAbridged {
			file.hunks, file.exact = hunksOf(&diff)
		}
		file.size = len(file.hunks)
		file.digest = maphash.String(digestSeed, file.hunks)
		if !withHunks {
			file.hunks = ""
		}
		files = append(files, file)
	}
	return slices.CompactFunc(files, func(a, b fileChange) bool { return a == b })
}

// hunksOf returns a change as git takes it, if it is exact in the sense of event.Diff.
func hunksOf(d *event.Diff) (hunks string, exact bool) {
	if d.WholeFile && d.Unified == "" {
		return linediff.Hunks(d.Old.Plain(), d.New.Plain()), true
	}
	if !d.Verbatim {
		return "", false
	}
	hunks = d.Unified.Plain()
	if !linediff.AreHunks(hunks) {
		return "", false
	}
	return strings.Clone(hunks), true
}

// readHunks reads a step's record again, for the hunks of its nth file.
func readHunks(t *transcript.Transcript, s *step, n int) (string, error) {
	steps, err := transcript.Extract(t, stepsOf(&t.Format, true), s.span)
	if err != nil {
		return "", err
	}
	for _, again := range steps {
		isSameEvent := again.position == s.position && again.index == s.index
		if isSameEvent && n < len(again.files) && again.files[n].digest == s.files[n].digest {
			return again.files[n].hunks, nil
		}
	}
	return "", transcript.ErrStale
}
