package catalog

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
)

// Turn is how a live session stands.
type Turn struct {
	// WaitsFor is what the agent needs from the person, or "" while it works.
	WaitsFor Need
	// Call is the one that is pending or running, as in "Bash go test ./...", or "".
	Call string
}

// Need is something that only the person can give. Its values are printed.
type Need string

// The needs.
const (
	Answer Need = "answer" // to a question, or to a request for permission
	Prompt Need = "prompt" // the last turn is over
)

// rank puts first the agent that is held up in the middle of its work.
func (t *Turn) rank() int { return slices.Index([]Need{Answer, Prompt, ""}, t.WaitsFor) }

// needsByStatus has the words of Claude Code and acpmux for a client that waits.
var needsByStatus = map[string]Need{"waiting": Answer, "idle": Prompt, "shell": Prompt, "ready": Prompt}

// readTurn goes by the client's status, and reads the end of the log for what that leaves open.
func (d *Described) readTurn() (Turn, error) {
	need := needsByStatus[d.Info.Status]
	if need == Prompt {
		return Turn{WaitsFor: Prompt}, nil
	}
	log, err := d.Transcript()
	if err != nil {
		return Turn{WaitsFor: need}, err
	}
	last, err := readLastTurn(log)
	if d.Info.Status == store.StatusRunning { // which is all that Codex says, at work or not
		isOfEarlierClient := last.workedAt != 0 && last.workedAt < d.Client().Since
		switch {
		case last.hasEnded, isOfEarlierClient:
			return Turn{WaitsFor: Prompt}, err
		case last.open.asksPerson:
			need = Answer
		}
	}
	return Turn{WaitsFor: need, Call: cmp.Or(last.asked, last.open.String())}, err
}

// lastTurn is what a log's last records say. It takes in their events newest first.
type lastTurn struct {
	hasEnded bool
	// workedAt is when the agent or the person last did anything in it, or 0.
	workedAt event.Time
	// open is the first of the calls that were made together and have no result. Agents run them in that order.
	open call
	// asked is what a request for permission that has no answer is about.
	asked string

	hasWork, hasPermission bool
	calls                  map[string]call // by id
}

// call is what a tool call's events have said of it.
type call struct {
	tool, subject        string
	hasEnded, asksPerson bool
}

func (c call) String() string {
	if strings.Contains(c.tool, c.subject) { // as in ACP's titles
		return c.tool
	}
	return strings.TrimSpace(c.tool + " " + c.subject)
}

func readLastTurn(log *transcript.Transcript) (lastTurn, error) {
	last := lastTurn{calls: map[string]call{}}
	for record, err := range log.PlainEnd(transcript.Scan{}) {
		if err != nil {
			return last, err
		}
		for i := range slices.Backward(record.Events) {
			if isDone := last.take(&record.Events[i], record.At); isDone {
				return last, nil
			}
		}
	}
	return last, nil
}

// take reports whether earlier events can say no more.
func (l *lastTurn) take(e *event.Event, at event.Time) (isDone bool) {
	switch {
	case e.Topic == event.Permission:
		if !l.hasPermission && e.Verb == "asked" {
			l.asked = store.Title(e.Subject)
		}
		l.hasPermission = true
	case e.Owner != "", e.Arrival == event.Queued: // a subagent's work shows as the call that started it
	case e.Kind == event.TurnEnd, e.Topic == event.Interrupt, e.Topic == event.Error:
		l.hasEnded = !l.hasWork
		return true
	case e.Kind == event.Update:
		l.takeCall(e)
	case e.Kind == event.Call:
		l.workAt(at)
		if made := l.takeCall(e); !made.hasEnded {
			l.open = made
		}
	case e.Kind == event.Answer, e.Kind == event.Thought:
		l.workAt(at)
		return l.open != call{}
	case e.Kind.IsSpeech():
		l.workAt(at)
		return e.Arrival == event.AsTurn
	}
	return false
}

func (l *lastTurn) workAt(at event.Time) {
	l.hasWork = true
	l.workedAt = max(l.workedAt, at)
}

// takeCall adds to a call what its later events have not replaced. One that goes on in the background holds nothing up.
func (l *lastTurn) takeCall(e *event.Event) call {
	id := strings.Clone(string(e.ID))
	c := l.calls[id]
	c.tool = cmp.Or(c.tool, store.Title(e.Title))
	c.subject = cmp.Or(c.subject, store.Title(e.Subject))
	c.hasEnded = c.hasEnded || e.Status.Ended() || e.Process != ""
	c.asksPerson = c.asksPerson || e.AsksPerson
	l.calls[id] = c
	return c
}
