// Package parallel spreads independent work over the cores, and turns a panic in
// that work into an error for the one request that caused it.
package parallel

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sirupsen/logrus"
)

// ErrPanic marks an error that was a panic.
var ErrPanic = errors.New("internal error")

// Guard runs work and returns its panic, if any, as an error.
func Guard[V any](work func() (V, error)) (value V, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			logrus.WithField("stack", string(debug.Stack())).Errorf("panic: %v", cause)
			err = fmt.Errorf("%w: %v", ErrPanic, cause)
		}
	}()
	return work()
}

// workers is capped because each holds buffers and descriptors.
func workers() int { return min(runtime.NumCPU(), 8) }

// Map returns work's result for each item, in order. It stops at the first error.
func Map[In, Out any](items []In, work func(In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	var next atomic.Int64
	var failure atomic.Pointer[error]
	drain := func() {
		for failure.Load() == nil {
			i := int(next.Add(1)) - 1
			if i >= len(items) {
				return
			}
			result, err := Guard(func() (Out, error) { return work(items[i]) })
			results[i] = result
			if err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	}
	var others sync.WaitGroup
	for range min(workers(), len(items)) - 1 {
		others.Go(drain)
	}
	drain()
	others.Wait()
	if err := failure.Load(); err != nil {
		return nil, *err
	}
	return results, nil
}

// Gather returns all that work finds for the items, in order, and its errors, joined. An error stops nothing.
func Gather[In, Out any](items []In, work func(In) ([]Out, error)) ([]Out, error) {
	type result struct {
		found []Out
		err   error
	}
	results, panicErr := Map(items, func(item In) (result, error) {
		found, err := work(item)
		return result{found, err}, nil
	})
	parts := make([][]Out, len(results))
	failures := []error{panicErr}
	for i, one := range results {
		parts[i] = one.found
		if one.err != nil {
			failures = append(failures, one.err)
		}
	}
	return slices.Concat(parts...), errors.Join(failures...)
}

// Stream yields work's result for each item, in order, as soon as it is ready.
// Work runs at most ahead items before the consumer.
func Stream[In, Out any](items []In, ahead int, work func(In) (Out, error)) iter.Seq2[Out, error] {
	type result struct {
		value Out
		err   error
	}
	return func(yield func(Out, error) bool) {
		slots := make([]chan result, ahead)
		for i := range slots {
			slots[i] = make(chan result, 1)
		}
		queue := make(chan int, ahead)
		var stopped atomic.Bool
		defer close(queue)
		defer stopped.Store(true)
		for range min(workers(), len(items)) {
			go func() {
				for i := range queue {
					if !stopped.Load() {
						value, err := Guard(func() (Out, error) { return work(items[i]) })
						slots[i%ahead] <- result{value, err}
					}
				}
			}()
		}
		queued := 0
		for i := range items {
			for ; queued < min(i+ahead, len(items)); queued++ {
				queue <- queued
			}
			r := <-slots[i%ahead]
			if !yield(r.value, r.err) {
				return
			}
		}
	}
}

// Pipe is Stream for items that take time to come. They are drawn on a goroutine of their own.
func Pipe[In, Out any](items iter.Seq[In], ahead int, work func(In) (Out, error)) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		results := make(chan *Once[Out], ahead)
		jobs := make(chan *Once[Out], ahead)
		var stopped atomic.Bool
		go func() {
			defer close(results)
			defer close(jobs)
			for item := range items {
				if stopped.Load() {
					return
				}
				job := NewOnce(func() (Out, error) { return work(item) })
				results <- job
				jobs <- job
			}
		}()
		for range workers() {
			go func() {
				for job := range jobs {
					if !stopped.Load() {
						job.Start()
					}
				}
			}()
		}
		for result := range results {
			if !yield(result.Get()) {
				stopped.Store(true)
				go discard(results)
				return
			}
		}
	}
}

func discard[V any](values <-chan V) {
	for range values {
		continue
	}
}
