package transcript

import (
	"slices"
	"unsafe"

	"acpfs/internal/decode"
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
	defer w.release()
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

// factsKey names a section's facts by their type, so a store gives each of its extractors
// a type of its own.
type factsKey[Fact any] struct{ section Span }

// Gather returns the facts of the whole transcript, oldest first. They are remembered by
// section, so after an append only the last is read.
func Gather[Fact any](t *Transcript, extractor *decode.Extractor[Fact]) ([]Fact, error) {
	if extractor == nil {
		return nil, nil
	}
	sections, err := t.Sections()
	if err != nil {
		return nil, err
	}
	keys := make([]factsKey[Fact], len(sections))
	for i, section := range sections {
		keys[i].section = section
	}
	const stringsOfAFact = 96
	var one Fact
	factCost := int(unsafe.Sizeof(one)) + stringsOfAFact
	bySection, err := Remembered(t, keys, func(key factsKey[Fact]) ([]Fact, int, error) {
		facts, err := Extract(t, extractor, key.section)
		return facts, factCost * len(facts), err
	})
	return slices.Concat(bySection...), err
}
