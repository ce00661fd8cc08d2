package ndjson

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"

	"acpfs/safeopen"
)

// Limits on zstd input. Real logs shrink up to a few hundred times.
const (
	MaxWindow      = 128 << 20
	MaxExpansion   = 2000
	expansionGrace = 64 << 20
)

const (
	smallSpool = 1 << 20 // up to here a spool is in memory
	keptSpools = 8
	spoolLife  = 5 * time.Minute
)

// spool is a zstd file decoded once, into an unlinked temporary file, because a
// stream can be entered only at its start.
type spool struct {
	stamp   safeopen.Stamp
	decoded sync.Once
	memory  []byte
	file    *os.File
	size    int64
	err     error // what ended the decoding early; the bytes before it are good

	users  int // guarded by spools, as is expiry; the list counts as a user
	expiry *time.Timer
}

var spools struct {
	sync.Mutex
	recent []*spool // least recently used first
}

func openSpool(file *safeopen.File, source *Source) (content, error) {
	s := acquireSpool(file.Stamp)
	s.decoded.Do(func() { s.err = s.decode(file) })
	c := content{ReaderAt: bytes.NewReader(s.memory), end: s.size, close: s.release}
	if s.file != nil {
		c.ReaderAt = s.file
	}
	var err error
	switch {
	case source.Limit > s.size && s.err == nil:
		err = errors.New("the archive ends before this member does")
	case source.Limit > 0 && source.Limit <= s.size:
		c.end = source.Limit
	default:
		err = s.err
	}
	if err == nil {
		c.end, err = c.lastLineEnd(source.LooseEnd)
	}
	if err != nil {
		s.release()
		return content{}, err
	}
	file.Close()
	return c, nil
}

func acquireSpool(stamp safeopen.Stamp) *spool {
	spools.Lock()
	defer spools.Unlock()
	var s *spool
	if i := slices.IndexFunc(spools.recent, func(s *spool) bool { return s.stamp == stamp }); i >= 0 {
		s = spools.recent[i]
		spools.recent = slices.Delete(spools.recent, i, i+1)
		s.expiry.Reset(spoolLife)
	} else {
		s = &spool{stamp: stamp, users: 1, err: errors.New("decoding panicked")}
		s.expiry = time.AfterFunc(spoolLife, func() {
			spools.Lock()
			defer spools.Unlock()
			s.unlist()
		})
	}
	s.users++
	if spools.recent = append(spools.recent, s); len(spools.recent) > keptSpools {
		spools.recent[0].unlist()
	}
	return s
}

func (s *spool) unlist() {
	if i := slices.Index(spools.recent, s); i >= 0 {
		spools.recent = slices.Delete(spools.recent, i, i+1)
		s.expiry.Stop()
		s.leave()
	}
}

func (s *spool) release() {
	spools.Lock()
	defer spools.Unlock()
	s.leave()
}

func (s *spool) leave() {
	if s.users--; s.users == 0 && s.file != nil {
		_ = s.file.Close()
	}
}

func (s *spool) decode(file *safeopen.File) error {
	stream, err := newStream(file)
	if err != nil {
		return err
	}
	defer stream.Close()
	limit := expansionGrace + MaxExpansion*file.Stamp.Size
	_, err = io.Copy(s, io.LimitReader(stream, limit+1))
	switch {
	case s.size > limit:
		if s.file != nil {
			_ = s.file.Truncate(0)
		}
		s.size = 0
		return fmt.Errorf("it decodes to over %s, more than %d times its size", humanize.IBytes(uint64(limit)), MaxExpansion)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("its zstd window is over the limit of %s", humanize.IBytes(MaxWindow))
	case err != nil:
		return fmt.Errorf("decoding zstd: %w", err)
	}
	return nil
}

// Write appends decoded bytes, moving to a file once they are many.
func (s *spool) Write(p []byte) (n int, err error) {
	if s.file == nil && len(s.memory)+len(p) <= smallSpool {
		s.memory = append(s.memory, p...)
		s.size += int64(len(p))
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "acpfs-"); err != nil {
			return 0, err
		}
		_, err = s.file.Write(s.memory)
		if err = errors.Join(err, os.Remove(s.file.Name())); err != nil {
			s.size = 0
			return 0, err
		}
		s.memory = nil
	}
	n, err = s.file.Write(p)
	s.size += int64(n)
	return n, err
}

func newStream(file *safeopen.File) (*zstd.Decoder, error) {
	compressed := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Stamp.Size), int(min(file.Stamp.Size, 64<<10)))
	return zstd.NewReader(compressed, zstd.WithDecoderMaxWindow(MaxWindow), zstd.WithDecoderConcurrency(1))
}

// FirstLine returns the first line of a source, with its line feed, and decodes no
// more than that. A line over limit bytes is an error.
func FirstLine(source Source, limit int64) (string, error) {
	file, err := source.openFile()
	if err != nil {
		return "", err
	}
	defer file.Close()
	var decoded io.Reader = io.NewSectionReader(file, 0, file.Stamp.Size)
	if source.Coding == Zstd {
		stream, err := newStream(file)
		if err != nil {
			return "", err
		}
		defer stream.Close()
		decoded = stream
	}
	line, err := bufio.NewReader(io.LimitReader(decoded, limit)).ReadString('\n')
	if err != nil {
		return "", &UnreadableError{source.Root.Path(source.Path), fmt.Errorf("no first line within %s: %w", humanize.IBytes(uint64(limit)), err)}
	}
	return line, nil
}
