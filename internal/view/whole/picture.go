package whole

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// LongPicture is a picture in a line that is too long to hold. It is decoded from the log as it is read.
type LongPicture struct {
	File *File
	At   event.Time
	Span transcript.Span
}

type longPictureKey struct{ file string }

// FindLongPicture returns a picture by its name in records/. The File is nil for any other picture.
func FindLongPicture(t *transcript.Transcript, position event.Position, name string) (LongPicture, error) {
	file := t.Dir + "records/" + name
	return cache.Load(t.Current(), longPictureKey{file}, func() (picture LongPicture, cost int, err error) {
		err = t.At(position, transcript.Scan{}, func(record *transcript.Record) error {
			attachment := record.Picture(file)
			if attachment == nil {
				return nil
			}
			logged, err := t.LoggedText(record, attachment.Base64)
			if logged == nil {
				return err
			}
			const pieceCost = 256
			cost = pieceCost * int(logged.Size()/base64PieceBytes)
			picture = LongPicture{At: record.At, Span: record.Span}
			picture.File, err = base64File(logged)
			return err
		})
		return picture, cost, err
	})
}

const base64PieceBytes = 512 << 10

// base64Piece is a stretch of a JSON string that holds base64. Escapes and line breaks shift the
// groups of four characters, so it starts with what the piece before has left of one.
type base64Piece struct {
	logged  *io.SectionReader
	offset  int64
	carried string
}

// base64File reads all of a string once, for its size.
func base64File(logged *io.SectionReader) (*File, error) {
	f := new(File)
	for next := (base64Piece{logged: logged}); next.offset < logged.Size(); {
		p := next
		content, following, err := p.decode()
		if err != nil {
			return nil, err
		}
		size := len(content)
		f.add(piece{size: int64(size), render: func() ([]byte, error) {
			again, _, err := p.decode()
			if err == nil && len(again) != size {
				return nil, transcript.ErrStale
			}
			return again, err
		}})
		next = following
	}
	return f, nil
}

var withoutLineBreaks = strings.NewReplacer("\r", "", "\n", "")

func (p base64Piece) decode() (content []byte, next base64Piece, err error) {
	const longestEscape = len(`\u0041`)
	buffer := make([]byte, min(base64PieceBytes+int64(longestEscape), p.logged.Size()-p.offset))
	if _, err := p.logged.ReadAt(buffer, p.offset); err != nil {
		return nil, next, err
	}
	text := jsonv.Text(buffer).Head(base64PieceBytes)
	if text == "" {
		return nil, next, fmt.Errorf("the picture cannot be decoded: %w", base64.CorruptInputError(p.offset))
	}
	next = base64Piece{logged: p.logged, offset: p.offset + int64(len(text))}
	characters := strings.TrimRight(p.carried+withoutLineBreaks.Replace(text.Plain()), "=")
	if next.offset < p.logged.Size() {
		whole := len(characters) - len(characters)%4
		next.carried = strings.Clone(characters[whole:])
		characters = characters[:whole]
	}
	if content, err = base64.RawStdEncoding.DecodeString(characters); err != nil {
		return nil, next, fmt.Errorf("the picture cannot be decoded: %w", err)
	}
	return content, next, nil
}
