package search

import (
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/needle"
	"acpfs/internal/transcript"
)

// sieve finds the records of one transcript whose pages are worth rendering.
type sieve struct {
	aim
	transcript *transcript.Transcript
	// enough is how many hits make it cheaper to render every page than to go on, or 0.
	enough int
}

func (p *Pattern) sieve(t *transcript.Transcript) sieve { return sieve{aim: p.aimAt(t), transcript: t} }

// finding is what the sieve leaves of a span.
type finding struct {
	// everything is set if any of its pages may match.
	everything bool
	// gaveUp is set besides if the sieve had enough hits, so that repeats is not complete.
	gaveUp bool
	// positions are the records whose pages may, in rising order.
	positions []event.Position
	repeats
}

func (f *finding) isEmpty() bool { return !f.everything && len(f.positions) == 0 }

func (f *finding) touches(first, last event.Position) bool {
	i, _ := slices.BinarySearch(f.positions, first)
	return f.everything || i < len(f.positions) && f.positions[i] <= last
}

// examine leaves everything of a span that cannot be read, so that paging reports it.
func (s sieve) examine(span transcript.Span) (finding, error) {
	found, err := s.sift(span)
	if transcript.IsUnreadable(err) {
		return finding{everything: true}, nil
	}
	slices.Sort(found.positions)
	return found, err
}

// denseInShortLog is how many hits lie on most of a short log's pages.
const denseInShortLog = 8

// examineShort examines all of a short log, once for the screen and the search.
func (s sieve) examineShort() (finding, error) {
	type findingKey struct{ phrases *phrases }
	s.enough = denseInShortLog
	memo := s.transcript.Current()
	if found, isKnown := cache.Peek[finding](memo, findingKey{s.phrases}); isKnown {
		return found, nil
	}
	found, err := s.examine(s.transcript.All())
	if err == nil {
		err = s.addRepeats(&found, s.transcript.All(), found.repeats)
	}
	if err == nil && !found.isEmpty() { // a log without hits is seldom asked about again
		memo.Put(findingKey{s.phrases}, found, 8*len(found.positions))
	}
	return found, err
}

func (s sieve) sift(span transcript.Span) (finding, error) {
	c := confirmer{transcript: s.transcript, phrases: s.phrases, enough: s.enough}
	switch {
	case s.phrases == nil:
		return finding{everything: true}, nil
	case s.transcript.Format.Streams != nil:
		return s.siftChunks(span)
	case s.words == nil:
		return c.confirm(transcript.Scan{Span: span})
	}
	return c.confirm(transcript.Scan{Span: span, Hints: slices.Concat(s.hints, s.borrowers())})
}

// borrowers find the lines that may show a word which they do not hold.
func (s sieve) borrowers() []needle.Needle {
	format := &s.transcript.Format
	if slices.ContainsFunc(s.words, func(word phrase) bool { return decode.IsJoined(word.text) }) {
		return slices.Concat(format.Borrowers, format.Joins)
	}
	return format.Borrowers
}
