// Package decode is what a kind of store writes to have its lines read: a Schema, or else a Format.
// Kinds name these through package store.
//
// Someone may open page 90 of a log without page 89 ever being read. So a decoder keeps no state
// between lines: it is called concurrently, for lines in any order, and must give the same result
// for a line each time. What needs an earlier line asks the Context for it.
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
	// SideFile is for a client that saves a long output to a file of its own. It returns the
	// text of the one that Event.SideFile names.
	SideFile func(name string) (string, error)
	// SideFileAt returns the files that SideFile reads, so that the cache can tell when they change.
	SideFileAt func(name string) []ndjson.File
	// Setting is for a decoder that knows something besides its lines, such as whether the log is a
	// subagent's. It returns that as text. What was cached under another text is not used.
	Setting func() string
	// DescribedSetting is Setting for what comes from a description of the log itself. Descriptions
	// are cached under Setting, so that must not ask for one.
	DescribedSetting func() string
	// ProcessOutput opens a process's output, for a store that keeps those at a place of its own.
	ProcessOutput func(p *event.Process) (*safeopen.File, error)

	Edits Edits

	Processes *Extractor[event.ProcessChange]
	Usage     *Extractor[event.Usage]
	// Titles finds the names that a session was given. It sees only short lines that have no events.
	Titles *Extractor[Title]
}

// Edits helps changes.diff. Without it every line is decoded, and the diffs are those that pages show.
type Edits struct {
	// Hints has a word of every line with a call that changes files, or with a diff. A result
	// that has neither is found by its call's id, which must be a string of its line.
	Hints []needle.Needle
	// Complete is for a line that says more than pages show: Gemini, say, logs the whole file beside
	// the hunks. It changes the events of the decoded record.
	Complete func(r *Record, c Context)
}

// SegmentStride is for a log of several files: the positions in the second start after this number.
const SegmentStride = 1_000_000_000_000

// Record is a line, the events that a decoder makes of it, and where in the log it lies.
type Record struct {
	event.Record
	// Span is the record's line, and any damage before it that has no position of its own.
	Span ndjson.Span
	// Offset is where in its file the record's Size bytes start.
	Offset int64
	// Alone is set unless the line also holds another record, or what a crash left of one.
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

// Extractor takes one kind of fact from a log, such as counts of tokens, without the cost of decoding it.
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
	_    struct{} `cbor:",toarray"`
	Text string
	// Rank is above 0. The highest wins, and of equals the newest.
	Rank int
}
