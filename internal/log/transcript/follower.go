package transcript

import (
	"errors"
	"sync"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/ndjson"
)

// Follower keeps up with one log. Its zero value is ready.
type Follower struct {
	fresh      cache.Fresh[*Transcript]
	takingOver sync.Once // see GetCopy
}

// Get returns the log as it is now: the same transcript, for as long as it is unchanged.
// sources says where its segments are, and shape is asked only if they have changed.
func (f *Follower) Get(e *Engine, sources func() ([]ndjson.Source, error), shape func() Shape) (*Transcript, error) {
	if known, fresh := f.fresh.Peek(); fresh {
		if !known.view.FoundStale() {
			return known, nil
		}
		f.fresh.Expire()
	}
	t, err := f.fresh.Get(func(previous *Transcript) (*Transcript, error) {
		now, err := sources()
		switch {
		case err != nil:
			return previous, err // the log may come back as it was
		case previous == nil:
			return e.Snapshot(now, shape()), nil
		case previous.heir.Load() != nil:
			next := e.Snapshot(now, shape())
			next.title = previous.title // which the heir still adds to
			return next, nil
		}
		view, err := previous.view.Refresh(now, &e.spools)
		if err != nil || view == previous.view {
			return previous, err
		}
		next := e.newTranscript(view, shape())
		if next.Epoch() == previous.Epoch() {
			next.title = previous.title
			next.sides = previous.sides
			next.shelf = previous.shelf
			next.heir = previous.heir
		}
		return next, nil
	})
	if errors.Is(err, ErrStale) {
		f.fresh.Expire() // the next caller may know where the log has gone
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// GetFile is Get for a log that is all of one storage.
func (f *Follower) GetFile(e *Engine, storage ndjson.Storage, shape func() Shape) (*Transcript, error) {
	sources := func() ([]ndjson.Source, error) { return []ndjson.Source{{Storage: storage}}, nil }
	return f.Get(e, sources, shape)
}
