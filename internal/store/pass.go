package store

import (
	"time"

	"acpfs/internal/cache"
	"acpfs/internal/ndjson"
	"acpfs/internal/parallel"
)

// passes lets two whole passes run at once, so that many cannot crowd out a request
// for one page, which never waits here.
var passes = make(chan struct{}, 2)

// passPatience ends the wait, lest two passes over a stalled store stop all others.
const passPatience = 5 * time.Second

// Pass returns work's result for each item, working on all cores.
func Pass[In, Out any](items []In, work func(In) (Out, error)) ([]Out, error) {
	if len(items) > 2 {
		select {
		case passes <- struct{}{}:
			defer func() { <-passes }()
		case <-time.After(passPatience):
		}
	}
	return parallel.Map(items, work)
}

// Remembered is a Pass whose results are kept, each under its item, so that only new
// items cost anything the next time. work also says how many bytes its result holds.
func Remembered[K comparable, V any](items []K, work func(K) (V, int, error)) ([]V, error) {
	results := make([]V, len(items))
	var missing []int
	for i, item := range items {
		var found bool
		if results[i], found = cache.Peek[V](cache.Tables, item); !found {
			missing = append(missing, i)
		}
	}
	_, err := Pass(missing, func(i int) (_ struct{}, err error) {
		results[i], err = cache.Load(cache.Tables, items[i], func() (V, int, error) { return work(items[i]) })
		return struct{}{}, err
	})
	return results, err
}

// Gather passes over the records that say something of want, and returns what take
// collects from them, oldest first. It remembers them under purpose, as about size
// bytes each.
func Gather[V any](t *Transcript, want Want, purpose string, size int, take func(into []V, record *Record) []V) ([]V, error) {
	spans, err := t.Spans()
	if err != nil {
		return nil, err
	}
	type key struct {
		transcript Key
		span       ndjson.Span
		purpose    string
	}
	keys := make([]key, len(spans))
	for i, span := range spans {
		keys[i] = key{t.Key(), span, purpose}
	}
	parts, err := Remembered(keys, func(k key) (values []V, _ int, _ error) {
		for record, err := range t.Records(Scan{Span: k.span, Want: want}) {
			if err != nil {
				return nil, 0, err
			}
			values = take(values, record)
		}
		return values, size * len(values), nil
	})
	var all []V
	for _, part := range parts {
		all = append(all, part...)
	}
	return all, err
}
