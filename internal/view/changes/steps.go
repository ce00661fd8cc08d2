package changes

import (
	"cmp"
	"slices"
	"unique"

	"acpfs/internal/base/linediff"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// Step is what one event says of a call. It is plain data, the same in every process. It holds
// no text of a file, so all of a log's fit in memory.
type Step struct {
	ID       string
	Status   event.Status
	At       event.Time
	Position event.Position
	Span     transcript.Span
	Files    []FileChange
	Event    int32 // its index among the record's events
	IsCall   bool
}

// FileChange is what a step says of one file.
type FileChange struct {
	Path, MovedTo    string // as logged
	Diff             int32  // its index among the event's diffs
	Created, Deleted bool
	Form             Form
	// Before and After are the ids of the file in the form WholeFile. In the form OnlyHunks, After is that of the hunks.
	Before, After BlobID
}

// Form says how much of a change is logged. The last two are exact in the sense of event.Diff.
type Form uint8

// The forms of a change.
const (
	InPart Form = iota
	OnlyHunks
	WholeFile
)

// texts is what a FileChange has the ids of.
type texts struct{ before, after, hunks string }

func (s *Step) isExact() bool {
	return slices.ContainsFunc(s.Files, func(f FileChange) bool { return f.Form != InPart })
}

// StepExtractor returns the extractor of a format's steps, for any section of a log.
func StepExtractor(format *decode.Format) *decode.Extractor[Step] {
	extract := func(steps []Step, r *decode.Record, c decode.Context) []Step {
		decodeEdits(format, r, c)
		for i := range r.Events {
			e := &r.Events[i]
			if !isOwnCall(e) {
				continue
			}
			files := filesOf(e, r.Abridged)
			// With hints the lines between are unseen, so a bare end may be that of another call with the same id.
			mayMatter := format.Edits.Hints == nil && (e.Kind == event.Call || e.Status.Ended())
			isSureEnd := e.Status.Ended() && hasStepBeside(steps, r, string(e.ID))
			if files == nil && !mayMatter && !isSureEnd {
				continue
			}
			steps = append(steps, Step{
				ID: string(e.ID.Clone()), IsCall: e.Kind == event.Call,
				Status: unique.Make(e.Status).Value(),
				At:     r.At, Position: r.Position, Span: r.Span, Event: int32(i), Files: files,
			})
		}
		return steps
	}
	return &decode.Extractor[Step]{Hints: format.Edits.Hints, Extract: extract}
}

// condensed drops each step that says nothing once the next of its call has come, as a call does beside
// a result with the exact change. It also returns the bytes of memory that the rest hold.
func condensed(steps []Step) (kept []Step, cost int) {
	newest := map[string]*Step{}
	for i := range steps {
		s := &steps[i]
		if previous := newest[s.ID]; previous != nil && s.supersedes(previous) {
			s.IsCall = previous.IsCall
			*previous = Step{}
		}
		newest[s.ID] = s
	}
	steps = slices.DeleteFunc(steps, func(s Step) bool { return s.Position == 0 })
	for i := range steps {
		const stepCost, fileCost = 144, 128
		cost += stepCost + fileCost*len(steps[i].Files)
	}
	return append([]Step(nil), steps...), cost
}

func (s *Step) supersedes(previous *Step) bool {
	return s.ID != "" && !s.IsCall && s.isExact() && !previous.Status.Ended() && !previous.isExact()
}

func decodeEdits(format *decode.Format, r *decode.Record, c decode.Context) {
	format.Decode(r, c)
	if format.Edits.Complete != nil {
		format.Edits.Complete(r, c)
	}
}

// hasStepBeside reports whether a call has a step in a record or in the line just before it, so that
// nothing between them is unseen. Benchmark: acpfs cat whole/changes.diff, on claude-270M.
func hasStepBeside(steps []Step, r *decode.Record, id string) bool {
	isBeside := func(s *Step) bool { return s.Position == r.Position || r.Alone && s.Span.To == r.Span.From }
	for i := len(steps) - 1; i >= 0 && isBeside(&steps[i]); i-- {
		if steps[i].ID == id {
			return true
		}
	}
	return false
}

// isOwnCall is false for a subagent's call in its parent's log, which its own transcript has too.
func isOwnCall(e *event.Event) bool {
	return (e.Kind == event.Call || e.Kind == event.Update) && e.Owner == ""
}

// loggedDiffs returns an event's diffs, or one that is not exact for a call that changes a file and has none.
func loggedDiffs(e *event.Event) []event.Diff {
	changesFile := e.ToolKind == "edit" || e.ToolKind == "delete" || e.ToolKind == "move"
	if len(e.Diffs) > 0 || !changesFile {
		return e.Diffs
	}
	diff := event.Diff{Deleted: e.ToolKind == "delete"}
	if e.Title == "Write" {
		diff.New = e.Body
	}
	return []event.Diff{diff}
}

func pathOf(e *event.Event, diff *event.Diff) string {
	return cmp.Or(diff.Path, e.Path, e.Subject).Clone().Plain()
}

func filesOf(e *event.Event, isAbridged bool) []FileChange {
	var files []FileChange
	for i, diff := range loggedDiffs(e) {
		file := FileChange{
			Diff:    int32(i),
			Path:    pathOf(e, &diff),
			MovedTo: diff.MovedTo.Clone().Plain(),
			Created: diff.Created,
			Deleted: diff.Deleted,
		}
		if !isAbridged {
			file.describe(textsOf(&diff))
		}
		files = append(files, file)
	}
	// Several replacements in one file, all known in part, make one comment.
	return slices.CompactFunc(files, func(a, b FileChange) bool {
		a.Diff = b.Diff
		return a == b
	})
}

func textsOf(d *event.Diff) (Form, texts) {
	if d.WholeFile && d.Unified == "" {
		return WholeFile, texts{before: d.Old.Plain(), after: d.New.Plain()}
	}
	if !d.Verbatim {
		return InPart, texts{}
	}
	hunks := d.Unified.Plain()
	if !linediff.AreHunks(hunks) {
		return InPart, texts{}
	}
	return OnlyHunks, texts{hunks: hunks}
}

func (f *FileChange) describe(form Form, logged texts) {
	f.Form = form
	switch form {
	case WholeFile:
		f.Before = blobID(logged.before)
		f.After = blobID(logged.after)
	case OnlyHunks:
		f.After = blobID(logged.hunks)
	}
}
