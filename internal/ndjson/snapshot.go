package ndjson

import (
	"hash/maphash"
	"time"

	"acpfs/internal/jsonv"
	"acpfs/safeopen"
)

// snapshot is enough of a file's state to tell an append from a rewrite.
type snapshot struct {
	stamp       safeopen.Stamp
	end         int64 // after the last whole line; plain files only
	fingerprint uint64
}

// fingerprintSize takes in a record's own id and time in every store.
const fingerprintSize = 1024

var fingerprintSeed = maphash.MakeSeed()

func takeSnapshot(file *safeopen.File, source *Source) (*snapshot, error) {
	seen := &snapshot{stamp: file.Stamp}
	if source.Coding != Plain {
		return seen, nil
	}
	c := content{ReaderAt: file, end: file.Stamp.Size}
	var buffer [fingerprintSize]byte
	tail, err := c.tail(buffer[:], c.end)
	if seen.end = c.end; err == nil && len(tail) > 0 && tail[len(tail)-1] != '\n' {
		if seen.end, err = c.lastLineEnd(source.LooseEnd); err == nil {
			tail, err = c.tail(buffer[:], seen.end)
		}
	}
	if err != nil {
		return nil, err
	}
	seen.fingerprint = maphash.Bytes(fingerprintSeed, tail)
	return seen, nil
}

// heldBy reports whether file still starts with the bytes of the snapshot.
func (s *snapshot) heldBy(file *safeopen.File, coding Coding) bool {
	now := file.Stamp
	if now == s.stamp {
		return true
	}
	if coding != Plain || !now.SameFile(s.stamp) || now.Size < s.end || now.Size == s.stamp.Size && !grows(file) {
		return false
	}
	var buffer [fingerprintSize]byte
	tail, err := content{ReaderAt: file}.tail(buffer[:], s.end)
	return err == nil && maphash.Bytes(fingerprintSeed, tail) == s.fingerprint
}

// grows tells a rewrite to the same size from an append that is under way: a write
// sets the file's time before its size.
func grows(file *safeopen.File) bool {
	for wait := time.Millisecond; wait < 100*time.Millisecond; wait *= 2 {
		time.Sleep(wait)
		if now, err := file.Restat(); err == nil && now.Size != file.Stamp.Size {
			return true
		}
	}
	return false
}

func (c content) tail(buffer []byte, end int64) ([]byte, error) {
	buffer = buffer[:min(int64(len(buffer)), end)]
	return buffer, c.fill(buffer, end-int64(len(buffer)))
}

// lastLineEnd holds back a line that is still being written.
func (c content) lastLineEnd(loose bool) (int64, error) {
	start, err := c.lineStart(0, c.end)
	if err != nil || !loose || start == c.end || c.end-start > MaxLine {
		return start, err
	}
	rest := make([]byte, c.end-start)
	if err := c.fill(rest, start); err != nil {
		return 0, err
	}
	if _, whole := jsonv.Object(view(rest)); whole {
		return c.end, nil
	}
	return start, nil
}
