package transcript

import (
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
)

// SectionBytes is the distance between marks.
const SectionBytes = 4 << 20

// Sections cuts a long log into parts that are worked on in parallel and remembered. A log of 9 MiB
// is cut near 4 and 8 MiB, at the next record that is not inside a streamed message. Such a place
// is a mark. Appends never move a mark, so only the last section changes.
func (t *Transcript) Sections() ([]Span, error) { return t.keptSections(t.All()) }

// Extent is All with the place where the log ends now, for the key of a digest of all of it. It asks the
// cache first, which spares opening the log but may check its checksums.
func (t *Transcript) Extent() (Span, error) {
	t.heldRevision()
	all := t.All()
	end, err := t.view.End()
	if end.Before(all.To) {
		all.To = end
	}
	return all, err
}

// keptSections is sectionsOf, by way of the cache.
func (t *Transcript) keptSections(all Span) ([]Span, error) {
	t.heldRevision() // the entry may tell where the log ends, which spares opening it
	end, err := t.view.End()
	if err != nil || len(t.view.Segments) == 1 && end.Offset <= SectionBytes {
		return t.sectionsOf(all)
	}
	if end.Before(all.To) {
		all.To = end
	}
	return Digest(t, Key{Name: "sections", Span: all}, func() ([]Span, error) { return t.sectionsOf(all) })
}

// FirstSection returns the first of several Sections without finding the marks of the others.
// It reports false if there is no mark near the start.
// Benchmark: acpfs cat whole/transcript.md | head, on claude-1G.
func (t *Transcript) FirstSection() (first Span, found bool) {
	start := t.All()
	near := Place{Segment: start.From.Segment, Offset: start.From.Offset + 2*SectionBytes}
	if !near.Before(start.To) {
		return Span{}, false
	}
	start.To = near
	sections, _ := t.sectionsOf(start) // Sections meets any error again
	if len(sections) < 2 {
		return Span{}, false
	}
	return sections[0], true
}

// sectionsOf is Sections for a part of the transcript that starts with it or with a segment.
func (t *Transcript) sectionsOf(all Span) ([]Span, error) {
	end, err := t.view.End()
	if err != nil && !IsUnreadable(err) {
		return nil, err
	}
	if err == nil && end.Before(all.To) {
		all.To = end
	}
	if len(t.view.Segments) == 1 && err == nil && end.Offset <= SectionBytes {
		return []Span{all}, nil
	}
	var segments []int
	for i := all.From.Segment; i <= min(all.To.Segment, len(t.view.Segments)-1); i++ {
		segments = append(segments, i)
	}
	before, err := t.bytesBeforeSequels(all.To.Segment)
	if err != nil {
		return nil, err
	}
	// A task for each segment, so that one which needs decoding is decoded once.
	marks, err := parallel.Map(segments, func(segment int) ([]Place, error) {
		return t.marks(segment, before[segment], all)
	})
	if err != nil {
		return nil, err
	}
	sections := []Span{all}
	for _, mark := range slices.Concat(marks...) {
		last := &sections[len(sections)-1]
		if last.From.Before(mark) && mark.Before(all.To) {
			last.To = mark
			sections = append(sections, Span{From: mark, To: all.To})
		}
	}
	return sections, nil
}

// marks returns those of one segment, given how many bytes count as lying before it.
func (t *Transcript) marks(segment int, before int64, all Span) ([]Place, error) {
	end, err := t.view.Segments[segment].End()
	if err != nil {
		return nil, unlessUnreadable(err)
	}
	isWhole := all.From == Place{} && !all.To.Before(Place{Segment: segment, Offset: end})
	if isWhole && t.view.Segments[segment].IsArchive() {
		return Digest(t, marksKey(segment, end), func() ([]Place, error) { return t.searchMarks(segment, 0, end, all) })
	}
	return t.searchMarks(segment, before, end, all)
}

// marksKey names the marks of a segment in an archive. They are kept apart from the log's
// sections, so that an append to a later segment does not have the archive decoded again.
func marksKey(segment int, end int64) Key {
	return Key{Name: "marks", Span: Span{From: Place{Segment: segment}, To: Place{Segment: segment, Offset: end}}}
}

// searchMarks searches a segment on all cores, since no work on its sections can start before that.
func (t *Transcript) searchMarks(segment int, before, end int64, all Span) ([]Place, error) {
	start := t.view.Segments[segment].Start
	var searches []Place
	toMark := (SectionBytes - before%SectionBytes) % SectionBytes
	for offset := start + toMark; offset < end; offset += SectionBytes {
		from := Place{Segment: segment, Offset: offset}
		startsLog := segment == 0 && offset == start
		if !startsLog && all.From.Before(from) && from.Before(all.To) {
			searches = append(searches, from)
		}
	}
	marks, err := parallel.Map(searches, func(from Place) ([]Place, error) {
		mark, err := t.rememberedMark(from, all.To)
		if mark == nil {
			return nil, unlessUnreadable(err)
		}
		return []Place{*mark}, nil
	})
	return slices.Concat(marks...), err
}

// unlessUnreadable leaves an unreadable segment for whoever reads its section to find.
func unlessUnreadable(err error) error {
	if IsUnreadable(err) {
		return nil
	}
	return err
}

// rememberedMark keeps the lack of a mark only once no append can bring one.
func (t *Transcript) rememberedMark(from, logEnd Place) (*Place, error) {
	type markKey struct{ from Place }
	if known, found := cache.Peek[*Place](t.Lasting(), markKey{from}); found {
		return known, nil
	}
	limit := Place{Segment: from.Segment, Offset: from.Offset + SectionBytes}
	mark, err := t.findMark(from, limit.Offset)
	if err == nil && (mark != nil || limit.Before(logEnd)) {
		t.Lasting().Put(markKey{from}, mark, 0)
	}
	return mark, err
}

// nextLineStart measures a long line once, for all the marks that would fall in it.
func (t *Transcript) nextLineStart(from Place) (Place, error) {
	near := from.Offset + decode.StretchBytes
	next, err := t.view.NextLineStart(from, near)
	if err != nil || next.Offset < near {
		return next, err
	}
	line, err := t.view.LongLineAt(from)
	return line.To, err
}

// findMark returns the first mark between a place and an offset, or nil.
func (t *Transcript) findMark(from Place, limit int64) (*Place, error) {
	from, err := t.nextLineStart(from)
	if err != nil || from.Offset >= limit {
		return nil, err
	}
	to, err := t.nextLineStart(Place{Segment: from.Segment, Offset: limit})
	if err != nil {
		return nil, err
	}
	searched := Span{From: from, To: to}
	defer t.admitIfLarge(searched)()
	first := true // damage before the first record is out of sight
	for record, err := range t.Records(Scan{Span: searched}) {
		if err != nil {
			return nil, err
		}
		if record.Span.From.Offset >= limit {
			break
		}
		if !first && record.Alone && record.Flow() == event.Breaks && !t.numbering().IsRepeat(t.log(), record) {
			return new(record.Span.From), nil
		}
		first = false
	}
	return nil, nil
}
