package transcript

import (
	"sync/atomic"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/parallel"
)

// passLimit lets two whole passes run at once, so that many cannot crowd out a request
// for one page, which never waits here.
type passLimit struct {
	running chan struct{}
	// steps counts the items that passes have finished.
	steps *atomic.Uint64
}

const (
	concurrentPasses = 2
	// passPatience ends a wait in which no pass has got any further, lest two passes over
	// a stalled store stop all others.
	passPatience = 5 * time.Second
)

func newPassLimit(atOnce int) passLimit {
	return passLimit{running: make(chan struct{}, atOnce), steps: new(atomic.Uint64)}
}

func (l passLimit) enter() (leave func()) {
	for {
		before := l.steps.Load()
		select {
		case l.running <- struct{}{}:
			return func() { <-l.running }
		case <-time.After(passPatience):
		}
		if l.steps.Load() == before {
			return func() {}
		}
	}
}

// Pass returns work's result for each item, working on all cores.
func Pass[In, Out any](e *Engine, items []In, work func(In) (Out, error)) ([]Out, error) {
	const fewItems = 2 // as after an append
	if len(items) > fewItems {
		defer e.passes.enter()()
	}
	return parallel.Map(items, func(item In) (Out, error) {
		defer e.passes.steps.Add(1)
		return work(item)
	})
}

// Remembered is a Pass whose results last until the log is rewritten, each under its item,
// so that only new items cost anything the next time. work also says how many bytes its
// result holds.
func Remembered[K comparable, V any](t *Transcript, items []K, work func(K) (V, int, error)) ([]V, error) {
	results := make([]V, len(items))
	var missing []int
	for i, item := range items {
		known, found := cache.Peek[V](t.Lasting(), item)
		results[i] = known
		if !found {
			missing = append(missing, i)
		}
	}
	_, err := Pass(t.engine, missing, func(i int) (struct{}, error) {
		var err error
		results[i], err = cache.Load(t.Lasting(), items[i], func() (V, int, error) { return work(items[i]) })
		return struct{}{}, err
	})
	return results, err
}
