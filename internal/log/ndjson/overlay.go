package ndjson

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"

	"acpfs/internal/base/spool"
)

// A live session is derived again after each change, and its lines nearly always start with the last ones. So the
// states of one original share a spool for as long as they agree, and only what is new is written.

// sharedSpool only grows. Each state that uses it has some of its first bytes.
type sharedSpool struct {
	mu    sync.RWMutex // guards bytes
	bytes spool.Spool
	users atomic.Int64
	// hasFile is asked of every spool whenever another is filled, and must not wait for a write.
	hasFile atomic.Bool
}

// extend makes the spool hold p at an offset that is within it or at its end. It reports false if it has other bytes there.
func (s *sharedSpool) extend(p []byte, offset int64) (agrees bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := min(int64(len(p)), s.bytes.Size()-offset)
	agrees = known == 0
	if !agrees {
		agrees, err = startAlike(bytes.NewReader(p), io.NewSectionReader(&s.bytes, offset, known), known)
	}
	if agrees && known < int64(len(p)) {
		_, err = s.bytes.Write(p[known:])
		s.hasFile.Store(s.bytes.HasFile())
	}
	return agrees, err
}

// overlay is the bytes of one state. Its zero value is empty. Reads may run at once, but not beside a Write or Reset.
type overlay struct {
	shared *sharedSpool
	size   int64
	// isOneOfMany is for a spool that it starts.
	isOneOfMany bool
}

// layOver has an empty overlay share another's spool.
func (o *overlay) layOver(shared *sharedSpool) {
	o.shared = shared
	shared.users.Add(1)
}

// Size returns how many bytes have been written.
func (o *overlay) Size() int64 { return o.size }

// Write moves to a spool of its own at the first difference.
func (o *overlay) Write(p []byte) (int, error) {
	if o.shared == nil {
		o.layOver(&sharedSpool{bytes: spool.Spool{IsOneOfMany: o.isOneOfMany}})
	}
	agrees, err := o.shared.extend(p, o.size)
	if err != nil {
		return 0, err
	}
	if agrees {
		o.size += int64(len(p))
		return len(p), nil
	}
	agreed := *o
	defer agreed.Reset()
	o.shared, o.size = nil, 0
	if _, err := io.Copy(o, io.NewSectionReader(&agreed, 0, agreed.size)); err != nil {
		return 0, err
	}
	return o.Write(p)
}

func (o *overlay) ReadAt(p []byte, offset int64) (int, error) {
	if o.shared == nil {
		return 0, io.EOF
	}
	o.shared.mu.RLock()
	defer o.shared.mu.RUnlock()
	return io.NewSectionReader(&o.shared.bytes, 0, o.size).ReadAt(p, offset)
}

// HasFile reports whether the overlay holds a descriptor, alone or with others.
func (o *overlay) HasFile() bool { return o.shared != nil && o.shared.hasFile.Load() }

// Reset empties the overlay. The last to do so frees the spool.
func (o *overlay) Reset() {
	if o.shared != nil && o.shared.users.Add(-1) == 0 {
		o.shared.bytes.Reset()
	}
	o.shared, o.size = nil, 0
}
