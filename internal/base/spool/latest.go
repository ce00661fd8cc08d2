package spool

import (
	"sync"
	"time"
)

const (
	// mostLatestBytes is small since $TMPDIR may be in memory.
	mostLatestBytes = 256 << 20
	// latestLife is shorter than the 30 s after which Linux writes a file out to the disk.
	latestLife = 10 * time.Second
)

// Latest keeps the texts of the last owner that gave it any, for a short while. They must be
// such as can be made again. Its zero value is ready.
type Latest struct {
	mu     sync.RWMutex // guards the rest
	owner  any
	spool  Spool
	places map[any]place
	expiry *time.Timer
}

type place struct{ offset, size int64 }

// Put keeps a text if there is room. The owner and the key are any comparable values.
func (l *Latest) Put(owner, key any, text []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owner != owner {
		l.drop()
		l.owner = owner
		l.places = map[any]place{}
		l.expiry = time.AfterFunc(latestLife, l.expire)
	}
	l.expiry.Reset(latestLife)
	at := place{l.spool.Size(), int64(len(text))}
	if at.offset+at.size > mostLatestBytes {
		return
	}
	if _, err := l.spool.Write(text); err == nil {
		l.places[key] = at
	}
}

// Get returns a text in memory of its own, if it is still kept.
func (l *Latest) Get(owner, key any) (text []byte, isKept bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	at, isKept := l.places[key]
	if !isKept || l.owner != owner {
		return nil, false
	}
	text = make([]byte, at.size)
	_, err := l.spool.ReadAt(text, at.offset)
	return text, err == nil
}

func (l *Latest) expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop()
}

// drop needs the lock.
func (l *Latest) drop() {
	if l.expiry != nil {
		l.expiry.Stop()
	}
	l.spool.Reset()
	l.owner = nil
	l.places = nil
}
