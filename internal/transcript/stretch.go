package transcript

import (
	"hash/maphash"
	"iter"
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
)

// keyTable has the lines of one stretch under the hash of each of their keys, oldest first.
type keyTable map[uint64][]Span

var keySeed = maphash.MakeSeed()

func hashOf(key jsonv.Text) uint64 { return maphash.String(keySeed, string(key)) }

// stretchKey names what is remembered of a stretch: an index's table, a fact, or with
// neither its clock.
type stretchKey struct {
	stretch decode.Stretch
	index   *decode.Index
	fact    *decode.Fact
}

// rememberOf keeps something of a stretch: until a rewrite if the log has grown past the
// stretch, and else until the log grows. work is given the offset where the stretch ends.
func rememberOf[V any](t *Transcript, key stretchKey, work func(end int64) (V, int, error)) (V, error) {
	end, err := t.view.Segments[key.stretch.Segment].End()
	if err != nil {
		var none V
		return none, err
	}
	end = min(end, key.stretch.Start().Offset+decode.StretchBytes)
	return cache.Load(t.Lasting().At(uint64(end)), key, func() (V, int, error) { return work(end) })
}

// linesOf yields the lines of a stretch that ends at an offset.
func (b *lookBack) linesOf(s decode.Stretch, end int64) iter.Seq2[ndjson.Line, error] {
	return func(yield func(ndjson.Line, error) bool) {
		view := b.transcript.view
		from, err := view.NextLineStart(s.Start(), end)
		if err != nil {
			yield(ndjson.Line{}, err)
			return
		}
		if from.Offset >= end {
			return // a line that started earlier runs through it
		}
		// What ends the stretch is read apart, so that only the line across its end is read beyond it.
		lastLine, err := view.LineStart(Place{Segment: s.Segment, Offset: end - 1})
		if err != nil {
			yield(ndjson.Line{}, err)
			return
		}
		for line, err := range view.Lines(Span{From: from, To: lastLine}, Forward) {
			if !yield(line, err) || err != nil {
				return
			}
		}
		for line, err := range view.Lines(Span{From: lastLine, To: Place{Segment: s.Segment + 1}}, Forward) {
			yield(line, err)
			return
		}
	}
}

func (b *lookBack) table(s decode.Stretch, index *decode.Index) (keyTable, error) {
	const keyCost = 96
	return rememberOf(b.transcript, stretchKey{stretch: s, index: index}, func(end int64) (keyTable, int, error) {
		table := keyTable{}
		var keys []jsonv.Text
		cost := 0
		for line, err := range b.linesOf(s, end) {
			if err != nil {
				return nil, 0, err
			}
			keys = index.Keys(keys[:0], line.Text)
			for _, key := range keys {
				hash := hashOf(key)
				if lines := table[hash]; len(lines) == 0 || lines[len(lines)-1] != line.Span {
					table[hash] = append(lines, line.Span)
					cost += keyCost
				}
			}
		}
		return table, cost, nil
	})
}

func (b *lookBack) In(s decode.Stretch, index *decode.Index, key jsonv.Text) iter.Seq[decode.Earlier] {
	return func(yield func(decode.Earlier) bool) {
		table, err := b.table(s, index)
		if err != nil {
			b.fail(err)
		}
		for _, span := range slices.Backward(table[hashOf(key)]) {
			if !yield(b.read(match{span: span})) {
				return
			}
		}
	}
}

func (b *lookBack) Clock(s decode.Stretch) event.Time {
	at, err := rememberOf(b.transcript, stretchKey{stretch: s}, func(end int64) (event.Time, int, error) {
		for line, err := range b.linesOf(s, end) {
			if err != nil {
				return 0, 0, err
			}
			if at := b.timeOf(line.Text); at != 0 {
				return at, 0, nil
			}
		}
		return 0, 0, nil
	})
	if err != nil {
		b.fail(err)
	}
	return at
}

type knownFact struct {
	key   stretchKey
	value any
}

func (b *lookBack) Know(s decode.Stretch, fact *decode.Fact) any {
	key := stretchKey{stretch: s, fact: fact}
	if b.known.key == key {
		return b.known.value
	}
	value, err := rememberOf(b.transcript, key, func(int64) (any, int, error) {
		value := fact.Of(s, b)
		return value, 0, b.failure
	})
	if err != nil {
		b.fail(err)
	}
	b.known = knownFact{key, value}
	return value
}
