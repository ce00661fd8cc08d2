package search

import (
	"slices"

	"acpfs/internal/decode"
	"acpfs/internal/needle"
	"acpfs/internal/transcript"
)

// aim is what a sieve looks for. It has three depths, by how much of the pattern acpfs's own
// labels could account for:
//
//   - With a word that only a log can have, it decodes just the lines that may hold it.
//   - With a phrase that only an event can bring, it decodes every line, and renders no more.
//   - With neither, it rules out nothing.
type aim struct {
	phrases *phrases // nil if nothing can be ruled out
	words   clause   // nil if every line must be decoded
	// hints find the lines that may hold one of the words, as it is or in disguise.
	hints []needle.Needle
}

// phrases is what a sieve confirms on events.
type phrases struct {
	// needed is met by some text of an event, if a line of its page matches.
	needed clause
	// together are all met by that text too, if it is one whose lines stand alone on a page.
	together []clause
	// orRareLabel is set if needed may instead be met by one of markdown.RareLabels.
	orRareLabel bool
	// isAsLogged is set if a text without any of the disguises has all of these as they are.
	isAsLogged bool
	disguises  []needle.Needle
}

func newPhrases(needed clause, together []clause) *phrases {
	isRespelled := func(c clause) bool { return !c.isSpelledAsIs() }
	return &phrases{
		needed:     needed,
		together:   together,
		isAsLogged: !slices.ContainsFunc(together, isRespelled),
		disguises:  disguisesOf(together...),
	}
}

// aimAt returns the best aim that a transcript allows.
func (p *Pattern) aimAt(t *transcript.Transcript) aim {
	aims, known := p.aims.Load(t.Format.Labels)
	if !known {
		aims, _ = p.aims.LoadOrStore(t.Format.Labels, p.aimsFor(&t.Format))
	}
	for _, a := range aims.([]aim) {
		isInPaths := t.Dir != "" && a.phrases.needed.metBy(t.Dir) // the renderer writes it there
		if !isInPaths {
			return a
		}
	}
	return aim{}
}

// aimsFor returns the aims that a format's labels allow, the best first.
func (p *Pattern) aimsFor(format *decode.Format) []aim {
	var aims []aim
	for _, needed := range p.inEvents {
		a := aim{phrases: newPhrases(needed, p.inEvents), words: loggedWords(needed, format)}
		if a.words != nil {
			a.hints = append(a.words.needles(), disguisesOf(a.words)...)
		}
		aims = append(aims, a)
	}
	slices.SortStableFunc(aims, func(a, b aim) int { return b.words.rarity() - a.words.rarity() })
	for _, needed := range p.inEventsOrRareLabels {
		a := aim{phrases: newPhrases(needed, []clause{needed})}
		a.phrases.orRareLabel = true
		aims = append(aims, a)
	}
	return aims
}
