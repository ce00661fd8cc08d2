package pages

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
)

// eventsDraft is a page of JSON Lines. Its bound is exact, as writing a line costs
// little more than measuring it. Only a backward draft may fold.
type eventsDraft struct {
	options       Options
	size, records int
	folder        folder
	lines         jsonv.Builder

	keep bool
	kept []keptLines // newest first
	// lastDropper is the oldest record that has made a provisional one go.
	lastDropper event.Position
}

type keptLines struct {
	lines    []byte
	position event.Position
	at       event.Time
}

func newEventsDraft(options Options, keep bool) *eventsDraft {
	return &eventsDraft{options: options, keep: keep}
}

func (d *eventsDraft) fits() bool { return d.size <= d.options.Bytes && d.options.allows(d.records) }

func (d *eventsDraft) mayFit() bool {
	return d.size-d.folder.provisionalBytes <= d.options.Bytes && d.options.allows(d.records-d.folder.provisionalRecords)
}

func (o Options) keeps(kind jsonv.Text) bool {
	return o.Kinds == "" || strings.Contains(o.Kinds, "+"+string(kind)+"+")
}

func (d *eventsDraft) add(record *store.Record) (shown, partial bool) {
	var step foldStep
	line, native := record.Line, record.Native.Shown && d.options.keeps(record.Native.Kind)
	if !d.options.Unfolded && record.Native.Shown {
		step = d.folder.examine(&record.Record, native)
		line = step.line
	}
	lines, kind := d.write(record, line, native)
	if len(lines) == 0 {
		return false, false
	}
	if partial = len(lines) > d.options.Bytes || record.Abridged; partial {
		lines = d.stub(record, kind, native)
	} else if dropped, ok := d.folder.commit(step, len(d.kept), len(lines)); ok {
		d.size, d.records = d.size-dropped.size, d.records-1
		if d.keep {
			d.kept[dropped.index].lines, d.lastDropper = nil, record.Position
		}
	}
	d.size, d.records = d.size+len(lines), d.records+1
	if d.keep {
		d.kept = append(d.kept, keptLines{slices.Clone(lines), record.Position, record.At})
	}
	return true, partial
}

// write returns a record's lines, which the next call overwrites, and the last one's kind.
func (d *eventsDraft) write(record *store.Record, line jsonv.Value, native bool) (lines []byte, kind jsonv.Text) {
	d.lines.Bytes = d.lines.Bytes[:0]
	for i := range record.Events {
		e := &record.Events[i]
		if record.Native.Kind != "" && e.Topic != event.Damage {
			continue
		}
		for _, k := range kindsOf(e) {
			if d.options.keeps(k) {
				translate(&d.lines, &record.Record, e, k)
				kind = k
			}
		}
	}
	if native {
		d.lines.Bytes, kind = append(append(d.lines.Bytes, line...), '\n'), record.Native.Kind
	}
	return jsonv.Strict(d.lines.Bytes), kind
}

// stub keeps a record's envelope, and what ties it to its call.
func (d *eventsDraft) stub(record *store.Record, kind jsonv.Text, native bool) []byte {
	const longestID = 256
	dir, b := directionOf(kind), &d.lines
	if native {
		dir = record.Native.Dir
	}
	b.Bytes = b.Bytes[:0]
	envelope(b, &record.Record, dir.Head(longestID), kind.Head(longestID), func() {
		b.Object("omitted", func() {
			b.Text("reason", "too_large")
			b.Int("bytes", record.Size)
			b.Text("path", jsonv.Text(fmt.Sprintf("records/%d.json", record.Position)))
		})
		if i := slices.IndexFunc(record.Events, func(e event.Event) bool { return e.Kind == event.Call || e.Kind == event.Update }); i >= 0 {
			b.Optional("toolCallId", jsonv.Escape(record.Events[i].ID.Head(longestID).Plain()))
			b.Optional("status", jsonv.Escape(jsonv.Text(record.Events[i].Status).Head(longestID).Plain()))
		}
	})
	return jsonv.Strict(b.Bytes)
}

// retract cannot bring back what an older record has made go.
func (d *eventsDraft) retract(first event.Position) bool {
	d.kept = slices.DeleteFunc(d.kept, func(k keptLines) bool { return k.position < first })
	return d.lastDropper == 0 || d.lastDropper >= first
}

func (d *eventsDraft) render(Range, iter.Seq2[*store.Record, error]) (page Rendered, _ error) {
	page.Bytes = make([]byte, 0, min(d.size, d.options.Bytes))
	for _, k := range slices.Backward(d.kept) {
		page.Bytes, page.Modified = append(page.Bytes, k.lines...), cmp.Or(k.at, page.Modified)
	}
	return page, nil
}
