package pages

import (
	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/markdown"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

type recordKey struct {
	transcript store.Key
	position   event.Position
}

// RecordSize returns what stat says of Record, which outlasts its bytes.
func RecordSize(t *store.Transcript, position event.Position) (Size, error) {
	if size, known := cache.Peek[Size](cache.Tables, recordKey{t.Key(), position}); known {
		return size, nil
	}
	record, err := Record(t, position)
	return Size{int64(len(record.Bytes)), record.Modified}, err
}

// Record returns the record at position in full, as Markdown.
func Record(t *store.Transcript, position event.Position) (Rendered, error) {
	return cache.Load(cache.Rendered, recordKey{t.Key(), position}, func() (page Rendered, _ int, _ error) {
		layout := markdown.Layout{Dir: t.Dir}
		err := t.At(position, true, func(record *store.Record) error {
			for i := range record.Events {
				record.Events[i].Owner = ""
				Restore(t, &record.Events[i])
			}
			var items []*markdown.Item
			for _, it := range markdown.AppendItems(nil, &record.Record) {
				items = append(items, &it)
			}
			f := layout.Fold(items)
			_, err := LookBack(layout, f, t.Before(position))
			page = Rendered{layout.Record(t.Heading, position, f), record.At}
			return err
		})
		if err == nil {
			cache.Tables.Put(recordKey{t.Key(), position}, Size{int64(len(page.Bytes)), page.Modified}, 0)
		}
		return page, cap(page.Bytes), err
	})
}

// Restore replaces the preview of an output that went to a side file with the whole,
// or says why it cannot.
func Restore(t *store.Transcript, e *event.Event) {
	persister, ok := t.Decoder.(store.Persister)
	if e.SideFile == "" || !ok {
		return
	}
	whole, err := persister.Persisted(e.SideFile)
	switch {
	case err == nil:
		e.Text = jsonv.Escape(whole)
	case safeopen.IsMissing(err):
		e.Text = jsonv.Join(e.Text, jsonv.Escape("[… the rest was in "+e.SideFile+", which is gone …]"))
	default:
		e.Text = jsonv.Join(e.Text, jsonv.Escape("[… the rest cannot be shown: "+err.Error()+" …]"))
	}
	e.SideFile = ""
}
