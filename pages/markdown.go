package pages

import (
	"iter"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/markdown"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// markdownDraft bounds a Markdown page. A call costs only the newest form of each of
// its parts, so output that is sent again and again is paid for, and held, once.
// Either direction gives a range the same bound, or going forward a larger one.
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
	kept    []*markdown.Item // newest first
	scratch []markdown.Item
	costs   []markdown.Cost
}

// callCost is what a draft has charged for a call.
type callCost struct {
	parts [markdown.Parts]int
	// replaced is set, going backward, once an output has replaced all older ones.
	replaced bool
}

func (b Book) layout() markdown.Layout { return markdown.Layout{Dir: b.Dir, Chat: b.Options.Chat} }

func newMarkdownDraft(b Book, direction ndjson.Direction, keep bool) *markdownDraft {
	return &markdownDraft{book: b, layout: b.layout(), backward: direction == ndjson.Backward, keep: keep,
		room: b.Options.Bytes - b.layout().FrameCost(b.Heading, b.Options.beforeName(store.Newest)), calls: map[event.CallKey]callCost{}}
}

func (d *markdownDraft) fits() bool { return d.size <= d.room && d.book.Options.allows(d.records) }

func (d *markdownDraft) mayFit() bool {
	return d.size-d.orphans*markdown.OrphanCost <= d.room && d.book.Options.allows(d.records)
}

func (o Options) allows(records int) bool { return o.Limit == 0 || records <= o.Limit }

func (d *markdownDraft) add(record *store.Record) (shown, partial bool) {
	if len(record.Events) == 0 {
		return false, false
	}
	d.scratch = markdown.AppendItems(d.scratch[:0], &record.Record)
	items := d.scratch
	if total := d.measure(items); total > d.room || total > 0 && record.Abridged {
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
		if d.charge(it, &d.costs[i], visible) && d.keep {
			d.kept = append(d.kept, d.layout.Keep(it))
		}
		shown, partial = shown || visible, partial || it.TooLarge > 0 || it.SideFile != "" && visible
	}
	if shown {
		d.records++
	}
	return shown, partial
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

// charge adds an item's cost, and reports whether rendering needs the item.
func (d *markdownDraft) charge(it *markdown.Item, cost *markdown.Cost, visible bool) bool {
	if it.Resets {
		clear(d.calls)
		d.orphans = 0
	}
	flow, before := it.Flow(), d.message
	if flow != event.Passes {
		d.message = flow
	}
	switch {
	case !visible:
		return it.Resets || flow != event.Passes && before != flow
	case it.Kind == event.Call || it.Kind == event.Update:
		return d.chargeCall(it, cost)
	case it.TooLarge > 0 || it.Images != nil: // such a chunk starts a block, and pays for it
		d.message = event.Breaks
	case flow != before:
		d.size += cost.Opening
	}
	d.size += cost.Fixed
	return true
}

func (d *markdownDraft) chargeCall(it *markdown.Item, cost *markdown.Cost) (needed bool) {
	key, starts := it.CallKey(), it.Kind == event.Call
	charged, known := d.calls[key]
	switch {
	case !known && !starts:
		d.size += cost.Opening + markdown.OrphanCost
		d.orphans++
	case known && starts && d.backward:
		d.size -= markdown.OrphanCost
		d.orphans--
	case starts:
		charged = callCost{}
		d.size += cost.Opening
	}
	needed = !known || starts || it.Status.Ended() || it.Exit.Known || it.SideFile != ""
	for part := range markdown.Parts {
		isOutput := part == markdown.OutputPart
		switch size := cost.Parts[part]; {
		case size == 0:
			continue
		case d.backward && (isOutput && charged.replaced || !isOutput && charged.parts[part] > 0):
			it.Drop(part)
			continue
		case !d.backward && (!isOutput || it.Change == event.ReplaceOutput):
			d.size -= charged.parts[part]
			charged.parts[part] = 0
		}
		d.size += cost.Parts[part]
		charged.parts[part] += cost.Parts[part]
		charged.replaced, needed = charged.replaced || isOutput && it.Change == event.ReplaceOutput, true
	}
	if d.calls[key] = charged; starts && d.backward {
		delete(d.calls, key) // older updates with this id are another call's
	}
	if needed {
		d.size += cost.Fixed
	} else {
		it.TooLarge = 0
	}
	return needed
}

func (d *markdownDraft) fold(older iter.Seq2[*store.Record, error]) (f *markdown.Folded, anyOlder bool, err error) {
	slices.Reverse(d.kept)
	f = d.layout.Fold(d.kept)
	anyOlder, err = LookBack(d.layout, f, older)
	return f, anyOlder, err
}

// retract is simple because older items never change newer ones.
func (d *markdownDraft) retract(first event.Position) bool {
	d.kept = slices.DeleteFunc(d.kept, func(it *markdown.Item) bool { return it.Position < first })
	return true
}

func (d *markdownDraft) render(r Range, older iter.Seq2[*store.Record, error]) (Rendered, error) {
	f, anyOlder, err := d.fold(older)
	frame := markdown.Frame{Heading: d.book.Heading, First: r.First, Last: r.Last}
	if anyOlder {
		frame.Older = d.book.Options.beforeName(r.First)
	}
	return Rendered{d.layout.Page(frame, f, min(d.size, d.room)+d.book.Options.Bytes-d.room), f.Last}, err
}

// LookBack names the calls whose starts are older than f, and reports whether an older
// page may exist.
func LookBack(layout markdown.Layout, f *markdown.Folded, older iter.Seq2[*store.Record, error]) (anyOlder bool, _ error) {
	var records, bytes int64
	for record, err := range older {
		if ndjson.IsUnreadable(err) {
			return true, nil
		} else if err != nil {
			return false, err
		}
		f.LookAt(&record.Record)
		for i := range record.Events {
			anyOlder = anyOlder || layout.Shows(&record.Events[i])
		}
		records, bytes = records+1, bytes+record.Size
		if anyOlder && !f.Wants() || records >= store.LookBackRecords || bytes >= store.LookBackBytes {
			return true, nil
		}
	}
	return anyOlder, nil
}

// Outline returns a page's entry in outline.md.
func (b Book) Outline(r Range) ([]byte, error) {
	d := newMarkdownDraft(b, ndjson.Backward, true)
	if err := b.fill(d, r); err != nil {
		return nil, err
	}
	f, _, err := d.fold(b.Before(r.First))
	return d.layout.Outline(b.Options.FileName(r), f), err
}
