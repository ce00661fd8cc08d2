package catalog

import (
	"slices"

	"acpfs/internal/base/parallel"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// Source is one store in the catalogue.
type Source struct {
	Kind  store.Kind
	Root  safeopen.Root
	Store store.Store

	// isLive is set if the store is where its agent writes, and so is no copy.
	isLive bool
	engine *transcript.Engine
	watch  watch
}

// NewSource returns the store of this kind at root.
func NewSource(engine *transcript.Engine, kind store.Kind, root safeopen.Root) *Source {
	source := &Source{Kind: kind, Root: root, Store: kind.Open(root, engine), engine: engine}
	source.isLive = isUsualPlace(kind, string(root))
	source.watch.reads = root
	if kind.Wraps {
		source.watch.reads = "/" // it also reads the stores of its agents, wherever they are
	}
	return source
}

func (s *Source) entries(sessions []*store.Session, err error) ([]Entry, error) {
	entries := make([]Entry, len(sessions))
	for i, session := range sessions {
		entries[i] = Entry{Session: session, Source: s}
	}
	return entries, err
}

// ask puts a question to one store. A store that is not there has no sessions.
func ask[V any](c *Catalog, source *Source, question func(progress func()) ([]V, error)) ([]V, []Omission) {
	var answer []V
	var err error
	if c.isSingle { // there is nothing to go on with, so waiting is the right answer
		answer, err = parallel.Guard(func() ([]V, error) { return question(func() {}) })
	} else {
		answer, err = await(&source.watch, question)
	}
	return answer, omissions(source.Root, err)
}

// askAll asks stores at once, and returns the answers that come, in the stores' order.
func askAll[V any](c *Catalog, sources []*Source, question func(*Source, func()) ([]V, error)) ([]V, []Omission) {
	answers := make([][]V, len(sources))
	leftOut := make([][]Omission, len(sources))
	atOnce(sources, func(i int, source *Source) {
		answers[i], leftOut[i] = ask(c, source, func(progress func()) ([]V, error) {
			return question(source, progress)
		})
	})
	if len(sources) == 1 { // the answer may be megabytes
		return answers[0], leftOut[0]
	}
	return slices.Concat(answers...), slices.Concat(leftOut...)
}

// sourcesOf returns the stores that some entries are in.
func sourcesOf(entries []Entry) []*Source {
	var sources []*Source
	for _, entry := range entries {
		if !slices.Contains(sources, entry.Source) {
			sources = append(sources, entry.Source)
		}
	}
	return sources
}

func entriesOf(source *Source, entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Source != source })
}
