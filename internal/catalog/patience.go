package catalog

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"acpfs/internal/base/parallel"
	"acpfs/safeopen"
)

// ErrStalled means that a store does not answer.
var ErrStalled = errors.New("the store does not answer")

// watch gives up on work whose reads do not return. Work that is only slow is waited
// for, however long it takes.
type watch struct {
	reads   safeopen.Root // where the work reads
	overdue atomic.Int32  // calls that were given up on and have not returned
}

// await returns work's answer, or ErrStalled once a read hangs and work makes no other progress.
func await[V any](w *watch, work func(progress func()) (V, error)) (V, error) {
	var none, answer V
	if w.overdue.Load() > 0 && w.reads.IsStalled() {
		return none, ErrStalled
	}
	var err error
	var progressed atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		answer, err = parallel.Guard(func() (V, error) { return work(func() { progressed.Store(true) }) })
	}()
	lastProgress := time.Now()
	ticks := time.Tick(safeopen.Patience / 20)
	for {
		select {
		case <-done:
			return answer, err
		case <-ticks:
		}
		if progressed.Swap(false) {
			lastProgress = time.Now()
		}
		if time.Since(lastProgress) >= safeopen.Patience && w.reads.IsStalled() {
			w.overdue.Add(1)
			go func() {
				<-done
				w.overdue.Add(-1)
			}()
			return none, ErrStalled
		}
	}
}

// atOnce does work for every item at the same time, so that none waits for one that is stalled.
func atOnce[Item any](items []Item, work func(i int, item Item)) {
	var working sync.WaitGroup
	for i, item := range items {
		working.Go(func() { work(i, item) })
	}
	working.Wait()
}
