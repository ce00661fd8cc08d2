package transcript

import (
	"errors"
	"fmt"

	"acpfs/internal/log/ndjson"
)

// Relation is how one log compares with another.
type Relation = ndjson.Relation

// The relations that matter to whoever picks a copy.
const (
	Different = ndjson.Different
	Longer    = ndjson.Longer
)

// Compare returns how t's log compares with another's. The verdict on two settled logs is kept on disk.
func (t *Transcript) Compare(other *Transcript) (Relation, error) {
	type agreements struct{}
	compare := func() (Relation, error) { return t.view.Compare(other.view, t.engine.Tables(agreements{})) }
	if !t.IsCached() || !other.IsCached() || t.State() == 0 || other.State() == 0 {
		return compare()
	}
	t.engine.disk.cache.Load() // which is quicker than reading two logs
	state := other.State()
	relation, err := DescribedAs(t, "relation to "+other.shelf.path, fmt.Sprint(state), func(*Transcript) (Relation, error) {
		relation, err := compare()
		if err == nil && other.State() != state {
			err = errUnsettled
		}
		return relation, err
	})
	if errors.Is(err, errUnsettled) {
		return relation, nil
	}
	return relation, err
}

// errUnsettled keeps a good verdict off the disk, since reading the other log has shown that it may change.
var errUnsettled = errors.New("the log is not settled")

// GetCopy is Get for a log that has several copies, of which longest is the one to read now.
// When another copy becomes the longest, the log has only grown. shape is that of longest,
// with any changes.
//
// A file may have been open since before the log had a copy, so the first call takes over
// longest's epoch. Its own follower then starts another, as the two may go different ways.
func (f *Follower) GetCopy(longest *Transcript, shape Shape) (*Transcript, error) {
	shape.sharedTitle = longest.title // a title that a pass finds must reach whoever describes longest
	f.takingOver.Do(func() {
		if !longest.heir.CompareAndSwap(nil, f) {
			return
		}
		taken := longest.engine.newTranscript(longest.view, shape)
		taken.sides = longest.sides
		_, _ = f.fresh.Get(func(*Transcript) (*Transcript, error) { return taken, nil })
	})
	sources := func() ([]ndjson.Source, error) { return longest.Sources(longest.All()), nil }
	return f.Get(longest.engine, sources, func() Shape { return shape })
}
