package pages

import (
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
)

// markdownDraft bounds a Markdown page.
type markdownDraft struct {
	book     Book
	layout   markdown.Layout
	backward bool
	room     int

	size, records int
	orphans       int // calls whose start would take OrphanCost off size
	message       event.Flow
	calls         map[event.CallKey]callCost

	keep    bool
	kept    markdown.KeptBackward
	scratch []markdown.Item
	costs   []markdown.Cost
}

func (b Book) layout() markdown.Layout { return markdown.Layout{Dir: b.Dir, Chat: b.Options.Chat} }

func newMarkdownDraft(b Book, direction transcript.Direction, keep bool) *markdownDraft {
	frame := b.layout().FrameCost(b.Heading, b.Options.beforeName(transcript.Newest))
	return &markdownDraft{
		book:     b,
		layout:   b.layout(),
		backward: direction == transcript.Backward,
		room:     b.Options.Bytes - frame,
		calls:    map[event.CallKey]callCost{},
		keep:     keep,
		kept:     markdown.KeptBackward{Layout: b.layout()},
	}
}

func (d *markdownDraft) fits() bool { return d.size <= d.room && d.book.Options.allows(d.records) }

func (d *markdownDraft) mayFit() bool {
	return d.size-d.orphans*markdown.OrphanCost <= d.room && d.book.Options.allows(d.records)
}

func (o Options) allows(records int) bool { return o.Limit == 0 || records <= o.Limit }

func (d *markdownDraft) add(record *transcript.Record) (shown, partial bool) {
	if len(record.Events) == 0 {
		return false, false
	}
	if isTaken := d.addChunk(record); isTaken {
		return true, false
	}
	d.scratch = markdown.AppendItems(d.scratch[:0], &record.Record)
	items := d.scratch
	if total := d.measure(items); total > d.room || total > 0 && record.Cut {
		hidden := func(it markdown.Item) bool { return !d.layout.Shows(&it.Event) }
		items = d.layout.Stub(slices.DeleteFunc(items, hidden), record.Size, d.room)
		d.measure(items)
	}
	for i := range items {
		if d.backward {
			i = len(items) - 1 - i
		}
		it := &items[i]
		visible := d.layout.Shows(&it.Event)
		needed := d.charge(it, &d.costs[i], visible)
		if needed && d.keep {
			d.kept.Add(it)
		}
		shown = shown || visible
		partial = partial || it.TooLarge > 0 || it.SideFile != "" && visible
	}
	if shown {
		d.records++
	}
	return shown, partial
}

// addChunk takes a record that only goes on with the open message, as most of a streamed log do.
// It spares the making of an item, which is far larger than most chunks.
// Benchmark: acpfs grep with an empty cache, on acpmux-300M.
func (d *markdownDraft) addChunk(record *transcript.Record) (isTaken bool) {
	isOpen := d.message > event.Breaks
	if !isOpen || record.Cut || !d.layout.ShowsOnlyChunk(&record.Record) || record.Flow() != d.message {
		return false
	}
	fixed, opening := markdown.MeasureChunk(record.Events[0].Text)
	if fixed+opening > d.room {
		return false
	}
	if d.keep {
		d.kept.AddChunk(&record.Record)
	}
	d.size += fixed
	d.records++
	return true
}

// measure fills d.costs, and returns the cost of the items alone on a page.
func (d *markdownDraft) measure(items []markdown.Item) (total int) {
	d.costs = append(d.costs[:0], make([]markdown.Cost, len(items))...)
	for i := range items {
		if d.layout.Shows(&items[i].Event) {
			d.costs[i] = d.layout.Measure(&items[i])
			total += d.costs[i].Total(&items[i])
		}
	}
	return total
}

func (d *markdownDraft) exactSize() Size { return Size{} }

// retract is simple because older items never change newer ones.
func (d *markdownDraft) retract(first event.Position) bool {
	d.kept.Retract(first)
	return d.keep
}

func (d *markdownDraft) render(page Page, buffer []byte) (Rendered, error) {
	f := d.layout.Fold(d.kept.Items())
	hasOlder := page.HasOlder
	if !hasOlder || f.Wants() {
		var err error
		hasOlder, err = NameCalls(d.layout, f, d.book.recordsBefore(page))
		if err != nil {
			return Rendered{}, err
		}
	}
	frame := markdown.Frame{Heading: d.book.Heading, First: page.First, Last: page.Last}
	frame.Newer = d.book.Options.afterName(page.Last)
	if hasOlder {
		frame.Older = d.book.Options.beforeName(page.First)
	}
	bound := min(d.size, d.room) + d.book.Options.Bytes - d.room
	return Rendered{d.layout.AppendPage(emptied(buffer, bound), frame, f), f.Last}, nil
}

// NameCalls names the calls whose starts are older than f, and reports whether an older
// page may exist.
func NameCalls(layout markdown.Layout, f *markdown.Folded, older records) (anyOlder bool, err error) {
	var reach lookBackReach
	for record, err := range older {
		if transcript.IsUnreadable(err) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		f.LookAt(&record.Record)
		for i := range record.Events {
			anyOlder = anyOlder || layout.Shows(&record.Events[i])
		}
		reach.spend(record)
		if anyOlder && !f.Wants() || reach.isSpent() {
			return true, nil
		}
	}
	return anyOlder, nil
}

func (d *markdownDraft) outline(page Page) ([]byte, error) {
	f := d.layout.Fold(d.kept.Items())
	if f.OutlineWants() {
		if _, err := NameCalls(d.layout, f, d.book.recordsBefore(page)); err != nil {
			return nil, err
		}
	}
	return d.layout.Outline(d.book.Options.FileName(page.Range), f), nil
}
