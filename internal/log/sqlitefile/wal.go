package sqlitefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"math/bits"

	"acpfs/safeopen"
)

// The write-ahead log is a header and then frames, each a header and a page. It is described
// in section 4 of https://sqlite.org/fileformat.html.
const (
	walSuffix       = "-wal"
	walHeaderSize   = 32
	frameHeaderSize = 24
	walMagic        = 0x377f0682 // plus one if checksums read words as big-endian
)

// walIdentity changes when the writer starts the log again.
type walIdentity struct {
	inode  uint64
	header [walHeaderSize]byte
}

// walIndex says where the newest committed copy of each page is. Reads share its map, which is never changed.
type walIndex struct {
	identity walIdentity
	pageSize int64 // 0 if there is no valid log
	pages    map[uint32]int64
	// These are as of the last commit.
	end       int64
	sum       checksum
	pageCount int64
	// lastCommit has the header of each of its frames. They were there when the log had the stamp checkedAt.
	lastCommit []frameHeader
	checkedAt  safeopen.Stamp
	// retractions counts the commits that were indexed and then overwritten.
	retractions int
}

type frameHeader [frameHeaderSize]byte

func (w walIndex) has(page uint32) bool {
	_, found := w.pages[page]
	return found
}

// caughtUp returns the index with what has been committed since it was made.
func (w walIndex) caughtUp(file io.ReaderAt, stamp safeopen.Stamp) (walIndex, error) {
	identity := walIdentity{inode: stamp.Inode}
	if _, err := file.ReadAt(identity.header[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return walIndex{}, err
	}
	if identity != w.identity {
		w = newWALIndex(identity)
	}
	if w.pageSize == 0 {
		return w, nil
	}
	if stamp != w.checkedAt && !w.hasLastCommit(file) {
		retractions := w.retractions + 1
		w = newWALIndex(identity)
		w.retractions = retractions
	}
	w.checkedAt = stamp
	return w.withNewFrames(file)
}

// hasLastCommit reports whether its frames are still in the log. A writer logs a commit and then
// publishes it in the -shm file. If it dies in between, the next writer overwrites some or all of them.
func (w walIndex) hasLastCommit(file io.ReaderAt) bool {
	frameSize := frameHeaderSize + w.pageSize
	start := w.end - int64(len(w.lastCommit))*frameSize
	var found frameHeader
	for i, logged := range w.lastCommit {
		if _, err := file.ReadAt(found[:], start+int64(i)*frameSize); err != nil || found != logged {
			return false
		}
	}
	return true
}

func newWALIndex(identity walIdentity) walIndex {
	header := identity.header[:]
	magic := binary.BigEndian.Uint32(header)
	pageSize := binary.BigEndian.Uint32(header[8:])
	sum := checksum{isBigEndian: magic&1 == 1}.add(header[:24])
	isPageSize := bits.OnesCount32(pageSize) == 1 && pageSize >= 512 && pageSize <= 65536
	if magic&^1 != walMagic || !isPageSize || !sum.matches(header[24:]) {
		return walIndex{identity: identity}
	}
	return walIndex{
		identity: identity, pageSize: int64(pageSize), pages: map[uint32]int64{}, end: walHeaderSize, sum: sum,
	}
}

// withNewFrames stops at the first frame that is torn, or left over from an earlier log.
func (w walIndex) withNewFrames(file io.ReaderAt) (walIndex, error) {
	frame := make([]byte, frameHeaderSize+w.pageSize)
	frames := io.NewSectionReader(file, w.end, math.MaxInt64-w.end)
	salts := w.identity.header[16:24]
	uncommitted := map[uint32]int64{}
	var headers []frameHeader
	isShared := true
	sum := w.sum
	for offset := w.end; ; offset += int64(len(frame)) {
		_, err := io.ReadFull(frames, frame)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return w, nil
		}
		if err != nil || !bytes.Equal(frame[8:16], salts) {
			return w, err
		}
		page := binary.BigEndian.Uint32(frame)
		sum = sum.add(frame[:8]).add(frame[frameHeaderSize:])
		if page == 0 || !sum.matches(frame[16:]) {
			return w, nil
		}
		uncommitted[page] = offset + frameHeaderSize
		headers = append(headers, frameHeader(frame))
		pageCount := binary.BigEndian.Uint32(frame[4:])
		if pageCount == 0 { // only the last frame of a commit has one
			continue
		}
		if isShared {
			w.pages = maps.Clone(w.pages)
			isShared = false
		}
		maps.Copy(w.pages, uncommitted)
		clear(uncommitted)
		w.end = offset + int64(len(frame))
		w.sum = sum
		w.lastCommit, headers = headers, nil
		w.pageCount = int64(pageCount)
	}
}

// checksum runs over the log from its start.
type checksum struct {
	isBigEndian   bool
	first, second uint32
}

func (c checksum) add(data []byte) checksum {
	for ; len(data) >= 8; data = data[8:] {
		c.first += c.word(data) + c.second
		c.second += c.word(data[4:]) + c.first
	}
	return c
}

func (c checksum) word(data []byte) uint32 {
	if c.isBigEndian {
		return binary.BigEndian.Uint32(data)
	}
	return binary.LittleEndian.Uint32(data)
}

func (c checksum) matches(stored []byte) bool {
	return c.first == binary.BigEndian.Uint32(stored) && c.second == binary.BigEndian.Uint32(stored[4:])
}
