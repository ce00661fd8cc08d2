package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"acpfs/internal/parallel"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
	"acpfs/internal/warn"
	"acpfs/safeopen"
)

// Source is one store in the catalogue.
type Source struct {
	Kind  store.Kind
	Root  safeopen.Root
	Store store.Store

	overdue atomic.Int32 // calls that were given up on and have not returned
}

// NewSource returns the store of this kind at root.
func NewSource(engine *transcript.Engine, kind store.Kind, root safeopen.Root) *Source {
	return &Source{Kind: kind, Root: root, Store: kind.Open(root, engine)}
}

// Patience is how long a store may make no progress before the others go on without it.
const Patience = 2 * time.Second

// ErrStalled means that a store does not answer.
var ErrStalled = errors.New("the store does not answer")

func (s *Source) entries(sessions []store.Session, err error) ([]Entry, error) {
	entries := make([]Entry, len(sessions))
	for i, session := range sessions {
		entries[i] = Entry{Session: session, Source: s}
	}
	return entries, err
}

// ask puts a question to one store. A store that is not there has no sessions.
func ask[V any](c *Catalog, source *Source, question func(progress func()) ([]V, error)) (answer []V, err error) {
	if len(c.sources) == 1 { // there is nothing to go on with, so waiting is the right answer
		answer, err = question(func() {})
	} else {
		answer, err = await(source, question)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: %w", source.Root, err)
		warn.Once("sessions are left out: " + err.Error())
		return answer, err
	}
	return answer, nil
}

// askAll asks stores at once, and returns the answers that come, in the stores' order.
func askAll[V any](c *Catalog, sources []*Source, question func(*Source, func()) ([]V, error)) []V {
	answers := make([][]V, len(sources))
	var asking sync.WaitGroup
	for i, source := range sources {
		asking.Go(func() {
			answers[i], _ = parallel.Guard(func() ([]V, error) {
				return ask(c, source, func(progress func()) ([]V, error) { return question(source, progress) })
			})
		})
	}
	asking.Wait()
	return slices.Concat(answers...)
}

func await[V any](source *Source, work func(progress func()) ([]V, error)) ([]V, error) {
	if source.overdue.Load() > 0 {
		return nil, ErrStalled
	}
	var answer []V
	var err error
	var progressed atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		answer, err = parallel.Guard(func() ([]V, error) { return work(func() { progressed.Store(true) }) })
	}()
	for {
		select {
		case <-done:
			return answer, err
		case <-time.After(Patience):
			if !progressed.Swap(false) {
				source.overdue.Add(1)
				go func() {
					<-done
					source.overdue.Add(-1)
				}()
				return nil, ErrStalled
			}
		}
	}
}

// Check reports whether a store is there, and why it cannot be listed.
func (c *Catalog) Check(source *Source) (present bool, err error) {
	answer, err := ask(c, source, func(progress func()) ([]bool, error) {
		_, err := source.Store.List(progress)
		return []bool{err == nil}, err
	})
	return len(answer) > 0 && answer[0], err
}
