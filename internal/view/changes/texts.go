package changes

import (
	"strings"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// loggedDiff is a diff of an event, in memory of its own.
type loggedDiff struct {
	form Form
	texts
}

type diffsKey struct {
	position event.Position
	event    int32
}

// readTexts reads a step's record again, for the texts of one of its files.
func readTexts(t *transcript.Transcript, s *Step, file *FileChange) (texts, error) {
	diffs, err := diffsOf(t, s)
	if err != nil {
		return texts{}, err
	}
	if int(file.Diff) >= len(diffs) {
		return texts{}, transcript.ErrStale
	}
	logged := diffs[file.Diff]
	again := *file
	again.describe(logged.form, logged.texts)
	if again != *file {
		return texts{}, transcript.ErrStale
	}
	return logged.texts, nil
}

// diffsOf remembers those of a patch that changes several files, or it would be decoded once for each.
func diffsOf(t *transcript.Transcript, s *Step) ([]loggedDiff, error) {
	if len(s.Files) == 1 {
		return readDiffs(t, s)
	}
	return cache.Load(t.Rendered(), diffsKey{s.Position, s.Event}, func() (diffs []loggedDiff, cost int, err error) {
		const overhead = 64
		diffs, err = readDiffs(t, s)
		for _, diff := range diffs {
			cost += overhead + len(diff.before) + len(diff.after) + len(diff.hunks)
		}
		return diffs, cost, err
	})
}

func readDiffs(t *transcript.Transcript, s *Step) ([]loggedDiff, error) {
	extract := func(found []loggedDiff, r *decode.Record, c decode.Context) []loggedDiff {
		if r.Position != s.Position {
			return found
		}
		if r.Abridged { // any fact has the line read again, whole
			return append(found, loggedDiff{})
		}
		decodeEdits(&t.Format, r, c)
		if int(s.Event) >= len(r.Events) {
			return found
		}
		for _, diff := range r.Events[s.Event].Diffs {
			form, logged := textsOf(&diff)
			own := texts{strings.Clone(logged.before), strings.Clone(logged.after), strings.Clone(logged.hunks)}
			found = append(found, loggedDiff{form, own})
		}
		return found
	}
	return transcript.Extract(t, &decode.Extractor[loggedDiff]{Extract: extract}, s.Span)
}
