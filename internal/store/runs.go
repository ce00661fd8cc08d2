package store

import (
	"sync"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// This file is for an agent that keeps a long session as many rows of a database.
//
// A position is an offset, so the newest page of one Derived would need all the lines before it. Instead the
// session's items, such as messages, are cut into runs, and each run is a segment that is derived when it is
// read. A new or rewritten item costs its own run.

// runLength is the items in a run, give or take those up to the next possible cut. Positions depend on it.
const runLength = 64

// Itemised is a session that is a list of items, to which its client appends. Its values must be comparable.
type Itemised interface {
	Path() string
	// Basis tells the cache when the items may have changed.
	Basis() Basis
	// Outline lists the items without reading them, as an index can. known is the last one, or nil.
	Outline(known Outline) (Outline, error)
}

// Outline is a session's items at one moment. Its methods may be called at once.
type Outline interface {
	Len() int
	// Footprint is about how many bytes of memory the outline holds.
	Footprint() int
	// MayStartRun reports whether all the lines of earlier items are final once this one exists.
	// It is asked about one or two items of a run, and its answer must never change.
	MayStartRun(item int) (bool, error)
	// OpenRun returns the items from one up to but not including another, of which there may be none.
	// Its Stamp must have a Revision, which should not change with other runs.
	OpenRun(from, to int) (Original, error)
}

// FollowItems is Follow for a session that is a list of items.
func (f *Follower) FollowItems(engine *Engine, owner Owner, session Itemised, format func() decode.Format) (*Snapshot, error) {
	segments := func() ([]Segment, error) { return runs{engine, session}.segments(owner) }
	return f.FollowSegments(engine, owner, segments, format)
}

// runs is a session as a list of runs.
type runs struct {
	engine *Engine
	Itemised
}

// segments has the runs take a new look, which they share. The cache has their count, so a search that it
// answers lists no items. Benchmark: acpfs grep with a full cache, on opencode-50M.
func (r runs) segments(owner Owner) ([]Segment, error) {
	type lastRun int
	r.lastLook().Expire()
	last, err := transcript.DescribedBasis(r.engine, r.Basis(), owner.heading(), func() (lastRun, error) {
		now, err := r.look()
		if err != nil {
			return 0, err
		}
		last, err := now.lastRun()
		return lastRun(last), err
	})
	if err != nil {
		return nil, err
	}
	segments := make([]Segment, last+1)
	for i := range segments {
		segments[i].Storage = Derived{Derivation: run{r, i}}
	}
	return segments, nil
}

type lookKey struct{}

func (r runs) lastLook() *Fresh[*cutOutline] {
	last, _ := cache.Load(r.engine.Tables(r.Itemised), lookKey{}, func() (*Fresh[*cutOutline], int, error) {
		return new(Fresh[*cutOutline]), 0, nil
	})
	return last
}

func (r runs) look() (*cutOutline, error) {
	last := r.lastLook()
	return last.Get(func(previous *cutOutline) (*cutOutline, error) {
		var known Outline
		if previous != nil {
			known = previous.Outline
		}
		now, err := r.Outline(known)
		if err != nil {
			return nil, err
		}
		r.engine.Tables(r.Itemised).Put(lookKey{}, last, now.Footprint())
		return &cutOutline{Outline: now}, nil
	})
}

// run is the Derivation of one segment.
type run struct {
	runs
	number int
}

// IsSequel implements ndjson.Sequel.
func (r run) IsSequel() bool { return r.number > 0 }

func (r run) Open() (Original, error) {
	now, err := r.look()
	if err != nil {
		return nil, err
	}
	from, err := now.start(r.number)
	if err != nil {
		return nil, err
	}
	if r.number > 0 && from == now.Len() { // the items have been deleted
		return nil, ErrStale
	}
	to, err := now.start(r.number + 1)
	if err != nil {
		return nil, err
	}
	return now.OpenRun(from, to)
}

// cutOutline finds where an outline's runs start. Run 2 starts at the first item from 128 on that may
// start one. So no append moves a cut, and finding one takes no earlier item.
type cutOutline struct {
	Outline
	cuts sync.Map // what cutIn has returned, by run
}

const noCut = -1

// cutIn returns the first item that may start a run, among those that are nominally this run's.
func (o *cutOutline) cutIn(run int) (int, error) {
	if known, found := o.cuts.Load(run); found {
		return known.(int), nil
	}
	cut := noCut
	for item := run * runLength; cut == noCut && item < min((run+1)*runLength, o.Len()); item++ {
		mayStart, err := o.MayStartRun(item)
		if err != nil {
			return noCut, err
		}
		if mayStart {
			cut = item
		}
	}
	o.cuts.Store(run, cut)
	return cut, nil
}

// start returns a run's first item, or Len if there is no such run. A run with no cut of its own is empty.
func (o *cutOutline) start(run int) (int, error) {
	if run == 0 {
		return 0, nil
	}
	for ; run*runLength < o.Len(); run++ {
		if cut, err := o.cutIn(run); cut != noCut || err != nil {
			return cut, err
		}
	}
	return o.Len(), nil
}

func (o *cutOutline) lastRun() (int, error) {
	for run := o.Len() / runLength; run > 0; run-- {
		if cut, err := o.cutIn(run); cut != noCut || err != nil {
			return run, err
		}
	}
	return 0, nil
}
