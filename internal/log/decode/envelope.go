package decode

import (
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Envelope names the keys that a log's lines have in common. For
//
//	{"type":"user.message","timestamp":"2026-01-02T03:04:05Z","data":{...}}
//
// it is &Envelope{Type: "type", Time: "timestamp", Body: "data"}. Any key but Type may be left out.
type Envelope struct {
	Type jsonv.Text
	// Time holds an RFC 3339 time, or Unix milliseconds.
	Time       jsonv.Text
	ID, Parent jsonv.Text
	// Agent names a line's subagent, in a log that several agents write to.
	Agent jsonv.Text
	// Body holds the rest, in a log whose every line has it under one key.
	Body jsonv.Text

	indexesByType sync.Map // of jsonv.Text to *Index
}

// Line is what a line has under the keys of its Envelope.
type Line struct {
	Type, ID, Agent         jsonv.Text
	Timestamp, Parent, Body jsonv.Value
}

// Time returns the line's time, or 0.
func (l Line) Time() event.Time { return timeIn(l.Timestamp) }

func timeIn(timestamp jsonv.Value) event.Time {
	if timestamp.IsString() {
		return event.ParseTime(timestamp.Text())
	}
	return event.TimeOf(timestamp)
}

// Of reads a record's line. It is quicker than Parse.
func (e *Envelope) Of(r *Record) Line { return e.OfMembers(r.Members()) }

// OfMembers reads a line whose members are known.
func (e *Envelope) OfMembers(members []jsonv.Member) Line {
	var l Line
	for _, member := range members {
		e.take(&l, member.Key, member.Value)
	}
	return l
}

// Parse reads any line, such as one that a look-back has found.
func (e *Envelope) Parse(line jsonv.Value) Line {
	var l Line
	for key, value := range line.Members() {
		e.take(&l, key, value)
	}
	return l
}

func (e *Envelope) take(l *Line, key jsonv.Text, value jsonv.Value) {
	switch key {
	case "": // it would match each key that the envelope leaves out
	case e.Type:
		l.Type = value.Text()
	case e.Time:
		l.Timestamp = value
	case e.ID:
		l.ID = value.Text()
	case e.Parent:
		l.Parent = value
	case e.Agent:
		l.Agent = value.Text()
	case e.Body:
		l.Body = value
	}
}

// TimeOf returns a line's time, or 0, and reads no further than that.
func (e *Envelope) TimeOf(line jsonv.Value) event.Time {
	if e.Time == "" {
		return 0
	}
	return timeIn(line.Get(e.Time))
}

// IsRecord reports whether an object has a type, and the time and body that the envelope names.
func (e *Envelope) IsRecord(object jsonv.Value) bool {
	l := e.Parse(object)
	_, hasMilliseconds := l.Timestamp.Number()
	hasTime := e.Time == "" || l.Timestamp.IsString() || hasMilliseconds
	hasBody := e.Body == "" || l.Body != ""
	return l.Type != "" && hasTime && hasBody
}

// wordOf returns a type or a key in its quotes. Both {"type":"abort"} and {"id": 7, "type": "abort"} hold
// "abort", so a search for that misses no line. Names are compared as logged, so escapes hide none either.
func wordOf(name jsonv.Text) string { return `"` + string(name) + `"` }

// Index returns an index of the lines of one type, under the keys that keysOf appends.
func (e *Envelope) Index(lineType jsonv.Text, keysOf func(keys []jsonv.Text, l Line) []jsonv.Text) *Index {
	return LinesBy(func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text {
		if l := e.Parse(line); l.Type == lineType {
			return keysOf(keys, l)
		}
		return keys
	}, wordOf(lineType))
}

// OfType returns the index that has the lines of one type under "". It is the same one at each call.
func (e *Envelope) OfType(lineType jsonv.Text) *Index {
	index, isKnown := e.indexesByType.Load(lineType)
	if !isKnown {
		own := lineType.Clone()
		hasType := func(line jsonv.Value) bool { return line.Get(e.Type).Text() == own }
		index, _ = e.indexesByType.LoadOrStore(own, LinesWhere(hasType, wordOf(own)))
	}
	return index.(*Index)
}

// IndexByID returns an index of all lines under their ids.
func (e *Envelope) IndexByID() *Index {
	return LinesBy(func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text {
		if id := line.Get(e.ID).Text(); id != "" {
			return append(keys, id)
		}
		return keys
	}, wordOf(e.ID))
}
