package event

import (
	"hash/maphash"
	"time"

	"acpfs/internal/base/jsonv"
)

// Position is a positive integer that grows through a transcript and is known
// without reading what lies before: acpmux's seq, or else a byte offset plus one.
type Position int64

// Time is Unix milliseconds, or 0 where a log does not say.
type Time int64

// ParseTime reads an RFC 3339 time.
func ParseTime(text jsonv.Text) Time {
	parsed, err := time.Parse(time.RFC3339, string(text))
	if err != nil {
		return 0
	}
	return Time(parsed.UnixMilli())
}

// TimeOf reads Unix milliseconds. A time outside the years 1970 to 9999 is unknown.
func TimeOf(value jsonv.Value) Time {
	const year10000 = 253402300800000
	if ms := value.Int(); ms > 0 && ms < year10000 {
		return Time(ms)
	}
	return 0
}

// UTC returns the time as the standard library's.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// String returns the time in RFC 3339, or "" if it is unknown.
func (t Time) String() string {
	if t == 0 {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// Record is one source line with everything made from it.
type Record struct {
	Position Position
	At       Time
	Line     jsonv.Value // as logged, unless Abridged; "" if the record is only damage
	Size     int64       // of the line as logged
	Abridged bool        // the line is too long to hold, and its long strings were cut
	Cut      bool        // abridging has taken something from the events too
	Events   []Event

	Native Native
}

// Native is set for a line that has the shape of events/ already.
type Native struct {
	Dir, Kind jsonv.Text
	Shown     bool        // its kind is a transcript's, so events/ passes it on
	Params    jsonv.Value // of a session/update
}

// Add appends an event. The result is the record's own, and can be filled in until the next Add.
func (r *Record) Add(e Event) *Event {
	r.Events = append(r.Events, e)
	return &r.Events[len(r.Events)-1]
}

// Picture returns the attachment that NamePictures has given a File, or nil.
func (r *Record) Picture(file string) *Attachment {
	for i := range r.Events {
		attachments := r.Events[i].Attachments
		for j := range attachments {
			if attachments[j].File == file {
				return &attachments[j]
			}
		}
	}
	return nil
}

// Reset empties the record but keeps its memory.
func (r *Record) Reset() {
	*r = Record{Events: r.Events[:0]}
}

// Flow is a record's part in streamed messages: a chunk of the message that the
// value stands for, or one of the constants.
type Flow uint64

// The parts of records that are not chunks.
const (
	Passes Flow = iota // may lie between two chunks of one message
	Breaks             // ends any message
)

// Flow returns the record's part in streamed messages.
func (r *Record) Flow() Flow {
	flow := Passes
	for i := range r.Events {
		if part := r.Events[i].Flow(); part != Passes {
			flow = part
		}
	}
	return flow
}

// Flow returns the event's part in streamed messages.
func (e *Event) Flow() Flow {
	switch {
	case e.Kind == Update || e.Owner != "":
		return Passes
	case e.Streamed:
		return Flow(maphash.String(seed, string(e.ID))<<8 | uint64(e.Kind)<<2)
	}
	return Breaks
}

// CallKey identifies a call among those since the last reset. It outlives the line.
type CallKey uint64

// CallKey returns the key of the call that the event starts or updates.
func (e *Event) CallKey() CallKey {
	key := maphash.String(seed, string(e.ID))
	if e.Owner != "" {
		key = key*31 + maphash.String(seed, string(e.Owner))
	}
	return CallKey(key)
}

var seed = maphash.MakeSeed()
