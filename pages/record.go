package pages

import (
	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/markdown"
	"acpfs/internal/transcript"
)

type recordKey struct{ position event.Position }

// RecordSize returns what stat says of Record, which outlasts its bytes.
func RecordSize(t *transcript.Transcript, position event.Position) (Size, error) {
	if size, known := cache.Peek[Size](t.Lasting(), recordKey{position}); known {
		return size, nil
	}
	record, err := Record(t, position)
	return record.Size(), err
}

// Record returns the record at position in full, as Markdown.
func Record(t *transcript.Transcript, position event.Position) (Rendered, error) {
	return cache.Load(t.Rendered(), recordKey{position}, func() (Rendered, int, error) {
		var page Rendered
		err := t.At(position, transcript.Scan{Uncut: true}, func(record *transcript.Record) (err error) {
			page, err = renderRecord(t, record)
			return err
		})
		if err == nil {
			t.Lasting().Put(recordKey{position}, page.Size(), 0)
		}
		return page, cap(page.Bytes), err
	})
}

func renderRecord(t *transcript.Transcript, record *transcript.Record) (Rendered, error) {
	for i := range record.Events {
		record.Events[i].Owner = ""
		t.Restore(&record.Events[i])
	}
	var items []*markdown.Item
	for _, it := range markdown.AppendItems(nil, &record.Record) {
		items = append(items, &it)
	}
	layout := markdown.Layout{Dir: t.Dir}
	folded := layout.Fold(items)
	_, err := NameCalls(layout, folded, t.Before(record.Position))
	return Rendered{layout.Record(t.Heading, record.Position, folded), record.At}, err
}
