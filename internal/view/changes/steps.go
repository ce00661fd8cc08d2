package changes

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/linediff"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// Step is what one event says of a call. It is plain data, the same in every process. It holds
// no text of a file, so all of a log's fit in memory.
type Step struct {
	ID       string
	IsCall   bool
	Status   event.Status
	At       event.Time
	Position event.Position
	Span     transcript.Span
	Event    int // its index among the record's events
	Files    []FileChange
}

// FileChange is what a step says of one file.
type FileChange struct {
	Diff             int    // its index among the event's diffs
	Path, MovedTo    string // as logged
	Created, Deleted bool
	Form             Form
	Before, After    BlobID // of the file, in the form WholeFile
	Hunks            BlobID // in the form OnlyHunks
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
			endsInItsLine := e.Status.Ended() && hasStep(steps, r.Position, string(e.ID))
			if files == nil && !mayMatter && !endsInItsLine {
				continue
			}
			steps = append(steps, Step{
				ID: string(e.ID.Clone()), IsCall: e.Kind == event.Call,
				Status: event.Status(strings.Clone(string(e.Status))),
				At:     r.At, Position: r.Position, Span: r.Span, Event: i, Files: files,
			})
		}
		return steps
	}
	return &decode.Extractor[Step]{Hints: format.Edits.Hints, Extract: extract}
}

func decodeEdits(format *decode.Format, r *decode.Record, c decode.Context) {
	format.Decode(r, c)
	if format.Edits.Complete != nil {
		format.Edits.Complete(r, c)
	}
}

// hasStep reports whether the newest record's steps include one of a call.
func hasStep(steps []Step, position event.Position, id string) bool {
	for i := len(steps) - 1; i >= 0 && steps[i].Position == position; i-- {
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

func filesOf(e *event.Event, isAbridged bool) []FileChange {
	diffs := e.Diffs
	changesFile := e.ToolKind == "edit" || e.ToolKind == "delete" || e.ToolKind == "move"
	if len(diffs) == 0 && changesFile {
		diffs = []event.Diff{{Deleted: e.ToolKind == "delete"}}
	}
	var files []FileChange
	for i, diff := range diffs {
		file := FileChange{
			Diff:    i,
			Path:    cmp.Or(diff.Path, e.Path, e.Subject).Clone().Plain(),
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
		f.Hunks = blobID(logged.hunks)
	}
}

// readTexts reads a step's record again, for the texts of one of its files.
func readTexts(t *transcript.Transcript, s *Step, file *FileChange) (texts, error) {
	extract := func(found []texts, r *decode.Record, c decode.Context) []texts {
		if r.Position != s.Position {
			return found
		}
		if r.Abridged { // any fact has the line read again, whole
			return append(found, texts{})
		}
		decodeEdits(&t.Format, r, c)
		if s.Event >= len(r.Events) || file.Diff >= len(r.Events[s.Event].Diffs) {
			return found
		}
		form, logged := textsOf(&r.Events[s.Event].Diffs[file.Diff])
		again := *file
		again.describe(form, logged)
		if again != *file {
			return found
		}
		return append(found, texts{strings.Clone(logged.before), strings.Clone(logged.after), strings.Clone(logged.hunks)})
	}
	found, err := transcript.Extract(t, &decode.Extractor[texts]{Extract: extract}, s.Span)
	if err != nil {
		return texts{}, err
	}
	if len(found) == 0 {
		return texts{}, transcript.ErrStale
	}
	return found[0], nil
}
