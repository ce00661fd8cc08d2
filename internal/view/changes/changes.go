// Package changes makes changes.diff: the net change of some logs' successful edits, as one patch.
//
// It works in two halves. Collecting (steps.go) notes what each section of a log says of the
// calls that change files, as plain data with no file's text. Folding makes the patch of that:
//
//   - edits.go joins steps into edits, and merges the logs by time. ends.go finds their results.
//   - history.go follows each file through its moves.
//   - net.go reads one file's edits again, and works out its first and last state.
//   - entry.go and comment.go write what git reads, and what it skips.
//
// list.go gives the same edits one by one, with the lines that they add and remove, to package blame.
package changes

import (
	"acpfs/internal/log/transcript"
)

// Log is a transcript and the steps of each of its sections, oldest first.
type Log struct {
	Transcript *transcript.Transcript
	Steps      [][]Step
}

// Part is a run of the patch.
type Part struct {
	Size   int
	Cost   int // the bytes of memory that it holds
	Append func(out []byte) ([]byte, error)
}

func heldPart(text string) Part {
	const overhead = 64
	appendText := func(out []byte) ([]byte, error) { return append(out, text...), nil }
	return Part{Size: len(text), Cost: overhead + len(text), Append: appendText}
}

// Patch collects the steps of transcripts, and folds them.
func Patch(cwd string, transcripts []*transcript.Transcript) ([]Part, error) {
	logs := make([]Log, len(transcripts))
	for i, t := range transcripts {
		steps, err := transcript.Digests(t, StepExtractor(&t.Format), condensed)
		if err != nil {
			return nil, err
		}
		logs[i] = Log{t, steps}
	}
	return Fold(cwd, logs)
}

// Fold returns the parts of the patch of logs, with paths relative to cwd: first the comments,
// then an entry for each file. A session's log comes before those of its agents.
func Fold(cwd string, logs []Log) ([]Part, error) {
	edits, err := mergedEdits(logs)
	if err != nil || len(edits) == 0 {
		return nil, err
	}
	engine := logs[0].Transcript.Engine()
	histories, comments := historiesOf(cwd, edits)
	entries, err := entriesOf(engine, histories)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		comments = append(comments, e.comments...)
	}
	parts := commentParts(comments)
	for _, e := range entries {
		if e.part.Size > 0 {
			parts = append(parts, e.part)
		}
	}
	return parts, nil
}
