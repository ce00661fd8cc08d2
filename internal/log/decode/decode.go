// Package decode is what a kind of store writes to have its lines read: a Format.
//
// Everything in a format is pure. It is called concurrently, for lines in any order,
// and gives the same result for a line however that line was reached. That is what
// lets a page keep its bytes. What needs an earlier line asks the Context for it.
package decode

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// Format says what a store's lines mean. A Schema fills in most of it. Only Decode and IsRecord are required.
type Format struct {
	// Decode adds a line's time and events to its record.
	Decode func(r *Record, c Context)
	// IsRecord is for a line that a crash cut short, and to which the next was appended. Of the
	// objects in it, it tells a whole record from one that was nested in the broken one.
	IsRecord func(object jsonv.Value) bool

	// Omitted is all that Decode leaves out on purpose.
	Omitted *Omissions

	// Envelope says where a line's type and time are. Look-backs that go by either need it.
	Envelope *Envelope
	// Numbering is for lines that carry their positions. Without it a position is a byte
	// offset plus one, plus SegmentStride for each earlier segment.
	Numbering Numbering
	// SideFile returns the output that Event.SideFile names.
	SideFile func(name string) (string, error)
	// SideFileAt returns the files that SideFile reads, so that the cache can tell when they change.
	SideFileAt func(name string) []ndjson.File
	// Setting returns all that decoding depends on besides the lines that it is shown, such as a header that
	// was read apart. The cache keeps a digest only while that stays the same.
	Setting func() string
	// ProcessOutput opens a process's output, for a store that keeps those at a place of its own.
	ProcessOutput func(p *event.Process) (*safeopen.File, error)

	Edits Edits

	Processes *Extractor[event.ProcessChange]
	Usage     *Extractor[event.Usage]
	// Titles is shown the short lines that have no events, whenever a scan passes them.
	Titles *Extractor[Title]
}

// Edits makes changes.diff cheaper or fuller. Without it every line is decoded, and its events stand.
type Edits struct {
	// Hints has a word of every line with a call that changes files, or with a diff. A result
	// that has neither is found by its call's id, which must be a string of its line.
	Hints []needle.Needle
	// Complete changes the events of a decoded record, where the line says more than pages show.
	Complete func(r *Record, c Context)
}

// SegmentStride separates the positions of one segment from the next one's.
const SegmentStride = 1_000_000_000_000

// Record is a record and where it lies.
type Record struct {
	event.Record
	// Span is the record's line, and any damage before it that has no position of its own.
	Span ndjson.Span
	// Offset is where in its segment the record's Size bytes start.
	Offset int64
	// Alone is set unless the span holds damage or another record too.
	Alone bool
	// Inherited is set if the line is that of the session which this one was forked from.
	Inherited bool
	// UnknownType is the type of a line that was skipped, and is on no list of omissions.
	UnknownType jsonv.Text

	// members are those of membersOf. They stand for Line's only while it is that very text.
	members   []jsonv.Member
	membersOf jsonv.Value
}

// NoteMembers tells the record its line's members, if they are known already.
func (r *Record) NoteMembers(members []jsonv.Member) {
	r.members = members
	r.membersOf = r.Line
}

// Members returns those of the line. It is the quickest way into a line, as they are
// usually known from the check of its grammar.
func (r *Record) Members() []jsonv.Member {
	if r.members == nil || r.membersOf != r.Line {
		r.NoteMembers(r.Line.AppendMembers(nil))
	}
	return r.members
}

// Member returns what the line has under a key, without crossing the values before it as Line.Get does.
func (r *Record) Member(key jsonv.Text) jsonv.Value {
	for _, member := range r.Members() {
		if member.Key == key {
			return member.Value
		}
	}
	return ""
}

// Extractor takes one kind of fact from a log, without the cost of decoding it.
type Extractor[Fact any] struct {
	// Hints are words of which every line with a fact holds one. Other lines are not even
	// parsed. With no hints, every line is examined.
	Hints []needle.Needle
	// Extract appends the facts of a record, which has not been decoded. It may use the
	// record's events as scratch. Facts outlive the line, so their strings must be their own.
	Extract func(facts []Fact, r *Record, c Context) []Fact
}

// Hints returns words as an extractor's hints.
func Hints(words ...string) []needle.Needle {
	needles := make([]needle.Needle, len(words))
	for i, word := range words {
		needles[i] = needle.New(word, false)
	}
	return needles
}

// Title is a name that a line gives its session.
type Title struct {
	Text string
	// Rank is above 0. The highest wins, and of equals the newest.
	Rank int
}
