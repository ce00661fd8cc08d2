package pages

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/acp"
)

// eventsDraft is a page of JSON Lines. Its bound is exact, as writing a line costs
// little more than measuring it. Only a backward draft may fold.
type eventsDraft struct {
	options       Options
	size, records int
	newest        event.Time // of the records that have a time
	folder        acp.Folder
	writer        acp.Writer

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
	size := d.size - d.folder.ProvisionalBytes
	records := d.records - d.folder.ProvisionalRecords
	return size <= d.options.Bytes && d.options.allows(records)
}

func (d *eventsDraft) keepsKind(kind jsonv.Text) bool {
	return d.options.Kinds == "" || strings.Contains(d.options.Kinds, "+"+string(kind)+"+")
}

func (d *eventsDraft) add(record *transcript.Record) (shown, partial bool) {
	isNative := record.Native.Shown && d.keepsKind(record.Native.Kind)
	step := acp.Step{Line: record.Line}
	if record.Native.Shown && !d.options.Unfolded {
		step = d.folder.Examine(&record.Record, isNative)
	}
	var native jsonv.Value
	if isNative {
		native = step.Line
	}
	lines, kind := d.writer.Lines(&record.Record, native, d.keepsKind)
	if len(lines) == 0 {
		return false, false
	}
	partial = len(lines) > d.options.Bytes || record.Cut || isNative && record.Abridged
	if partial {
		lines = d.writer.Stub(&record.Record, kind, isNative)
	} else {
		d.fold(step, record.Position, len(lines))
	}
	d.size += len(lines)
	d.records++
	d.newest = cmp.Or(d.newest, record.At)
	if d.keep {
		d.kept = append(d.kept, keptLines{slices.Clone(lines), record.Position, record.At})
	}
	return true, partial
}

// fold drops the provisional record, if any, that the one being added makes needless.
func (d *eventsDraft) fold(step acp.Step, position event.Position, size int) {
	dropped, drops := d.folder.Commit(step, acp.Entry{Index: len(d.kept), Size: size})
	if !drops {
		return
	}
	d.size -= dropped.Size
	d.records--
	if d.keep {
		d.kept[dropped.Index].lines = nil
		d.lastDropper = position
	}
}

func (d *eventsDraft) exactSize() Size { return Size{Bytes: int64(d.size), Modified: d.newest} }

// retract cannot bring back what an older record has made go.
func (d *eventsDraft) retract(first event.Position) bool {
	d.kept = slices.DeleteFunc(d.kept, func(k keptLines) bool { return k.position < first })
	return d.keep && (d.lastDropper == 0 || d.lastDropper >= first)
}

func (d *eventsDraft) render(_ Page, buffer []byte) (Rendered, error) {
	page := Rendered{Bytes: emptied(buffer, min(d.size, d.options.Bytes))}
	for _, k := range slices.Backward(d.kept) {
		page.Bytes = append(page.Bytes, k.lines...)
		page.Modified = cmp.Or(k.at, page.Modified)
	}
	return page, nil
}
