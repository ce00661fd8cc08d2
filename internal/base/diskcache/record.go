package diskcache

import (
	"bytes"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// The index is a run of records, each in a frame:
//
//	mark (4 bytes) | size of the payload (4) | its checksum (8) | payload
//
// A full disk or a killed writer may leave half a frame, and others then append after it. So a
// reader that meets a bad frame goes on at the next mark.
const (
	frameMark  = "\xac\xbf\xc5\x01"
	frameStart = len(frameMark) + 4 + 8
)

// record is a change to an entry. One whose base and revision are 0 removes the entry.
type record struct {
	header
	refs []ref
}

type header struct {
	id ID
	// A record counts only if base is 0 or the entry's revision. So of two processes that change
	// an entry at once, the first to append wins, with no lock.
	base, revision Revision
	usedOn         day
	modified       int64
	path           string
}

// ref says where a value is.
type ref struct {
	Key
	inline []byte // the note, unless it is in the file of notes
	note   noteRef
	texts  textsRef
}

type noteRef struct {
	offset, size int64
	sum          uint64
}

// checksum depends on a seed, so that no logged text in a note can pass for a frame.
func checksum(seed uint64, data []byte) uint64 { return xxhash.Sum64(data) ^ seed }

// appendFrame appends the record in its frame.
func (r *record) appendFrame(out []byte, seed uint64) []byte {
	start := len(out)
	out = append(out, frameMark...)
	out = append(out, make([]byte, frameStart-len(frameMark))...)
	out = appendNumbers(out, uint64(r.id), uint64(r.base), uint64(r.revision), uint64(r.usedOn), uint64(r.modified))
	out = appendBytes(out, r.path)
	out = appendNumbers(out, uint64(len(r.refs)))
	for _, v := range r.refs {
		out = appendNumbers(out, v.Slot, v.Version)
		out = appendBytes(out, v.inline)
		out = appendNumbers(out, uint64(v.note.offset), uint64(v.note.size), v.note.sum)
		out = appendNumbers(out, uint64(v.texts.size), uint64(v.texts.count), v.texts.sum)
	}
	payload := out[start+frameStart:]
	binary.LittleEndian.PutUint32(out[start+4:], uint32(len(payload)))
	binary.LittleEndian.PutUint64(out[start+8:], checksum(seed, payload))
	return out
}

func appendNumbers(out []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		out = binary.AppendUvarint(out, number)
	}
	return out
}

func appendBytes[Bytes string | []byte](out []byte, data Bytes) []byte {
	return append(binary.AppendUvarint(out, uint64(len(data))), data...)
}

// readFrames hands over the records of the sound frames, which share data's memory. It returns
// where the last one ends, since what follows may be a frame that is still being written.
func readFrames(data []byte, seed uint64, use func(r record, size int)) (end int) {
	for at := 0; ; {
		gap := bytes.Index(data[at:], []byte(frameMark))
		if gap < 0 {
			return end
		}
		at += gap
		r, size, isSound := readFrame(data[at:], seed)
		if !isSound {
			at++
			continue
		}
		use(r, size)
		at += size
		end = at
	}
}

func readFrame(data []byte, seed uint64) (r record, size int, isSound bool) {
	if len(data) < frameStart {
		return record{}, 0, false
	}
	size = frameStart + int(binary.LittleEndian.Uint32(data[4:]))
	if size > len(data) || checksum(seed, data[frameStart:size]) != binary.LittleEndian.Uint64(data[8:]) {
		return record{}, 0, false
	}
	r, isSound = parseRecord(data[frameStart:size])
	return r, size, isSound
}

func parseRecord(payload []byte) (r record, isSound bool) {
	in := reader{rest: payload}
	r.id = ID(in.number())
	r.base = Revision(in.number())
	r.revision = Revision(in.number())
	r.usedOn = day(in.number())
	r.modified = int64(in.number())
	r.path = string(in.bytes())
	r.refs = make([]ref, in.upTo(int64(len(in.rest))))
	for i := range r.refs {
		v := &r.refs[i]
		v.Key = Key{Slot: in.number(), Version: in.number()}
		v.inline = in.bytes()
		v.note = noteRef{offset: in.upTo(largestFile), size: in.upTo(largestValue), sum: in.number()}
		v.texts = textsRef{size: in.upTo(largestFile), count: in.upTo(mostTexts), sum: in.number()}
	}
	isHalfARemoval := r.revision == 0 && r.base != 0
	return r, !in.hasFailed && len(in.rest) == 0 && !isHalfARemoval
}

const largestFile = 1 << 50

// reader takes values off the start of a payload. After a failure they are all zero.
type reader struct {
	rest      []byte
	hasFailed bool
}

func (r *reader) fail() {
	r.rest = nil
	r.hasFailed = true
}

func (r *reader) number() uint64 {
	number, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return number
}

func (r *reader) upTo(most int64) int64 {
	number := r.number()
	if number > uint64(most) {
		r.fail()
		return 0
	}
	return int64(number)
}

func (r *reader) bytes() []byte {
	size := r.number()
	if size > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	data := r.rest[:size:size]
	r.rest = r.rest[size:]
	return data
}
