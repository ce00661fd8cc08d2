package parallel

import "sync/atomic"

// Once is work that is done by the first goroutine to want it. Unlike with sync.OnceValues,
// another can turn to other work before it waits.
type Once[V any] struct {
	work    func() (V, error)
	started atomic.Bool
	done    chan struct{}
	value   V
	err     error
}

// NewOnce returns work that has not been started.
func NewOnce[V any](work func() (V, error)) *Once[V] {
	return &Once[V]{work: work, done: make(chan struct{})}
}

// Start does the work now, or returns at once if another goroutine has started it.
func (o *Once[V]) Start() {
	if !o.started.Swap(true) {
		o.value, o.err = Guard(o.work)
		close(o.done)
	}
}

// Get returns the work's result.
func (o *Once[V]) Get() (V, error) {
	o.Start()
	<-o.done
	return o.value, o.err
}
