package chat

import "sync"

// Lazy is a value that is read when it is first wanted. Unlike sync.OnceValues, it tries again after a failure.
type Lazy[V any] struct {
	mu     sync.Mutex // guards both, and is held while the value is read
	value  V
	isRead bool
}

// Get returns the value.
func (l *Lazy[V]) Get(read func() (V, error)) (_ V, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isRead {
		l.value, err = read()
		l.isRead = err == nil
	}
	return l.value, err
}
