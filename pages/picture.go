package pages

import (
	"fmt"
	"io/fs"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

type pictureKey struct{ file string }

// Picture returns an inline picture of the record at position, by its name in records/.
func Picture(t *transcript.Transcript, position event.Position, name string) (Rendered, error) {
	file := t.Dir + "records/" + name
	return cache.Load(t.Rendered(), pictureKey{file}, func() (Rendered, int, error) {
		var picture Rendered
		err := t.At(position, transcript.Scan{Whole: true}, func(record *transcript.Record) (err error) {
			picture, err = pictureIn(record, file)
			return err
		})
		return picture, cap(picture.Bytes), err
	})
}

func pictureIn(record *transcript.Record, file string) (Rendered, error) {
	for i := range record.Events {
		for _, attachment := range record.Events[i].Attachments {
			if attachment.File != file {
				continue
			}
			content, err := attachment.Content()
			if err != nil {
				return Rendered{}, fmt.Errorf("the picture cannot be decoded: %w", err)
			}
			return Rendered{content, record.At}, nil
		}
	}
	return Rendered{}, fs.ErrNotExist
}
