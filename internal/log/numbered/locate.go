package numbered

import (
	"iter"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// Locate bisects the log.
func (n BySeq) Locate(l decode.Log, position event.Position) (ndjson.Span, error) {
	numbered := log{l, n}
	between, exists, err := numbered.bisect(position)
	if err != nil || exists {
		return between, err
	}
	return between, numbered.checkMissing(position, between.To)
}

func (l log) bisect(position event.Position) (between ndjson.Span, exists bool, err error) {
	keys := func(span ndjson.Span, isProbe bool) iter.Seq2[ndjson.Keyed, error] {
		return func(yield func(ndjson.Keyed, error) bool) {
			for r, err := range l.records(span, isProbe) {
				if err != nil {
					yield(ndjson.Keyed{}, err)
					return
				}
				exists = exists || r.Position == position
				if !yield(ndjson.Keyed{Key: int64(r.Position), Span: r.Span}, nil) {
					return
				}
			}
		}
	}
	between, err = l.View.Bisect(keys, int64(position))
	return between, exists, err
}

// records yields the records of a span undecoded, oldest first. A probe only looks where it has landed.
// Any other scan is the last step of a bisection, which starts shortly before the wanted position.
func (l log) records(span ndjson.Span, isProbe bool) iter.Seq2[*split.Record, error] {
	return func(yield func(*split.Record, error) bool) {
		splitter := split.New(l.Format.IsRecord)
		defer splitter.Release()
		f := l.newFinder(decode.Request{Span: span, IsLocated: !isProbe, Splitter: splitter})
		f.Records(l.View.Blocks(span, forward, ndjson.MaxLine))(yield)
	}
}

// firstPosition returns the position that a span starts with, or 0.
func (l log) firstPosition(span ndjson.Span) event.Position {
	for r, err := range l.records(span, true) {
		if err == nil {
			return r.Position
		}
		break
	}
	return 0
}
