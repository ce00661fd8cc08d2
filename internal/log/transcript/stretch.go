package transcript

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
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
	return cache.Load(t.stretches.At(uint64(end)), key, func() (V, int, error) { return work(end) })
}

// spanOf returns what must be read to find the lines of a stretch that ends at an offset.
func (b *lookBack) spanOf(s decode.Stretch, end int64) Span {
	// From a byte early, the first line is the end of another stretch's.
	span := Span{From: s.Start(), To: Place{Segment: s.Segment, Offset: end}}
	span.From.Offset--
	if other, known := b.transcript.view.KnownLongLine(span.From); known {
		span.From = other.To
	}
	return span
}

// linesOf yields the lines of a stretch that ends at an offset. If there are hints, it
// may leave out the lines that have none, and those over decode.ShortLineBytes.
func (b *lookBack) linesOf(s decode.Stretch, end int64, hints []needle.Needle) iter.Seq2[ndjson.Line, error] {
	return func(yield func(ndjson.Line, error) bool) {
		for block, err := range b.transcript.view.Blocks(b.spanOf(s, end), Forward, ndjson.MaxLine) {
			if err != nil {
				yield(ndjson.Line{}, err)
				return
			}
			for line := range worthALook(block, hints).Lines(Forward) {
				if line.Place.Before(s.Start()) {
					continue
				}
				if !strings.HasSuffix(line.Text, "\n") {
					b.yieldCutLine(line.Place, hints != nil, yield)
					return
				}
				if !yield(ndjson.Line{Text: line.Text, Span: line.Span(), Long: line.Long}, nil) {
					return
				}
			}
		}
	}
}

// worthALook returns a block, or if none of its lines has a hint only a last one that is cut.
func worthALook(block ndjson.Block, hints []needle.Needle) ndjson.Block {
	if hints == nil || needle.HoldsAny(block.Text, hints) {
		return block
	}
	whole := needle.LastLineStart(block.Text)
	block.Text = block.Text[whole:]
	block.Place.Offset += int64(whole)
	return block
}

// yieldCutLine reads the line that runs across the end of a stretch.
func (b *lookBack) yieldCutLine(from Place, onlyIfShort bool, yield func(ndjson.Line, error) bool) {
	span := Span{From: from, To: Place{Segment: from.Segment + 1}}
	if onlyIfShort {
		span.To = Place{Segment: from.Segment, Offset: from.Offset + decode.ShortLineBytes}
	}
	for line, err := range b.transcript.view.Lines(span, Forward) {
		yield(line, err) // one that is cut again is no object, and so has no keys
		return
	}
}

// table keeps the last few at hand, since a look-back may go through dozens for each record.
// Benchmark: ls pages, on claude-orphans.
func (b *lookBack) table(s decode.Stretch, index *decode.Index) (keyTable, error) {
	const mostAtHand = 4 * decode.LookBackBytes / decode.StretchBytes
	key := stretchKey{stretch: s, index: index}
	if table, atHand := b.tables[key]; atHand {
		return table, nil
	}
	table, err := b.rememberedTable(s, index)
	if err != nil {
		return nil, err
	}
	if b.tables == nil || len(b.tables) == mostAtHand {
		b.tables = map[stretchKey]keyTable{}
	}
	b.tables[key] = table
	return table, nil
}

func (b *lookBack) rememberedTable(s decode.Stretch, index *decode.Index) (keyTable, error) {
	const keyCost = 96
	return rememberOf(b.transcript, stretchKey{stretch: s, index: index}, func(end int64) (keyTable, int, error) {
		var table keyTable
		var keys []jsonv.Text
		cost := 0
		for line, err := range b.linesOf(s, end, index.Hints) {
			if err != nil {
				return nil, 0, err
			}
			keys = index.Keys(keys[:0], line.Text)
			if len(keys) == 0 || b.objectOf(line) == "" {
				continue
			}
			for _, key := range keys {
				if table == nil { // most stretches have none of a rare line
					table = keyTable{}
				}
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
			if !yield(b.read(span)) {
				return
			}
		}
	}
}

// timeHints is met by every line, and keeps a sample of the clock from reading a long one.
var timeHints = decode.Hints(`":`, `" `)

func (b *lookBack) Clock(s decode.Stretch) event.Time {
	at, err := rememberOf(b.transcript, stretchKey{stretch: s}, func(end int64) (event.Time, int, error) {
		for line, err := range b.linesOf(s, end, timeHints) {
			if err != nil {
				return 0, 0, err
			}
			if at := b.transcript.Format.Envelope.TimeOf(b.objectOf(line)); at != 0 {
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
