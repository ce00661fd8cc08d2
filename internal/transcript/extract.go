package transcript

import (
	"slices"
	"unsafe"

	"acpfs/internal/cache"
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

// digestKey names the digest of a section's facts by their types, so a store gives each of its
// extractors a type of its own.
type digestKey[Fact, Digest any] struct{ section Span }

// Gather returns the facts of the whole transcript, oldest first. They are remembered by
// section, so after an append only the last is read. Archives are streamed.
func Gather[Fact any](t *Transcript, extractor *decode.Extractor[Fact]) ([]Fact, error) {
	bySection, err := Digests(t, extractor, func(facts []Fact) ([]Fact, int) {
		const stringsOfAFact = 96
		var one Fact
		return facts, (int(unsafe.Sizeof(one)) + stringsOfAFact) * len(facts)
	})
	return slices.Concat(bySection...), err
}

// Digests is Gather for facts that are too many to hold. It returns and remembers only what digest
// makes of each section's, which also says how many bytes that holds.
func Digests[Fact, Digest any](
	t *Transcript, extractor *decode.Extractor[Fact], digest func([]Fact) (Digest, int),
) ([]Digest, error) {
	if extractor == nil {
		return nil, nil
	}
	read := func(t *Transcript, span Span) (Digest, int, error) {
		facts, err := Extract(t, extractor, span)
		made, cost := digest(facts)
		return made, cost, err
	}
	all := t.All()
	archived := Span{From: all.From, To: t.clamp(t.afterArchives())}
	if archived.From == archived.To {
		return digestSections[Fact](t, all, read)
	}
	older, err := cache.Load(t.archivesMemo(), digestKey[Fact, Digest]{archived}, func() (Digest, int, error) {
		streamed, done := t.Streamed()
		defer done()
		return read(streamed, archived)
	})
	if err != nil || archived == all {
		return []Digest{older}, err
	}
	newer, err := digestSections[Fact](t, Span{From: archived.To, To: all.To}, read)
	return slices.Insert(newer, 0, older), err
}

func digestSections[Fact, Digest any](
	t *Transcript, span Span, read func(*Transcript, Span) (Digest, int, error),
) ([]Digest, error) {
	sections, err := t.sectionsOf(span)
	if err != nil {
		return nil, err
	}
	keys := make([]digestKey[Fact, Digest], len(sections))
	for i, section := range sections {
		keys[i].section = section
	}
	return Remembered(t, keys, func(key digestKey[Fact, Digest]) (Digest, int, error) {
		defer t.Admit(key.section)()
		return read(t, key.section)
	})
}
