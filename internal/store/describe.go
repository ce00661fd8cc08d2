package store

import (
	"cmp"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// Ends is what the two ends of any log say.
type Ends struct {
	_ struct{} `cbor:",toarray"`
	// Prompt is the person's first request, or an agent's task, as a title.
	Prompt               string
	StartedAt, UpdatedAt event.Time
	// State is how the last turn ended: "completed", "failed", "cancelled", or "" if it has not.
	State string
}

// AgentInfo returns the ends as the description of an agent, labelled by its task.
func (e Ends) AgentInfo() AgentInfo {
	return AgentInfo{Label: e.Prompt, State: e.State, StartedAt: e.StartedAt, UpdatedAt: e.UpdatedAt}
}

// DescribeAgent describes an agent by the two ends of its log. For isComplete see Snapshot.Ends.
func DescribeAgent(current func() (*Snapshot, error), isComplete func(last *decode.Record) bool) (AgentInfo, error) {
	log, err := current()
	if err != nil {
		return AgentInfo{}, err
	}
	ends, err := log.Ends(isComplete)
	return ends.AgentInfo(), err
}

// Ends reads the log's two ends, once until it changes. If it ends in a compressed file, that file's mtime dates it.
//
// The state comes from the last record that has events. isComplete, which may be nil, is for an agent
// that logs no end of a turn: Claude Code only gives its last reply a stop_reason of "end_turn".
func (s *Snapshot) Ends(isComplete func(last *decode.Record) bool) (Ends, error) {
	return Described(s, func(log *Snapshot) (Ends, error) { return readEnds(log.transcript(), isComplete) })
}

func readEnds(t *transcript.Transcript, isComplete func(last *decode.Record) bool) (Ends, error) {
	var ends Ends
	if err := ends.readStart(t); err != nil {
		return ends, err
	}
	err := ends.readEnd(t, isComplete)
	if err == nil && ends.UpdatedAt == 0 {
		ends.UpdatedAt, err = t.ArchivedAt()
	}
	return ends, err
}

// Start is Ends with only Prompt and StartedAt, for a store that knows the rest from elsewhere.
func (s *Snapshot) Start() (Ends, error) {
	type startKey struct{}
	return Remember(s, startKey{}, func() (Ends, int, error) {
		t := s.transcript()
		start, err := transcript.DescribedAs(t, "start", t.Setting(), func(t *transcript.Transcript) (Ends, error) {
			var ends Ends
			err := ends.readStart(t)
			return ends, err
		})
		return start, len(start.Prompt), err
	})
}

// LastTime returns the time of the last record that has one, or 0. It looks into no compressed file.
func (s *Snapshot) LastTime() (event.Time, error) {
	type lastTime event.Time
	last, err := Described(s, func(log *Snapshot) (lastTime, error) {
		last, err := log.transcript().LastTime()
		return lastTime(last), err
	})
	return event.Time(last), err
}

func (e *Ends) readStart(t *transcript.Transcript) error {
	var opening Opening
	isAgent := t.Dir != ""
	for record, err := range t.End(transcript.Scan{Direction: transcript.Forward}) {
		if err != nil {
			return err
		}
		e.StartedAt = cmp.Or(e.StartedAt, record.At)
		opening.Read(record)
		e.Prompt = opening.Title()
		hasTask := isAgent && opening.FirstWords != ""
		if hasTask || opening.Request != "" {
			break
		}
	}
	return nil
}

func (e *Ends) readEnd(t *transcript.Transcript, isComplete func(last *decode.Record) bool) error {
	records := t.PlainEnd(transcript.Scan{})
	if isAgent := t.Dir != ""; isAgent {
		records = t.End(transcript.Scan{Direction: transcript.Backward}) // only its end has its state
	}
	for record, err := range records {
		if err != nil {
			return err
		}
		e.UpdatedAt = max(e.UpdatedAt, record.At)
		if len(record.Events) == 0 {
			continue
		}
		switch last := &record.Events[len(record.Events)-1]; {
		case last.Topic == event.Error:
			e.State = "failed"
		case last.Topic == event.Interrupt:
			e.State = "cancelled"
		case last.Kind == event.TurnEnd, isComplete != nil && isComplete(record):
			e.State = "completed"
		}
		break
	}
	return nil
}
