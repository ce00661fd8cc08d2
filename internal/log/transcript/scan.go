package transcript

import (
	"iter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// Scan says which records to read, and how.
type Scan struct {
	Span      Span
	Direction Direction
	// Whole holds long lines in memory instead of abridging them.
	Whole bool
	// Uncut holds a long line only if its events would otherwise be Cut.
	Uncut bool
	// OnlyEvents lets the scan leave out records that have no events.
	OnlyEvents bool
	// Undecoded leaves the records without their times and events.
	Undecoded bool
	// Hints, if there are any, leave out the lines that hold none of them.
	Hints []needle.Needle
	// Retreat, if it is set, is tied to the scan while that runs.
	Retreat *Retreat

	// isLocated and isBrief are as in a decode.Request.
	isLocated, isBrief bool
}

// Retreat lets the consumer of a backward scan have some records again. A page that would end inside
// a streamed message gives that message up to the next page, and a new scan would check its lines twice.
// Benchmark: ls pages, on acpmux-60M.
type Retreat struct{ finder decode.Finder }

// Below makes the scan go on with the record below one that it has yielded, and reports
// whether it can. It is for use between two records of the scan.
func (r *Retreat) Below(position event.Position) bool { return r.finder.Retreat(position) }

// Records yields records, each valid until the next. A segment that cannot be read
// yields one error, and the scan goes on for whoever does not stop.
func (t *Transcript) Records(scan Scan) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) { t.newWalker(scan).walk(yield) }
}

// OpenSparing is Open for a request that needs little of the log, such as one page.
func (t *Transcript) OpenSparing() (opened *Transcript, done func()) {
	sparing := new(*t)
	sparing.view = t.view.Sparing()
	return sparing.Open()
}

// walker is one scan. It reads blocks, has their records found and decoded, and yields them.
type walker struct {
	lookBack
	scan   Scan
	finder decode.Finder
	// hadEvents is set if the current block had any, and quiet is the latest blocks in a row that had none.
	hadEvents bool
	quiet     Span
}

func (t *Transcript) newWalker(scan Scan) *walker {
	return &walker{lookBack: lookBack{transcript: t}, scan: scan}
}

func (w *walker) walk(yield func(*Record, error) bool) {
	t, closeLog := w.transcript.Open() // the scan and its look-backs share one descriptor
	defer closeLog()
	w.transcript = t
	scan := &w.scan
	w.splitter = split.New(t.Format.IsRecord)
	defer w.splitter.Release()
	w.finder = t.numbering().NewFinder(t.log(), decode.Request{
		Span: scan.Span, Direction: scan.Direction, Hints: scan.Hints,
		IsLocated: scan.isLocated, IsBrief: scan.isBrief, Splitter: w.splitter,
	})
	if scan.Retreat != nil {
		scan.Retreat.finder = w.finder
	}
	for found, err := range w.finder.Records(w.blocks) {
		if err != nil {
			if !yield(nil, err) {
				return
			}
			continue
		}
		w.setRecord(found)
		if !scan.Undecoded {
			w.decode(found)
		}
		if w.failure != nil {
			yield(nil, w.failure)
			return
		}
		if !yield(&w.record, nil) {
			return
		}
	}
}

// blocks yields the scan's blocks, and keeps the current one at hand for look-backs.
func (w *walker) blocks(yield func(ndjson.Block, error) bool) {
	maxLine := int64(ndjson.MaxLine)
	if w.scan.Whole {
		maxLine = ndjson.MaxWholeLine
	}
	for _, part := range w.partsToRead() {
		for block, err := range w.transcript.view.Blocks(part, w.scan.Direction, maxLine) {
			if err == nil && w.needsWhole(block) {
				block, err = w.transcript.readLine(block.Span(), ndjson.MaxWholeLine)
			}
			w.setBlock(block)
			w.hadEvents = false
			if !yield(block, err) {
				return
			}
			if err == nil && !w.hadEvents && w.skipsQuiet() {
				w.noteQuiet(block)
			}
		}
	}
	w.setBlock(ndjson.Block{})
}

func (w *walker) setBlock(block ndjson.Block) {
	w.block = block
	w.splitter.Clear()
	clear(w.behind)
}

// setRecord makes a record the current one, undecoded.
func (w *walker) setRecord(found *split.Record) {
	r := &w.record
	r.Reset()
	r.UnknownType = ""
	r.Position, r.Line, r.Size, r.Abridged = found.Position, found.Line, found.Size, found.Long != nil
	r.NoteMembers(found.Members)
	r.Span, r.Offset, r.Alone = found.Span, found.Offset, found.Alone
	r.Inherited = w.transcript.view.Segments[found.Span.To.Segment].Inherited
}

func (w *walker) decode(found *split.Record) {
	r := &w.record
	if mended := w.mendedLine(found); mended != "" {
		r.Line = mended
		defer func() { r.Line = "" }() // the line as logged is still no record
	} else if found.Damage > 0 {
		r.Add(damageNotice(found))
	}
	if r.Line != "" {
		r.Cut = r.Abridged && w.isCut(found.Long)
		w.finder.Decode(r, &w.lookBack)
		r.NamePictures(w.transcript.Dir)
	}
	if len(r.Events) == 0 {
		w.noteTitle()
	}
	w.hadEvents = w.hadEvents || len(r.Events) > 0 || r.Native.Shown
}

func damageNotice(found *split.Record) event.Event {
	where := "at"
	if found.Line != "" {
		where = "next to"
	}
	count := int(found.Damage)
	bytes := humanize.Comma(found.Damage) + " " + english.PluralWord(count, "byte", "bytes")
	return split.Notice("%s %s position %d %s not a record",
		bytes, where, found.Position, english.PluralWord(count, "is", "are"))
}
