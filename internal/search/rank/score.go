package rank

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// What a word adds to a session's score, as a share of the word's weight. The conversation adds up to 1, and
// each pair of words in a line up to 1 more for the conversation and 1 for all the pages.
const (
	inTitle = 0.25
	onPages = 0.25
)

// The usual constants of Okapi BM25: how soon repeating a word stops helping, and how much length counts against a text.
const (
	saturation    = 1.2
	lengthPenalty = 0.75
)

// Words that are halfNear bytes apart count half as much as neighbours would. Beyond farthest they are not near at all.
const (
	halfNear = 80
	farthest = 5 * halfNear
)

// tally is what some text has of a question's words.
type tally struct {
	bytes  int
	words  wordSet
	counts []int // by word; those at the end may be left out
	// closest has the shortest group of each set of words, in the order of the sets. Every log
	// has a tally, and a map would take several times the memory.
	closest []group
}

func (t *tally) addLine(hits []hit) {
	t.words |= wordsOf(hits)
	for _, h := range hits {
		t.count(h.word, 1)
	}
	for g := range groups(hits) {
		t.addGroup(g)
	}
}

func (t *tally) add(other tally) {
	t.bytes += other.bytes
	t.words |= other.words
	for word, count := range other.counts {
		t.count(word, count)
	}
	for _, g := range other.closest {
		t.addGroup(g)
	}
}

func (t *tally) count(word, times int) {
	for len(t.counts) <= word {
		t.counts = append(t.counts, 0)
	}
	t.counts[word] += times
}

func (t *tally) addGroup(g group) {
	i, isKnown := slices.BinarySearchFunc(t.closest, g, func(a, b group) int { return cmp.Compare(a.words, b.words) })
	if !isKnown {
		t.closest = slices.Insert(t.closest, i, g)
	} else if g.bytes < t.closest[i].bytes {
		t.closest[i] = g
	}
}

// group is two or more words that lie near each other in a line. The last starts so many bytes after the first.
type group struct {
	words         wordSet
	column, bytes int
}

// groups yields, for each hit, the shortest groups that end with it.
func groups(hits []hit) iter.Seq[group] {
	return func(yield func(group) bool) {
		for i, last := range hits {
			words := wordSet(0).with(last.word)
			for j := i - 1; j >= 0 && hits[j].word != last.word && last.column-hits[j].column <= farthest; j-- {
				if words.has(hits[j].word) {
					continue
				}
				words = words.with(hits[j].word)
				if !yield(group{words, hits[j].column, last.column - hits[j].column}) {
					return
				}
			}
		}
	}
}

// scale turns tallies into scores.
type scale struct {
	// weights is higher for a word that fewer conversations have.
	weights    []float64
	usualBytes float64
}

func newScale(q *question, all []*candidate) scale {
	s := scale{weights: make([]float64, len(q.words))}
	allBytes := 0
	for _, c := range all {
		allBytes += c.chat.bytes
	}
	s.usualBytes = 1 + float64(allBytes)/float64(max(len(all), 1))
	for word := range s.weights {
		having := 0.0
		for _, c := range all {
			if c.chat.words.has(word) {
				having++
			}
		}
		s.weights[word] = math.Log((float64(len(all)) + 1) / (having + 0.5))
	}
	return s
}

// score is for a session whose pages have, or may have, what a tally says.
func (s scale) score(c *candidate, pages tally) float64 {
	forChat := s.bm25(c.chat) + s.nearest(c.chat)
	forPages := onPages*s.weight(pages.words) + s.nearest(pages)
	return forChat + inTitle*s.weight(c.title) + forPages
}

func (s scale) bm25(t tally) (score float64) {
	damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(t.bytes)/s.usualBytes)
	for word, count := range t.counts {
		score += s.weights[word] * float64(count) / (float64(count) + damping)
	}
	return score
}

func (s scale) weight(words wordSet) (sum float64) {
	for word := range words.all {
		sum += s.weights[word]
	}
	return sum
}

// rarest returns the highest weight among some words.
func (s scale) rarest(words wordSet) (weight float64) {
	for word := range words.all {
		weight = max(weight, s.weights[word])
	}
	return weight
}

// telling returns the words less those, such as "the", that weigh next to nothing beside the rarest.
func (s scale) telling() (words wordSet) {
	least := slices.Max(s.weights) / 20
	for word, weight := range s.weights {
		if weight >= least {
			words = words.with(word)
		}
	}
	return words
}

func (s scale) nearest(t tally) (best float64) {
	for _, g := range t.closest {
		best = max(best, s.nearness(g))
	}
	return best
}

// nearness counts each pair by its commoner word, so that "the" gains nothing by standing beside a rare one.
func (s scale) nearness(g group) (sum float64) {
	var earlier wordSet
	for word := range g.words.all {
		for other := range earlier.all {
			sum += min(s.weights[word], s.weights[other])
		}
		earlier = earlier.with(word)
	}
	return sum * halfNear / float64(halfNear+g.bytes)
}

// line returns how well one line answers the question, and the column from which to quote it.
func (s scale) line(hits []hit) (score float64, column int) {
	rarest := hits[0]
	for _, h := range hits {
		if s.weights[h.word] > s.weights[rarest.word] {
			rarest = h
		}
	}
	nearest := 0.0
	column = rarest.column
	for g := range groups(hits) {
		if nearness := s.nearness(g); nearness > nearest {
			nearest = nearness
			column = g.column
		}
	}
	return s.weight(wordsOf(hits)) + nearest, column
}
