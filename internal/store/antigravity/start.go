package antigravity

import (
	"fmt"
	"io"
	"path"

	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// firstStep is what a log's first line says. It is empty if there is none.
type firstStep struct {
	Number int64
	At     event.Time
	// Sender is set if the step is a message, as a subagent's task is.
	Sender string
}

func readFirstStep(log *safeopen.File) (firstStep, error) {
	var first firstStep
	for _, line := range store.FirstObjects(io.NewSectionReader(log, 0, store.MaxWholeLine), 1) {
		first.Number = line.Get(stepKey).Int()
		first.At = envelope.TimeOf(line)
		if line.Get("type").Text() == systemMessage {
			first.Sender = messageIn(line.Get("content").Copy()).sender
		}
	}
	return first, nil
}

func parentOf(file store.File) string {
	if listed, isListed := summariesOf(file)[file.ID]; isListed {
		return listed.parent
	}
	first, _ := store.ReadOnce(file, readFirstStep)
	if first.Number > 0 {
		return "" // the log has lost its start, and the message may be a subagent's report
	}
	return first.Sender
}

// stepsBeforeFullLog is for a full log that has only the last steps, as after an upgrade of the
// client. The short log has the others.
func stepsBeforeFullLog(file store.File) ([]store.Segment, error) {
	if path.Base(file.Name) != fullLog || !file.Root.HasFile(path.Join(path.Dir(file.Name), shortLog)) {
		return nil, nil
	}
	first, err := store.ReadOnce(file, readFirstStep)
	if isWhole := first.At != 0 && first.Number == 0; isWhole || err != nil {
		return nil, err
	}
	short, err := file.Beside(shortLog)
	if err != nil {
		return nil, err
	}
	last, err := store.Remember(short, first, func() (event.Position, int, error) {
		last, err := store.Answer(short, fmt.Sprint("before ", first), first.lastPositionBefore)
		return last, 0, err
	})
	if last == 0 || err != nil {
		return nil, err
	}
	return short.SegmentsBetween(0, last)
}

// lastPositionBefore goes by the time as well as the number, since a rewind gives old numbers to new steps.
func (s firstStep) lastPositionBefore(short *store.Snapshot) (last event.Position, _ error) {
	for r, err := range short.Find(nil) {
		if err != nil {
			return 0, err
		}
		at := envelope.Of(r).Time()
		if s.At != 0 && (at > s.At || at == s.At && r.Member(stepKey).Int() >= s.Number) {
			break
		}
		last = r.Position
	}
	return last, nil
}
