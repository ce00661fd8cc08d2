package pages

import (
	"acpfs/internal/base/cache"
	"acpfs/internal/base/grams"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
)

type recordKey struct{ position event.Position }

// recordDigest is what the cache has of a record that its page shows only in part. Its one text is the record.
type recordDigest struct {
	Size      Size
	Filter    grams.Filter
	SideFiles []transcript.SideFile
}

func (b Book) recordDigestKey(position event.Position) transcript.Key {
	return transcript.Key{Name: "record " + Range{position, position}.String()}
}

// recallRecord returns a record's digest, if its side files are as they were.
func (b Book) recallRecord(position event.Position) (known recordDigest, isKept bool) {
	known, isKept = transcript.Recall[recordDigest](b.Transcript, b.recordDigestKey(position))
	return known, isKept && b.AreUnchanged(known.SideFiles)
}

// SearchRecord returns a record that a page shows only in part, or no bytes if it cannot match.
func (b Book) SearchRecord(position event.Position, query Query) (Rendered, error) {
	key := b.recordDigestKey(position)
	if known, isKept := b.recallRecord(position); isKept {
		if !query(known.Filter) {
			return Rendered{}, nil
		}
		if text, isKept := b.RecallText(key, 0); isKept {
			return Rendered{text, known.Size.Modified}, nil
		}
	}
	record, sideFiles, err := b.renderRecord(position)
	if texts := b.NewTextWriter(key); err == nil && texts != nil && transcript.AreSettled(sideFiles) {
		texts.Add(record.Bytes)
		b.Keep(transcript.Value(key, recordDigest{record.Size(), grams.Of(record.Bytes), sideFiles}, texts))
	}
	return record, err
}

// isListedInPart reports whether records/ has just been listed with a record. No other waits for the cache.
func (b Book) isListedInPart(position event.Position) bool {
	l, isListed := cache.Peek[*listing](b.Current(), listKey{b.Options})
	return isListed && l.partial[position]
}

// RecordSize returns what stat says of Record, which outlasts its bytes.
func (b Book) RecordSize(position event.Position) (Size, error) {
	if size, known := cache.Peek[Size](b.Lasting(), recordKey{position}); known {
		return size, nil
	}
	if b.isListedInPart(position) {
		if known, isKept := b.recallRecord(position); isKept {
			return known.Size, nil
		}
	}
	record, err := b.Record(position)
	return record.Size(), err
}

// Record returns the record at position in full, as Markdown.
func (b Book) Record(position event.Position) (Rendered, error) {
	return cache.Load(b.Rendered(), recordKey{position}, func() (record Rendered, cost int, err error) {
		if b.isListedInPart(position) {
			record, err = b.SearchRecord(position, func(grams.Filter) bool { return true })
		} else {
			record, _, err = b.renderRecord(position)
		}
		if err == nil {
			b.Lasting().Put(recordKey{position}, record.Size(), 0)
		}
		return record, cap(record.Bytes), err
	})
}

func (b Book) renderRecord(position event.Position) (rendered Rendered, sideFiles []transcript.SideFile, err error) {
	err = b.At(position, transcript.Scan{Uncut: true}, func(record *transcript.Record) error {
		for i := range record.Events {
			record.Events[i].Owner = ""
			sideFiles = b.Restore(sideFiles, &record.Events[i])
		}
		var items []*markdown.Item
		for _, it := range markdown.AppendItems(nil, &record.Record) {
			items = append(items, &it)
		}
		layout := markdown.Layout{Dir: b.Dir}
		folded := layout.Fold(items)
		_, err := NameCalls(layout, folded, b.Before(position))
		rendered = Rendered{layout.Record(b.Heading, position, folded), record.At}
		return err
	})
	return rendered, sideFiles, err
}
