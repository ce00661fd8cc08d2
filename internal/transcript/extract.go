package transcript

import (
	"slices"
	"unsafe"

	"acpfs/internal/cache"
	"acpfs/internal/decode"
	"acpfs/internal/ndjson"
)

// Extract returns the facts in a span, oldest first, and with an error those before it.
// A nil extractor finds none.
func Extract[Fact any](t *Transcript, extractor *decode.Extractor[Fact], span Span) ([]Fact, error) {
	if extractor == nil {
		return nil, nil
	}
	parts := []Span{span}
	if extractor.OfAgents {
		parts = t.agentless().Gaps(span)
	}
	var facts []Fact
	for _, part := range parts {
		var err error
		facts, err = extractInto(facts, t, extractor, Scan{Span: part, Undecoded: true, Hints: extractor.Hints})
		if err != nil {
			return facts, err
		}
	}
	return facts, nil
}

// agentless returns the lines that a skim has seen to tell of no agent.
func (t *Transcript) agentless() *ndjson.SpanSet {
	type agentlessKey struct{}
	return t.spanSet(agentlessKey{})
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
// section, so after an append only the last is read. Archives are streamed.
func Gather[Fact any](t *Transcript, extractor *decode.Extractor[Fact]) ([]Fact, error) {
	if extractor == nil {
		return nil, nil
	}
	all := t.All()
	archived := Span{From: all.From, To: t.clamp(t.afterArchives())}
	if archived.From == archived.To {
		return gatherSections(t, extractor, all)
	}
	older, err := cache.Load(t.archivesMemo(), factsKey[Fact]{archived}, func() ([]Fact, int, error) {
		streamed, done := t.Streamed()
		defer done()
		return extractCosted(streamed, extractor, archived)
	})
	if err != nil || archived == all {
		return slices.Clone(older), err
	}
	newer, err := gatherSections(t, extractor, Span{From: archived.To, To: all.To})
	return slices.Concat(older, newer), err
}

func gatherSections[Fact any](t *Transcript, extractor *decode.Extractor[Fact], span Span) ([]Fact, error) {
	sections, err := t.sectionsOf(span)
	if err != nil {
		return nil, err
	}
	keys := make([]factsKey[Fact], len(sections))
	for i, section := range sections {
		keys[i].section = section
	}
	bySection, err := Remembered(t, keys, func(key factsKey[Fact]) ([]Fact, int, error) {
		defer t.Admit(key.section)()
		return extractCosted(t, extractor, key.section)
	})
	return slices.Concat(bySection...), err
}

// extractCosted is Extract that also says how many bytes the facts hold.
func extractCosted[Fact any](t *Transcript, extractor *decode.Extractor[Fact], span Span) ([]Fact, int, error) {
	const stringsOfAFact = 96
	var one Fact
	facts, err := Extract(t, extractor, span)
	return facts, (int(unsafe.Sizeof(one)) + stringsOfAFact) * len(facts), err
}
