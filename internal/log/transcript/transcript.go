// Package transcript is the reading engine. It turns the lines of any store's log into
// records, finds positions, cuts the log into sections, and owns what is remembered of it.
//
// The packages above know a log only as a Transcript: records between positions, an
// identity and a version. What a line means is the store's decode.Format's to say.
package transcript

import (
	"cmp"
	"sync"
	"sync/atomic"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// These are the engine's own words for where and how to read.
type (
	// Record is a record and where it lies.
	Record = decode.Record
	// Place is the start of a line. Places can be compared, and mean nothing else.
	Place = ndjson.Place
	// Span is the lines between two places.
	Span = ndjson.Span
	// File is a file of a store.
	File = ndjson.File
	// Direction is the order of a scan.
	Direction = ndjson.Direction
)

// The directions.
const (
	Forward  = ndjson.Forward
	Backward = ndjson.Backward
)

// Shape is how a log's lines become a transcript.
type Shape struct {
	Format decode.Format
	// Heading names the transcript on its pages.
	Heading string
	// Dir is where its pages/ and records/ lie, relative to the session's directory.
	Dir string
	// Rider, if it is set, goes along when the log's archives are digested.
	Rider Rider

	sharedTitle *bestTitle // set by GetCopy
}

// Transcript is a log at one moment, with the means to read it.
type Transcript struct {
	*common
	view *ndjson.View
	// whole is set by Streamed, to the transcript that this one streams.
	whole *Transcript
}

// common is what a transcript shares with those that Open and Streamed make of it.
type common struct {
	Shape
	engine *Engine
	// within is set for an agent whose lines are among its parent's.
	within *Span
	// runs, if there are any, are the only parts of within that scans read.
	runs []Span
	// tables, rendered, title, sides and shelf last until the log is rewritten.
	tables, rendered cache.Memo
	title            *bestTitle
	sides            *sideFiles
	shelf            *shelf
	// stretches has the tables of look-backs. An agent that is within another log shares that log's.
	stretches cache.Memo
	// heir is the follower that has taken over the epoch from the one that made this transcript.
	heir *atomic.Pointer[Follower]

	describing   sync.Mutex // guards descriptions
	descriptions []any      // each points to a value of another type

	asking       sync.Once
	knownSetting string
}

// identity tells a transcript from all others, until its log is rewritten or a failure to read it has passed.
type identity struct {
	epoch, recoveries uint64
	dir               string
}

func (e *Engine) newTranscript(view *ndjson.View, shape Shape) *Transcript {
	var owner any = identity{view.Epoch(), view.Recoveries, shape.Dir}
	title := cmp.Or(shape.sharedTitle, new(bestTitle))
	shape.sharedTitle = nil
	return &Transcript{view: view, common: &common{
		Shape: shape, engine: e,
		tables: e.tables.For(owner), stretches: e.lookBacks.For(owner), rendered: e.rendered.For(owner),
		title: title, sides: new(sideFiles), heir: new(atomic.Pointer[Follower]),
		shelf: &shelf{heading: shape.Heading},
	}}
}

// Snapshot returns a log as it is now, for one reading. A Follower is for many.
func (e *Engine) Snapshot(sources []ndjson.Source, shape Shape) *Transcript {
	return e.newTranscript(ndjson.NewView(sources, &e.spools), shape)
}

// Within returns the transcript of an agent whose lines are among those of a span of t.
// If runs are given, in order and apart, all its lines are in those.
func (t *Transcript) Within(span Span, shape Shape, runs ...Span) *Transcript {
	agent := t.engine.newTranscript(t.view, shape)
	agent.within = &span
	agent.runs = runs
	agent.stretches = t.stretches
	agent.sides = t.sides
	agent.shelf = t.shelf
	return agent
}

// IsWithin reports whether the transcript's lines are among another's.
func (t *Transcript) IsWithin() bool { return t.within != nil }

// Engine returns the engine that the transcript belongs to.
func (t *Transcript) Engine() *Engine { return t.engine }

// Epoch is the same for as long as the log only grows, and is no other log's.
func (t *Transcript) Epoch() uint64 { return t.view.Epoch() }

// Version changes whenever the log does, and is no other log's.
func (t *Transcript) Version() uint64 { return t.view.Version }

// Lasting is the memo for what holds until the log is rewritten.
func (t *Transcript) Lasting() cache.Memo { return t.tables }

// Current is the memo for what holds until the log changes at all.
func (t *Transcript) Current() cache.Memo { return t.tables.At(t.Version()) }

// Rendered is the memo for text, which lasts until the log is rewritten.
func (t *Transcript) Rendered() cache.Memo { return t.rendered }

// All returns the span of the whole transcript.
func (t *Transcript) All() Span {
	if t.within != nil {
		return *t.within
	}
	return t.view.All()
}

// Open returns the transcript for one request, which keeps the log's file open from its first read until
// done is called. Every scan, description and page does this for itself, unless its caller already has.
func (t *Transcript) Open() (opened *Transcript, done func()) {
	if t.view.IsOpen() {
		return t, func() {}
	}
	opened = new(*t)
	opened.view, done = t.view.Open()
	return opened, done
}

// Pin keeps the lines of span readable until release is called, even if the log is deleted.
func (t *Transcript) Pin(span Span) (release func()) { return t.view.Pin(span) }

// Sources returns the sources of a log that has only the lines of span. It is for a
// store in which one log continues another.
func (t *Transcript) Sources(span Span) []ndjson.Source { return t.view.Sources(span) }

// Check opens every segment, and returns why the first that cannot be read cannot.
func (t *Transcript) Check() error {
	for _, segment := range t.view.Segments {
		if _, err := segment.End(); err != nil {
			return err
		}
	}
	return nil
}
