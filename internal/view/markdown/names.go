package markdown

import "acpfs/internal/event"

// CallNames is what a run of records says of the names of its calls.
type CallNames struct {
	calls map[event.CallKey]*call
	// Complete is set once no older record can name a call.
	Complete bool
}

// LookAt takes the names from a record. Records come newest first.
func (n *CallNames) LookAt(record *event.Record) {
	if n.calls == nil {
		n.calls = map[event.CallKey]*call{}
	}
	for i := len(record.Events) - 1; i >= 0; i-- {
		e := &record.Events[i]
		if e.Resets {
			n.Complete = true
			return
		}
		if !isCallOrUpdate(e) {
			continue
		}
		key := e.CallKey()
		if n.calls[key] == nil {
			n.calls[key] = new(call)
		}
		if c := n.calls[key]; !c.startFound {
			c.takeName(e)
		}
	}
}

// HasStart reports whether the start of a call has been looked at.
func (n *CallNames) HasStart(key event.CallKey) bool {
	c := n.calls[key]
	return c != nil && c.startFound
}

// name gives a call whatever is known of its name.
func (n *CallNames) name(key event.CallKey, c *call) {
	if known := n.calls[key]; known != nil {
		c.takeName(&known.Event)
		c.startFound = known.startFound
	}
}
