package pages

import (
	"iter"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
)

// EarlierCalls names the calls that started before a section. However many are asked for,
// it reads the records before the section once, and only as far as it must.
type EarlierCalls struct {
	next  func() (*transcript.Record, error, bool)
	names markdown.CallNames
	reach lookBackReach
	// Stop ends the reading, and must be called.
	Stop func()
	// Err is a read that failed, so that a name may be missing.
	Err error
}

// CallsBefore returns the calls that started before a place.
func CallsBefore(t *transcript.Transcript, place transcript.Place) *EarlierCalls {
	before := transcript.Span{From: t.All().From, To: place}
	next, stop := iter.Pull2(t.Records(transcript.Scan{Span: before, Direction: transcript.Backward}))
	return &EarlierCalls{next: next, Stop: stop}
}

// Find returns names that include a call's, if its start is within reach.
func (c *EarlierCalls) Find(key event.CallKey) *markdown.CallNames {
	for !c.names.HasStart(key) && !c.names.Complete && !c.reach.isSpent() {
		record, err, more := c.next()
		if !more || err != nil {
			c.fail(err)
			break
		}
		c.names.LookAt(&record.Record)
		c.reach.spend(record)
	}
	return &c.names
}

func (c *EarlierCalls) fail(err error) {
	c.names.Complete = true
	if !transcript.IsUnreadable(err) {
		c.Err = err
	}
}

// lookBackReach counts what a look-back for names has read.
type lookBackReach struct{ records, bytes int64 }

func (r *lookBackReach) spend(record *transcript.Record) {
	r.records++
	r.bytes += record.Size
}

func (r *lookBackReach) isSpent() bool {
	return r.records >= decode.LookBackRecords || r.bytes >= decode.LookBackBytes
}
