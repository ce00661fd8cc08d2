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
		picture, isAbridged, err := readPicture(t, position, file, transcript.Scan{})
		if err != nil && isAbridged {
			picture, _, err = readPicture(t, position, file, transcript.Scan{Whole: true})
		}
		return picture, cap(picture.Bytes), err
	})
}

func readPicture(
	t *transcript.Transcript, position event.Position, file string, scan transcript.Scan,
) (picture Rendered, isAbridged bool, err error) {
	err = t.At(position, scan, func(record *transcript.Record) error {
		isAbridged = record.Abridged
		attachment := record.Picture(file)
		if attachment == nil {
			return fs.ErrNotExist
		}
		content, err := attachment.Content()
		if err != nil {
			return fmt.Errorf("the picture cannot be decoded: %w", err)
		}
		picture = Rendered{content, record.At}
		return nil
	})
	return picture, isAbridged, err
}
