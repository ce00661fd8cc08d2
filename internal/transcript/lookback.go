package transcript

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"acpfs/internal/cache"
	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
)

// Nearly every look-back ends within a few lines, which are in memory, so those are
// examined one by one. Beyond them it goes by a table of keys for each stretch. The
// tables are remembered, so a log in which every record looks far back, or in vain, is
// still read only once more.

// Lines are examined one by one until either limit is reached.
const (
	nearLines = 24
	nearBytes = 16 << 10
	// longestNearLine sends the search to the tables, which spare the next record the reading.
	longestNearLine = decode.StretchBytes / 2
)

// lookBack is a scan's decode.Context.
type lookBack struct {
	transcript *Transcript
	record     Record
	block      ndjson.Block // the lines that are in memory
	checked    []rawRecord  // the records that were found in them
	// hidesReplays is unset for a Scan.WithReplays.
	hidesReplays bool
	// failure is a read that failed, so that what the format made of the record may be wrong.
	failure error
	// known is the last fact asked for, which the next line is likely to ask for again.
	known knownFact
	// behind is the lines before the block that a look-back has had to read.
	behind linesBehind
	// tables are those that the scan has used lately.
	tables map[stretchKey]keyTable
	// around is the bytes about the last short line that was read, as the next is likely among them.
	around ndjson.Block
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

func (b *lookBack) HidesReplays() bool { return b.hidesReplays }

// Memo keeps apart whatever is worked out after a failed read, which may be wrong.
func (b *lookBack) Memo() cache.Memo {
	if b.failure != nil {
		return cache.NewBudget(0).For(b)
	}
	return b.transcript.Lasting()
}

// match is a line that answers a query. Its object is "" unless it had to be read.
type match struct {
	span   Span
	object jsonv.Value
}

func (b *lookBack) LookBack(q decode.Query) iter.Seq[decode.Earlier] {
	return func(yield func(decode.Earlier) bool) {
		rest, ended := b.searchNear(q, func(m match) bool { return yield(b.read(m)) })
		if ended {
			return
		}
		for spans := range b.searchFar(q, rest) {
			for _, span := range slices.Backward(spans) {
				if !yield(b.read(match{span: span})) {
					return
				}
			}
		}
	}
}

func (b *lookBack) Count(q decode.Query) int {
	count := 0
	rest, ended := b.searchNear(q, func(match) bool {
		count++
		return true
	})
	if !ended {
		for spans := range b.searchFar(q, rest) {
			count += len(spans)
		}
	}
	return count
}

// reach is the part of a look-back that is left: so many bytes before a place.
type reach struct {
	before Place
	bytes  int64
}

// nearSearch is a look-back through the near lines, one by one.
type nearSearch struct {
	*lookBack
	query decode.Query
	yield func(match) bool

	lines int   // that it has examined
	rest  reach // for the tables
	// goesFar is set once the search has left the rest to the tables.
	goesFar bool
}

func (b *lookBack) searchNear(q decode.Query, yield func(match) bool) (rest reach, ended bool) {
	rest = reach{b.record.Span.From, decode.LookBackBytes}
	if b.prefersTables(q) {
		return rest, false
	}
	search := nearSearch{lookBack: b, query: q, yield: yield, rest: rest}
	if search.examineInMemory() {
		search.examineBehind()
	}
	return search.rest, !search.goesFar
}

// examineInMemory goes back to the start of the block.
func (s *nearSearch) examineInMemory() (more bool) {
	text, _ := s.blockBefore(s.rest.before)
	checked := s.checkedUpTo(s.rest.before)
	for text != "" {
		var line nearLine
		if last := len(checked) - 1; last >= 0 && checked[last].alone && checked[last].span.To == s.rest.before {
			line.span = checked[last].span
			line.object = checked[last].line
			checked = checked[:last]
		} else {
			start := needle.LastLineStart(text[:len(text)-1])
			line.span = spanIn(s.block, int64(start), int64(len(text)-start))
		}
		start := line.span.From.Offset - s.block.Place.Offset
		line.text = text[start:]
		if !s.examine(&line) {
			return false
		}
		text = text[:start]
	}
	return true
}

func (s *nearSearch) examineBehind() {
	s.readBefore(s.rest.before, func(line ndjson.Line) bool {
		return s.examine(&nearLine{text: line.Text, span: line.Span})
	})
}

// nearLine is a line that is checked at most once.
type nearLine struct {
	text   string
	span   Span
	object jsonv.Value // "" until it is checked
}

// checked returns "" if the line is damaged.
func (l *nearLine) checked() jsonv.Value {
	if l.object == "" {
		l.object, _ = jsonv.Object(l.text)
	}
	return l.object
}

func (s *nearSearch) examine(line *nearLine) (more bool) {
	q := &s.query
	if line.span.From.Before(q.Since) {
		return false
	}
	size := line.span.To.Offset - line.span.From.Offset
	if size > longestNearLine {
		s.rest, s.goesFar = s.reachFrom(line.span, s.rest)
		return false
	}
	s.keys = q.Index.Keys(s.keys[:0], line.text)
	isMatch := slices.Contains(s.keys, q.Key) && line.checked() != ""
	if isMatch && !s.yield(match{line.span, line.object}) {
		return false
	}
	if q.NotBefore != 0 && isBefore(s.transcript.Format.Time(line.checked()), q.NotBefore) {
		return false
	}
	s.rest.before = line.span.From
	s.rest.bytes -= size
	s.lines++
	s.goesFar = s.lines == nearLines || decode.LookBackBytes-s.rest.bytes >= nearBytes
	return !s.goesFar
}

// prefersTables reports whether the near lines are in a table that is at hand, and which
// gives the same answers.
func (b *lookBack) prefersTables(q decode.Query) bool {
	if q.NotBefore != 0 || q.Index.Hints != nil {
		return false
	}
	place := b.record.Span.From
	near, _ := b.blockBefore(place)
	_, atHand := b.tables[stretchKey{stretch: decode.StretchOf(place), index: q.Index}]
	return atHand && len(near) >= nearBytes
}

// reachFrom returns the rest of a look-back from a long line on, given the line's last part.
// That line is within reach whatever its length.
func (b *lookBack) reachFrom(part Span, rest reach) (far reach, found bool) {
	line, err := b.transcript.view.LongLineAt(part.From)
	if err != nil {
		b.fail(err)
		return rest, false
	}
	rest.before = Place{Segment: line.From.Segment, Offset: line.From.Offset + 1}
	rest.bytes = max(rest.bytes-(line.To.Offset-line.From.Offset)+1, 1)
	return rest, true
}

func isBefore(at, limit event.Time) bool { return at != 0 && at < limit }

// linesBehind is copies of the lines just before a place, newest first.
type linesBehind struct {
	before Place
	lines  []ndjson.Line
}

// readBefore keeps the first lines that it reads. All the records near a block's start
// look at those, and would otherwise each read them again. Of a long line it yields only the end.
func (b *lookBack) readBefore(place Place, yield func(ndjson.Line) bool) {
	if b.behind.before != place {
		b.behind = linesBehind{before: place}
	}
	kept := b.behind.lines
	unread := place
	size := 0
	for _, line := range kept {
		if !yield(line) {
			return
		}
		size += len(line.Text)
		unread = line.Span.From
	}
	near := Span{To: unread}
	if unread.Offset-decode.StretchBytes > b.transcript.view.Segments[unread.Segment].Start {
		near.From = Place{Segment: unread.Segment, Offset: unread.Offset - decode.StretchBytes}
	}
	for line, err := range b.transcript.view.Lines(near, Backward) {
		if err != nil {
			b.fail(err)
			return
		}
		size += len(line.Text)
		if size <= decode.StretchBytes {
			kept = append(kept, ndjson.Line{Text: strings.Clone(line.Text), Span: line.Span})
			b.behind = linesBehind{before: place, lines: kept}
		}
		if !yield(line) {
			return
		}
	}
}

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

func (b *lookBack) read(m match) decode.Earlier {
	if m.object == "" {
		m.object, _ = jsonv.Object(b.lineAt(m.span, ndjson.MaxLine))
	}
	return decode.Earlier{Line: m.object, Span: m.span}
}

// checkedUpTo returns the scan's records that end at a place in the block, or before it.
func (b *lookBack) checkedUpTo(place Place) []rawRecord {
	count := sort.Search(len(b.checked), func(i int) bool { return b.checked[i].span.To.Offset > place.Offset })
	return b.checked[:count]
}

// objectOf returns a line as an object, or "" if it is damaged. One that the scan has found
// is not checked again.
func (b *lookBack) objectOf(line ndjson.Line) jsonv.Value {
	checked := b.checkedUpTo(line.Span.To)
	if last := len(checked) - 1; last >= 0 && checked[last].alone && checked[last].span == line.Span {
		return checked[last].line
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
	if size <= aroundBytes/2 {
		return b.shortLineAt(line)
	}
	block, err := b.transcript.readLine(line, maxLine)
	if err != nil {
		b.fail(err)
		return ""
	}
	return block.Text
}

// aroundBytes is what is read on each side of a short line.
const aroundBytes = 2 << 10

func (b *lookBack) shortLineAt(line Span) string {
	if held := b.around.Span(); line.From.Before(held.From) || held.To.Before(line.To) {
		segment := b.transcript.view.Segments[line.From.Segment]
		from := Place{Segment: line.From.Segment, Offset: max(line.From.Offset-aroundBytes, segment.Start)}
		end, err := segment.End()
		if err != nil {
			b.fail(err)
			return ""
		}
		bytes := make([]byte, min(line.To.Offset+aroundBytes, end)-from.Offset)
		if _, err := segment.ReadAt(bytes, from.Offset); err != nil {
			b.fail(err)
			return ""
		}
		b.around = ndjson.Block{Text: string(bytes), Place: from}
	}
	start := b.around.Place.Offset
	return b.around.Text[line.From.Offset-start : line.To.Offset-start]
}
