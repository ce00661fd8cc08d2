package changes

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/linediff"
	"acpfs/internal/event"
)

// Line stands for a line of a file in 8 bytes: a hash of its text, its Weight, and in a hunk its Role.
// White space does not count, as some clients log tabs as spaces or take away the indentation.
type Line uint64

// Role is what an edit did to a line.
type Role uint8

// The roles.
const (
	Kept Role = iota
	Added
	Removed
)

const (
	roleBits   = 2
	weightBits = 6
	heaviest   = 1<<weightBits - 1
)

// Squeeze returns a text without its white space.
func Squeeze(text string) string {
	squeezed := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		if b > ' ' {
			squeezed = append(squeezed, b)
		}
	}
	return string(squeezed)
}

// LineOf returns the Line of a text.
func LineOf(text string) Line {
	squeezed := Squeeze(text)
	weight := 0
	for _, b := range []byte(squeezed) {
		if b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' || b >= 0x80 {
			weight++
		}
	}
	return Line(xxhash.Sum64String(squeezed)<<weightBits|uint64(min(weight, heaviest))) << roleBits
}

// Weight is how many letters and digits the line has, up to 63. It is 0 for "}" and for an empty line.
func (l Line) Weight() int { return int(l >> roleBits & heaviest) }

// Role returns what its hunk does to the line.
func (l Line) Role() Role { return Role(l & (1<<roleBits - 1)) }

// Text returns the line without its role, so that equal texts are equal.
func (l Line) Text() Line { return l >> roleBits << roleBits }

// Hunk is adjacent lines of a diff.
type Hunk struct {
	_      struct{} `cbor:",toarray"`
	Lines  []Line
	Pieces []Piece
}

// Piece is the first or last line of a replacement, squeezed. That may start or end in the middle
// of a line, so the log may have only a part of it.
type Piece struct{ Before, After string }

// hunksOf reads a diff in any of its forms.
func hunksOf(d *event.Diff) []Hunk {
	if d.Unified != "" {
		return parseHunks(d.Unified.Plain())
	}
	before := d.Old.Plain()
	after := d.New.Plain()
	hunks := parseHunks(linediff.Excerpt(before, after))
	if before != "" && !d.WholeFile {
		hunks[0].addPiece(firstLine(before), firstLine(after))
		hunks[len(hunks)-1].addPiece(lastLine(before), lastLine(after))
	}
	return hunks
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func (h *Hunk) addPiece(before, after string) {
	const longest = 200
	piece := Piece{Squeeze(before), Squeeze(after)}
	isShort := max(len(piece.Before), len(piece.After)) <= longest
	if isShort && piece.After != "" && piece.Before != piece.After && !slices.Contains(h.Pieces, piece) {
		h.Pieces = append(h.Pieces, piece)
	}
}

// parseHunks needs no line numbers, which apply_patch does not write. It returns at least one hunk.
func parseHunks(unified string) []Hunk {
	if header, _, hasHunk := strings.Cut(unified, "\n@@"); hasHunk && isFileHeader(header) {
		unified = unified[len(header)+1:]
	}
	hunks := make([]Hunk, 1)
	for text := range strings.Lines(unified) {
		hunk := &hunks[len(hunks)-1]
		switch text[0] {
		case '@':
			if hunk.Lines != nil {
				hunks = append(hunks, Hunk{})
			}
		case '-':
			hunk.Lines = append(hunk.Lines, LineOf(text[1:])|Line(Removed))
		case ' ', '\n', '\r':
			hunk.Lines = append(hunk.Lines, LineOf(text[1:]))
		case '+':
			hunk.Lines = append(hunk.Lines, LineOf(text[1:])|Line(Added))
		}
	}
	return hunks
}

func isFileHeader(text string) bool {
	return !strings.HasPrefix(text, "@@") && strings.Contains(text, "--- ") && strings.Contains(text, "\n+++ ")
}
