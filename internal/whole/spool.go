package whole

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"acpfs/internal/cache"
	"acpfs/internal/transcript"
)

const (
	spoolBytes = 256 << 20
	// freeShare leaves most of a small $TMPDIR to archives, which cannot do without it.
	freeShare = 8
	spoolLife = 10 * time.Second
)

// spool holds sections from when they are measured until they are read, which is usually at
// once. It is one unlinked temporary file, which goes when the last section has been taken or
// after spoolLife without use. A section that it lacks, for whatever reason, is rendered again.
type spool struct {
	limit int64

	mu      sync.Mutex // guards the rest
	file    *os.File
	size    int64
	room    int64
	extents map[spoolKey]extent
	expiry  *time.Timer
}

type spoolKey struct {
	// owner stands for one transcript, until its log is rewritten.
	owner   cache.Memo
	section section
}

func spoolKeyOf(t *transcript.Transcript, s section) spoolKey { return spoolKey{t.Rendered(), s} }

type extent struct{ offset, size int64 }

// measured is shared by all transcripts, so that its limit is that of the process.
var measured = spool{limit: spoolBytes}

// put keeps a section if there is room.
func (s *spool) put(key spoolKey, text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.open(); err != nil {
		return
	}
	size := int64(len(text))
	if size == 0 || s.size+size > s.room {
		return
	}
	if _, err := s.file.Write(text); err != nil {
		s.empty()
		return
	}
	s.extents[key] = extent{s.size, size}
	s.size += size
	s.expiry.Reset(spoolLife)
}

// take returns a section and forgets it. It reads without the lock, so that a reader's next
// sections are read side by side. A file that is closed meanwhile fails the read.
func (s *spool) take(key spoolKey) (text []byte, found bool) {
	file, kept, found := s.find(key)
	if !found {
		return nil, false
	}
	defer s.forget(key)
	text = make([]byte, kept.size)
	_, err := file.ReadAt(text, kept.offset)
	return text, err == nil
}

func (s *spool) find(key spoolKey) (file *os.File, kept extent, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, found = s.extents[key]
	if found {
		s.expiry.Reset(spoolLife)
	}
	return s.file, kept, found
}

func (s *spool) forget(key spoolKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.extents, key)
	if len(s.extents) == 0 {
		s.empty()
	}
}

// open makes the file if there is none. It needs the lock.
func (s *spool) open() error {
	if s.file != nil {
		return nil
	}
	var disk syscall.Statfs_t
	if err := syscall.Statfs(os.TempDir(), &disk); err != nil {
		return err
	}
	file, err := os.CreateTemp("", "acpfs-")
	if err != nil {
		return err
	}
	if err := os.Remove(file.Name()); err != nil {
		return errors.Join(err, file.Close())
	}
	s.file = file
	s.room = min(s.limit, int64(disk.Bavail*uint64(disk.Bsize)/freeShare))
	s.extents = map[spoolKey]extent{}
	s.expiry = time.AfterFunc(spoolLife, s.expire)
	return nil
}

func (s *spool) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.empty()
}

// empty needs the lock.
func (s *spool) empty() {
	if s.file == nil {
		return
	}
	s.expiry.Stop()
	go s.file.Close() // freeing its pages would hold up the last read
	s.file = nil
	s.size = 0
	s.extents = nil
}
