package rank

import (
	"iter"
	"math"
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
	counts map[int]int // by word
	// closest has, for words that share a line, the fewest bytes from the first of them to the last.
	closest map[wordSet]int
}

func (t *tally) addLine(hits []hit) {
	for _, h := range hits {
		t.count(h.word, 1)
	}
	for g := range groups(hits) {
		t.bringNear(g.words, g.bytes)
	}
}

func (t *tally) add(other tally) {
	t.bytes += other.bytes
	t.words |= other.words
	for word, count := range other.counts {
		t.count(word, count)
	}
	for words, distance := range other.closest {
		t.bringNear(words, distance)
	}
}

func (t *tally) count(word, times int) {
	if t.counts == nil {
		t.counts = map[int]int{}
	}
	t.counts[word] += times
	t.words = t.words.with(word)
}

func (t *tally) bringNear(words wordSet, distance int) {
	if t.closest == nil {
		t.closest = map[wordSet]int{}
	}
	if known, isKnown := t.closest[words]; !isKnown || distance < known {
		t.closest[words] = distance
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
	s := scale{weights: make([]float64, len(q.words)), usualBytes: 1}
	for _, c := range all {
		s.usualBytes += float64(c.chat.bytes) / float64(len(all))
	}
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
	return s.bm25(c.chat) + s.nearest(c.chat) + inTitle*s.weight(c.title) + onPages*s.weight(pages.words) + s.nearest(pages)
}

func (s scale) bm25(t tally) (score float64) {
	damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(t.bytes)/s.usualBytes)
	for word, weight := range s.weights {
		count := float64(t.counts[word])
		score += weight * count / (count + damping)
	}
	return score
}

func (s scale) weight(words wordSet) (sum float64) {
	for word, weight := range s.weights {
		if words.has(word) {
			sum += weight
		}
	}
	return sum
}

func (s scale) nearest(t tally) (best float64) {
	for words, distance := range t.closest {
		best = max(best, s.nearness(words, distance))
	}
	return best
}

// nearness counts each pair by its commoner word, so that "the" gains nothing by standing beside a rare one.
func (s scale) nearness(words wordSet, distance int) (sum float64) {
	for one := range s.weights {
		for other := 0; other < one && words.has(one); other++ {
			if words.has(other) {
				sum += min(s.weights[one], s.weights[other])
			}
		}
	}
	return sum * halfNear / float64(halfNear+distance)
}

// line returns how well one line answers the question, and the column from which to quote it.
func (s scale) line(hits []hit) (score float64, column int) {
	var words wordSet
	rarest := hits[0]
	for _, h := range hits {
		words = words.with(h.word)
		if s.weights[h.word] > s.weights[rarest.word] {
			rarest = h
		}
	}
	nearest := 0.0
	column = rarest.column
	for g := range groups(hits) {
		if nearness := s.nearness(g.words, g.bytes); nearness > nearest {
			nearest = nearness
			column = g.column
		}
	}
	return s.weight(words) + nearest, column
}
