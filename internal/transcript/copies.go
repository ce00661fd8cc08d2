package transcript

import "acpfs/internal/ndjson"

// Compare returns how t's log compares with another's.
func (t *Transcript) Compare(other *Transcript) (ndjson.Relation, error) {
	type verdicts struct{}
	return t.view.Compare(other.view, t.engine.Tables(verdicts{}))
}

// GetCopy is Get for a log that has several copies, of which longest is the one to read now.
// When another copy takes over, the log has only grown. shape is that of longest, with any changes.
func (f *Follower) GetCopy(longest *Transcript, shape Shape) (*Transcript, error) {
	shape.sharedTitle = longest.title // a title that a pass finds must reach whoever describes longest
	sources := func() ([]ndjson.Source, error) { return longest.Sources(longest.All()), nil }
	return f.Get(longest.engine, sources, func() Shape { return shape })
}
