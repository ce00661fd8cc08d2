package transcript

import (
	"slices"
	"unsafe"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/decode"
)

// Extract returns the facts in a span, oldest first, and with an error those before it.
// A nil extractor finds none.
func Extract[Fact any](t *Transcript, extractor *decode.Extractor[Fact], span Span) ([]Fact, error) {
	if extractor == nil {
		return nil, nil
	}
	return extractInto(nil, t, extractor, Scan{Span: span, Undecoded: true, Hints: extractor.Hints})
}

func extractInto[Fact any](facts []Fact, t *Transcript, extractor *decode.Extractor[Fact], scan Scan) ([]Fact, error) {
	w := t.newWalker(scan)
	for record, err := range w.walk {
		if err != nil {
			return facts, err
		}
		if record.Line == "" {
			continue
		}
		known := len(facts)
		facts = extractor.Extract(facts, record, &w.lookBack)
		if w.failure != nil {
			return facts[:known], w.failure
		}
		// Only a long line that has a fact is worth the memory to read it whole.
		if record.Abridged && !scan.Whole && len(facts) > known {
			whole := Scan{Span: record.Span, Undecoded: true, Whole: true}
			if facts, err = extractInto(facts[:known], t, extractor, whole); err != nil {
				return facts, err
			}
		}
	}
	return facts, nil
}

// Facts is Extract for a section, by way of the cache. Facts are kept under the name of their type, so a
// store gives each of its extractors a type of its own. They must be plain data, with exported fields.
func Facts[Fact any](t *Transcript, extractor *decode.Extractor[Fact], section Span) ([]Fact, error) {
	if extractor == nil {
		return nil, nil
	}
	return Digest(t, Key{Name: nameOf[Fact](), Span: section}, func() ([]Fact, error) {
		defer t.Admit(section)()
		return Extract(t, extractor, section)
	})
}

// Gather returns the Facts of the whole transcript, oldest first. They are also remembered in memory by
// section, so after an append only the last is read. Archives are streamed.
func Gather[Fact any](t *Transcript, extractor *decode.Extractor[Fact]) ([]Fact, error) {
	bySection, err := Digests(t, extractor, func(facts []Fact) ([]Fact, int) { return facts, costOf(facts) })
	return slices.Concat(bySection...), err
}

func costOf[Fact any](facts []Fact) int {
	const stringsOfAFact = 96
	var one Fact
	return (int(unsafe.Sizeof(one)) + stringsOfAFact) * len(facts)
}

func summaryDigestKey[Fact, Summary any](span Span) Key {
	return Key{Name: nameOf[Fact]() + " " + nameOf[Summary](), Span: span}
}

// summaryKey names the summary of a section's facts in a transcript's memo.
type summaryKey[Fact, Summary any] struct{ section Span }

// costed is a summary, and the bytes of memory that it holds.
type costed[Summary any] struct {
	_       struct{} `cbor:",toarray"`
	Summary Summary
	Cost    int
}

// Digests is Gather for facts that are too many to hold. It returns and keeps only what summarise
// makes of each section's, which also says how many bytes that holds.
func Digests[Fact, Summary any](
	t *Transcript, extractor *decode.Extractor[Fact], summarise func([]Fact) (Summary, int),
) ([]Summary, error) {
	if extractor == nil {
		return nil, nil
	}
	t, done := t.Open()
	defer done()
	digest := func(span Span, read func() ([]Fact, error)) (Summary, int, error) {
		key := summaryDigestKey[Fact, Summary](span)
		made, err := Digest(t, key, func() (made costed[Summary], err error) {
			facts, err := read()
			made.Summary, made.Cost = summarise(facts)
			return made, err
		})
		return made.Summary, made.Cost, err
	}

	var summaries []Summary
	all := t.All()
	archived := t.Archived()
	if archived.From != archived.To {
		older, err := cache.Load(t.archivesMemo(), summaryKey[Fact, Summary]{archived}, func() (Summary, int, error) {
			return digest(archived, func() ([]Fact, error) {
				streamed, done := t.Streamed()
				defer done()
				return Extract(streamed, extractor, archived)
			})
		})
		summaries = append(summaries, older)
		if err != nil || archived == all {
			return summaries, err
		}
	}

	sections, err := t.keptSections(Span{From: archived.To, To: all.To})
	if err != nil {
		return summaries, err
	}
	keys := make([]summaryKey[Fact, Summary], len(sections))
	for i, section := range sections {
		keys[i].section = section
	}
	newer, err := Remembered(t, keys, func(key summaryKey[Fact, Summary]) (Summary, int, error) {
		return digest(key.section, func() ([]Fact, error) {
			defer t.Admit(key.section)()
			return Extract(t, extractor, key.section)
		})
	})
	return append(summaries, newer...), err
}
