package transcript

import (
	"iter"
	"slices"
	"sort"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// Nearly every look-back ends within a few lines, which are in memory, so those are
// examined one by one (near.go). Beyond them it goes by a table of keys for each stretch. The
// tables are remembered, so a log in which every record looks far back, or in vain, is
// still read only once more.

// lookBack is a scan's decode.Context.
type lookBack struct {
	transcript *Transcript
	record     Record
	block      ndjson.Block    // the lines that are in memory
	splitter   *split.Splitter // has the records that were found in them
	// failure is a read that failed, so that what the format made of the record may be wrong.
	failure error
	// known is the last fact asked for, which the next line is likely to ask for again. It spares the
	// cores a wait for the memo's lock. Benchmark: ls pages, on claude-270M.
	known knownFact
	// behind is what look-backs have had to read before the block, by the place that they read back from.
	behind map[Place]ndjson.Block
	// tables are those that the scan has used lately.
	tables map[stretchKey]keyTable
	keys   []jsonv.Text // scratch
}

var _ decode.Context = (*lookBack)(nil)

// fail passes over an unreadable segment, which only ends a look-back.
func (b *lookBack) fail(err error) {
	if b.failure == nil && !IsUnreadable(err) {
		b.failure = err
	}
}

func (b *lookBack) Path() string {
	return b.transcript.view.Segments[b.record.Span.To.Segment].Storage.Path()
}

// Memo keeps apart whatever is worked out after a failed read, which may be wrong.
func (b *lookBack) Memo() cache.Memo {
	if b.failure != nil {
		return cache.NewBudget(0).For(b)
	}
	return b.transcript.engine.lookBacks.For(b.transcript.tables)
}

func (b *lookBack) History() decode.History { return b }

func (b *lookBack) Previous(lineType jsonv.Text) jsonv.Value {
	return b.Find(b.transcript.Format.Envelope.OfType(lineType), "").Line
}

func (b *lookBack) Find(index *decode.Index, key jsonv.Text) decode.Earlier {
	earlier, _ := b.Newest(decode.Query{Index: index, Key: key})
	return earlier
}

func (b *lookBack) FindAll(index *decode.Index, key jsonv.Text) iter.Seq[decode.Earlier] {
	return b.LookBack(decode.Query{Index: index, Key: key})
}

func (b *lookBack) CountSince(index *decode.Index, since Place) int {
	return b.Count(decode.Query{Index: index, Since: since})
}

func (b *lookBack) Newest(q decode.Query) (earlier decode.Earlier, found bool) {
	near := b.searchNear(q)
	if earlier, found := near.next(); found {
		return earlier, true
	}
	for spans := range b.searchFar(q, near.rest) {
		return b.read(spans[len(spans)-1]), true
	}
	return decode.Earlier{}, false
}

func (b *lookBack) LookBack(q decode.Query) iter.Seq[decode.Earlier] {
	return func(yield func(decode.Earlier) bool) {
		near := b.searchNear(q)
		for earlier := range near.all {
			if !yield(earlier) {
				return
			}
		}
		for spans := range b.searchFar(q, near.rest) {
			for _, span := range slices.Backward(spans) {
				if !yield(b.read(span)) {
					return
				}
			}
		}
	}
}

func (b *lookBack) Count(q decode.Query) int {
	count := 0
	near := b.searchNear(q)
	for range near.all {
		count++
	}
	for spans := range b.searchFar(q, near.rest) {
		count += len(spans)
	}
	return count
}

// reach is the part of a look-back that is left: so many bytes before a place.
type reach struct {
	before Place
	bytes  int64
}

func isBefore(at, limit event.Time) bool { return at != 0 && at < limit }

// blockBefore returns the block up to a place, if it holds that place.
func (b *lookBack) blockBefore(place Place) (text string, inMemory bool) {
	start := b.block.Place
	size := place.Offset - start.Offset
	if start.Segment != place.Segment || b.block.Long != nil || size <= 0 || size > int64(len(b.block.Text)) {
		return "", false
	}
	return b.block.Text[:size], true
}

// searchFar yields each stretch's matches, oldest first, from the newest stretch back.
func (b *lookBack) searchFar(q decode.Query, rest reach) iter.Seq[[]Span] {
	return func(yield func([]Span) bool) {
		key := hashOf(q.Key)
		for rest.bytes > 0 && q.Since.Before(rest.before) {
			stretch, found := b.stretchBefore(&rest.before)
			if !found {
				return
			}
			table, err := b.table(stretch, q.Index)
			if err != nil {
				b.fail(err)
				return
			}
			spans := startingIn(table[key], Span{From: q.Since, To: rest.before})
			if len(spans) > 0 && !yield(spans) {
				return
			}
			if q.NotBefore != 0 && isBefore(b.Clock(stretch), q.NotBefore) {
				return
			}
			rest.bytes -= rest.before.Offset - stretch.Start().Offset
			rest.before = stretch.Start()
		}
	}
}

// stretchBefore returns the stretch with the last byte before a place. From the start of
// a segment it first moves the place to the end of an earlier one.
func (b *lookBack) stretchBefore(place *Place) (s decode.Stretch, found bool) {
	segments := b.transcript.view.Segments
	for place.Offset <= segments[place.Segment].Start {
		if place.Segment == 0 {
			return s, false
		}
		end, err := segments[place.Segment-1].End()
		if err != nil {
			b.fail(err)
			return s, false
		}
		*place = Place{Segment: place.Segment - 1, Offset: end}
	}
	return decode.StretchOf(Place{Segment: place.Segment, Offset: place.Offset - 1}), true
}

// startingIn returns those of some lines, in order, that start within a span.
func startingIn(lines []Span, within Span) []Span {
	firstFrom := func(place Place) int {
		i, _ := slices.BinarySearchFunc(lines, place, func(line Span, place Place) int {
			if line.From.Before(place) {
				return -1
			}
			return 1
		})
		return i
	}
	return lines[firstFrom(within.From):firstFrom(within.To)]
}

func (b *lookBack) read(line Span) decode.Earlier {
	object, _ := jsonv.Object(b.lineAt(line, ndjson.MaxLine))
	return decode.Earlier{Line: object, Span: line}
}

// checkedUpTo returns the scan's records that end at a place in the block, or before it.
func (b *lookBack) checkedUpTo(place Place) []split.Record {
	found := b.splitter.Found
	count := sort.Search(len(found), func(i int) bool { return found[i].Span.To.Offset > place.Offset })
	return found[:count]
}

// objectOf returns a line as an object, or "" if it is damaged. One that the scan has found
// is not checked again.
func (b *lookBack) objectOf(line ndjson.Line) jsonv.Value {
	checked := b.checkedUpTo(line.Span.To)
	if last := len(checked) - 1; last >= 0 && checked[last].Alone && checked[last].Span == line.Span {
		return checked[last].Line
	}
	object, _ := jsonv.Object(line.Text)
	return object
}

func (b *lookBack) Whole(e decode.Earlier) jsonv.Value {
	if e.Span.To.Offset-e.Span.From.Offset <= ndjson.MaxLine {
		return e.Line
	}
	object, _ := jsonv.Object(b.lineAt(e.Span, ndjson.MaxWholeLine))
	return object
}

// lineAt returns a line, abridged if it is over maxLine bytes.
func (b *lookBack) lineAt(line Span, maxLine int64) string {
	size := line.To.Offset - line.From.Offset
	if text, inMemory := b.blockBefore(line.To); inMemory && size <= int64(len(text)) {
		return text[int64(len(text))-size:]
	}
	block, err := b.transcript.readLine(line, maxLine)
	if err != nil {
		b.fail(err)
		return ""
	}
	return block.Text
}
