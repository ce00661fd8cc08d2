package flat

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// commandCollector gathers a section's shell commands. It follows every call, since an agent may announce
// one first and say only in an update what it runs.
type commandCollector struct {
	calls []call
	// open has the index of each call by its id, until ids may be used again.
	open     map[witness]int
	hasReset bool
}

// call is a tool call with its updates folded in, as on a page.
type call struct {
	entry
	subject   jsonv.Text
	isNamed   bool
	isStarted bool
}

func (c *commandCollector) add(record *event.Record, e *event.Event) {
	if e.Resets {
		clear(c.open)
		c.hasReset = true
	}
	if e.Kind != event.Call && e.Kind != event.Update {
		return
	}
	id := newWitness(e.ID)
	index, isOpen := c.open[id]
	if isOpen && e.Kind == event.Update {
		c.calls[index].fold(e)
		return
	}
	next := call{isStarted: e.Kind == event.Call}
	next.entry = entry{Position: record.Position, At: record.At, Witness: id, IsLoose: !next.isStarted && !c.hasReset}
	next.fold(e)
	if isOpen && c.calls[index].isEarlyResult() {
		next.takeOutcome(&c.calls[index].entry)
		c.calls[index] = call{}
	}
	c.open[id] = len(c.calls)
	c.calls = append(c.calls, next)
}

// isEarlyResult is for a client that logs a result just before its call.
func (c *call) isEarlyResult() bool { return !c.isStarted && !c.isNamed }

func (c *call) fold(e *event.Event) {
	if e.Title != "" {
		c.IsCommand = e.IsCommand
		c.isNamed = true
	}
	if e.Subject != "" {
		c.subject = e.Subject.Clone()
	}
	c.takeOutcome(&entry{Outcome: string(jsonv.Text(e.Status).Clone()), ExitCode: e.Exit.Code, HasExit: e.Exit.Known})
}

// takeOutcome applies what a later event says of a command's end.
func (e *entry) takeOutcome(later *entry) {
	e.Outcome = cmp.Or(later.Outcome, e.Outcome)
	if later.HasExit {
		e.ExitCode = later.ExitCode
		e.HasExit = true
	}
}

func (c *commandCollector) result() (digest, []byte) {
	var made digest
	var text texts
	for _, call := range c.calls {
		mayBeCommand := call.IsCommand || call.IsLoose && !call.isNamed
		if mayBeCommand {
			text.put(&call.entry, call.subject)
			made.Entries = append(made.Entries, call.entry)
		}
	}
	return made, text
}
