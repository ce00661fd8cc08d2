package transcript

import "acpfs/internal/log/decode"

// An archive can be decoded only from its start. So a pass that is to leave digests goes forward
// through it, and works on each section as soon as it has found the mark that ends it.
// That spares a spool as large as the log. Benchmark: whole/usage.tsv of acpmux-archive with an empty cache.

// concurrentStreams bounds memory. Each holds two sections and a look-back's reach, some 26 MiB,
// beside its decoder, and the collector doubles that.
const concurrentStreams = 1

// StreamSections decodes the log's archives once, with no spool. It calls each with every section
// that ends in them, oldest first, while that is in memory. Then it calls last, when the end of the
// archives is still in memory and the log's Sections cost no decoding. Only last may use several goroutines.
//
// It is not for an agent whose lines are among its parent's.
func (t *Transcript) StreamSections(each func(streamed *Transcript, section Span) error, last func(streamed *Transcript) error) error {
	defer t.engine.streams.enter()()
	streamed, done := t.Streamed()
	defer done()
	ride := t.Rider.start(streamed)
	var open Place // where the section starts that has no end yet
	for segment := range t.afterArchives().Segment {
		err := streamed.streamMarks(segment, func(mark Place) error {
			defer t.engine.streams.steps.Add(1)
			section := Span{From: open, To: mark}
			open = mark
			if err := ride(section); err != nil {
				return err
			}
			return each(streamed, section)
		})
		if err != nil {
			return err
		}
	}
	if err := ride(Span{From: open, To: t.afterArchives()}); err != nil {
		return err
	}
	return last(streamed)
}

// streamMarks finds a segment's marks one by one, and keeps them for Sections.
func (t *Transcript) streamMarks(index int, found func(mark Place) error) error {
	segment := t.view.Segments[index]
	var marks []Place
	for offset := segment.Start; ; offset += SectionBytes {
		limit := offset + SectionBytes
		end, err := segment.DecodeTo(offset-SectionBytes, limit+decode.StretchBytes)
		if err != nil {
			return err
		}
		if offset >= end {
			t.Keep(Value(marksKey(index, end), marks, nil))
			return nil
		}
		if index == 0 && offset == segment.Start {
			continue
		}
		mark, err := t.findMark(Place{Segment: index, Offset: offset}, limit)
		if mark != nil {
			marks = append(marks, *mark)
			err = found(*mark)
		}
		if err != nil {
			return err
		}
	}
}

// Rider works something else out from the archives that StreamSections decodes, which spares it
// a decoding of its own. What it returns is given all that is Archived, a part at a time.
type Rider func(streamed *Transcript) (ride func(part Span) error)

func (r Rider) start(streamed *Transcript) (ride func(part Span) error) {
	if r == nil {
		return func(Span) error { return nil }
	}
	return r(streamed)
}

// Gathering returns a rider that leaves in the cache what Gather wants of the archives.
func Gathering[Fact any](extractor *decode.Extractor[Fact]) Rider {
	return func(t *Transcript) func(Span) error {
		var facts []Fact
		return func(part Span) error {
			found, err := Extract(t, extractor, part)
			facts = append(facts, found...)
			if archived := t.Archived(); err == nil && part.To == archived.To {
				gathered := costed[[]Fact]{Summary: facts, Cost: costOf(facts)}
				t.Keep(Value(summaryDigestKey[Fact, []Fact](archived), gathered, nil))
			}
			return err
		}
	}
}
