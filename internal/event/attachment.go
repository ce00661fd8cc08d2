package event

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"acpfs/internal/base/jsonv"
)

// Attachment describes a picture or a document, whose bytes no page shows.
type Attachment struct {
	IsDocument bool
	Type       jsonv.Text // as the log claims
	Name       jsonv.Text
	Bytes      int64
	// Base64 is the content, if that is inline in the log. Detach drops it.
	Base64 jsonv.Text
	// File is where the content opens, relative to the session's directory, if it is a picture.
	File string
}

// Base64Image describes a picture that is inline in the log.
func Base64Image(mediaType, data jsonv.Text) Attachment {
	size := int64(digitsIn(data))
	if cut := gapIn(data); cut > 0 {
		size += cut - int64(len(jsonv.Gap(cut)))
	}
	return Attachment{Type: mediaType, Bytes: size * 3 / 4, Base64: data}
}

// digitsIn counts the characters of base64 before its padding. Some encoders write / as \/, or + as \u002B.
func digitsIn(data jsonv.Text) int {
	text := string(data)
	padding := strings.Count(data.Tail(len(`\u003d\u003d`)).Plain(), "=")
	if !strings.Contains(text, `\`) {
		return len(text) - padding
	}
	return len(text) - padding - strings.Count(text, `\/`) - len(`u0000`)*strings.Count(text, `\u`)
}

// AttachmentAt describes what a data URL holds, or what another URL or a path names.
func AttachmentAt(url jsonv.Text) Attachment {
	prefix, data, isInline := strings.Cut(string(url), ";base64,")
	if !isInline {
		return Attachment{Name: url}
	}
	mediaType := strings.TrimPrefix(prefix, "data:")
	return Base64Image(jsonv.Text(mediaType), jsonv.Text(data))
}

// gapIn returns how many bytes abridging took from a text.
func gapIn(data jsonv.Text) int64 { return data.Head(8 << 10).Abridged() }

// PictureExtensions are those of the only types that open as files. None can hold a script.
var PictureExtensions = []string{"png", "jpg", "gif", "webp"}

// NamePictures gives each inline picture its File. dir is where the log's records/ lies.
func (r *Record) NamePictures(dir string) {
	number := 0
	for i := range r.Events {
		attachments := r.Events[i].Attachments
		for j := range attachments {
			if extension := pictureExtension(attachments[j].Base64); extension != "" {
				number++
				attachments[j].File = fmt.Sprintf("%srecords/%d.%d.%s", dir, r.Position, number, extension)
			}
		}
	}
}

// pictureExtension tells a picture's type by its first bytes. It returns "" for anything else.
func pictureExtension(data jsonv.Text) string {
	const enough = 48                           // for 12 bytes, however their 16 characters are escaped
	first, _ := decodeBase64(data.Head(enough)) // the cut may leave part of a byte
	start := string(first)
	switch {
	case strings.HasPrefix(start, "\x89PNG\r\n\x1a\n"):
		return "png"
	case strings.HasPrefix(start, "\xff\xd8\xff"):
		return "jpg"
	case strings.HasPrefix(start, "GIF87a"), strings.HasPrefix(start, "GIF89a"):
		return "gif"
	case strings.HasPrefix(start, "RIFF") && len(start) >= 12 && start[8:12] == "WEBP":
		return "webp"
	}
	return ""
}

// Content returns the bytes of an inline attachment.
func (a *Attachment) Content() ([]byte, error) {
	if gapIn(a.Base64) > 0 {
		return nil, errors.New("its line is too long to hold")
	}
	return decodeBase64(a.Base64)
}

// decodeBase64 takes line breaks, and needs no padding. With an error it returns the bytes before it.
func decodeBase64(data jsonv.Text) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(data.Plain(), "=\r\n"))
}
