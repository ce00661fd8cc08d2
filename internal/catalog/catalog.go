// Package catalog joins the sessions of several stores under one set of names.
// Finding one session never lists the others, and a store that fails or stalls costs
// only its own.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/parallel"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
)

// Catalog is every session of some stores.
type Catalog struct {
	// Report, if set before the first use, is told what each List and Index lacks.
	Report func(Omission)
	// Projects, if set before the first use, overrules where sessions ran.
	Projects ProjectRules

	engine   *transcript.Engine
	stores   func() Stores
	isSingle bool // there can be only one store

	found    cache.Memo // of the latest look at each name
	listed   cache.Fresh[listing]
	index    cache.Fresh[[]Described]
	wrapping cache.Fresh[map[string][]*Described]
	repeats  cache.Fresh[map[string]Repeat]

	merged    sync.Map // of *merged, by kind and name
	comparing watch
}

type listing struct {
	sources []*Source
	entries []Entry
	leftOut []Omission
}

// Entry is a session and its name in sessions/.
type Entry struct {
	*store.Session
	Name   string
	Source *Source

	merged *merged // nil unless Session is made of copies
	rules  ProjectRules
}

// Described is an entry with its description.
type Described struct {
	Entry
	Info store.Info
	// Problem is why Info is incomplete. The session is listed all the same.
	Problem error
	// Wrapped is set if a session of another store repeats this one.
	Wrapped bool
	// Empty is set if nothing was said or done in the session.
	Empty bool
	// Turn is set only in a choice of live sessions.
	Turn *Turn
}

// New returns the catalogue of some sources of one engine, earlier ones first in any tie.
func New(sources []*Source) *Catalog {
	return newCatalog(sources[0].engine, func() Stores { return Stores{Sources: sources} }, len(sources) == 1)
}

func newCatalog(engine *transcript.Engine, stores func() Stores, isSingle bool) *Catalog {
	const foundBudget = 256 << 10 // about a thousand names
	found := cache.NewBudget(foundBudget).For(nil)
	return &Catalog{engine: engine, stores: stores, isSingle: isSingle, found: found, comparing: watch{reads: "/"}}
}

// Stores returns the stores as they are now.
func (c *Catalog) Stores() Stores { return c.stores() }

// Find returns the session with this name.
func (c *Catalog) Find(name string) (Entry, error) {
	look, _ := cache.Load(c.found, name, func() (*cache.Fresh[Entry], int, error) {
		return new(cache.Fresh[Entry]), 0, nil
	})
	return look.Get(func(Entry) (Entry, error) {
		entry, err := c.find(name, name)
		if cut := strings.LastIndexByte(name, '~'); cut > 0 && errors.Is(err, fs.ErrNotExist) {
			return c.find(name[:cut], name)
		}
		return entry, err
	})
}

// find returns the session with an id that answers to a name. Any store may have a copy or a rival.
func (c *Catalog) find(id, name string) (Entry, error) {
	stores := c.stores()
	entries, leftOut := askAll(c, stores.Sources, func(source *Source, progress func()) ([]Entry, error) {
		return source.entries(source.Store.Find(id, progress))
	})
	for _, entry := range c.join(entries) {
		if entry.answersTo(name) {
			entry.Name = name
			return entry, nil
		}
	}
	if failures := slices.Concat(stores.LeftOut, leftOut); len(failures) > 0 {
		return Entry{}, failures[0]
	}
	return Entry{}, fs.ErrNotExist
}

// List returns every session of the stores that answer.
func (c *Catalog) List() []Entry {
	listed := c.listing()
	c.report(listed.leftOut)
	return listed.entries
}

func (c *Catalog) report(leftOut []Omission) {
	if c.Report == nil {
		return
	}
	for _, omission := range leftOut {
		c.Report(omission)
	}
}

func (c *Catalog) listing() listing {
	listed, _ := c.listed.Get(func(listing) (listing, error) {
		stores := c.stores()
		end := c.engine.BeginListing()
		entries, leftOut := c.list(stores.Sources)
		end(listedInFull(stores.Sources, leftOut), sessionsAmong(entries))
		return listing{stores.Sources, entries, slices.Concat(stores.LeftOut, leftOut)}, nil
	})
	return listed
}

// listedInFull returns the roots of the stores of which nothing is left out.
func listedInFull(sources []*Source, leftOut []Omission) (roots []string) {
	for _, source := range sources {
		if !slices.ContainsFunc(leftOut, func(o Omission) bool { return o.Root == source.Root }) {
			roots = append(roots, string(source.Root))
		}
	}
	return roots
}

// sessionsAmong returns a test of whether some entry has an id.
func sessionsAmong(entries []Entry) func(id string) bool {
	ids := sync.OnceValue(func() map[string]bool {
		ids := make(map[string]bool, len(entries))
		for _, entry := range entries {
			ids[entry.ID] = true
		}
		return ids
	})
	return func(id string) bool { return ids()[id] }
}

func (c *Catalog) list(sources []*Source) ([]Entry, []Omission) {
	entries, leftOut := askAll(c, sources, func(source *Source, progress func()) ([]Entry, error) {
		return source.entries(source.Store.List(progress))
	})
	return c.join(entries), leftOut
}

// withHash tells apart the things at different paths that would share a name.
func withHash(name, path string) string {
	return name + "~" + pathHash(path)
}

func pathHash(path string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(path))) }

// Describe reads an entry's description.
func Describe(entry Entry) Described { return DescribeThrough(entry, entry.Session) }

// DescribeThrough is Describe for a caller that has opened the entry's session.
func DescribeThrough(entry Entry, opened *store.Session) Described {
	info, err := transcript.Retry(func() (store.Info, error) {
		info, err := parallel.Guard(opened.Info)
		if errors.Is(err, transcript.ErrStale) && !entry.Exists() {
			return info, errGone
		}
		return info, err
	})
	session := Described{Entry: entry, Info: info, Problem: err}
	if info.UpdatedAt == 0 {
		session.dateByMtime()
	}
	session.Empty = session.isEmpty()
	return session
}

var errGone = errors.New("the session has just been removed")

// Index returns every session, newest first.
func (c *Catalog) Index() []Described {
	index, _ := c.index.Get(func([]Described) ([]Described, error) {
		return c.IndexBy(Describe), nil
	})
	return index
}

// IndexBy is Index for a caller that reads more of each session while it is at hand. describe runs on all
// cores, and in a store that stalls may go on after IndexBy has returned.
func (c *Catalog) IndexBy(describe func(Entry) Described) []Described {
	index, leftOut := c.describeAllBy(describe)
	c.report(leftOut)
	return index
}

// DescribeAll returns every session, newest first, and all that could not be read.
func (c *Catalog) DescribeAll() ([]Described, []Omission) { return c.describeAllBy(Describe) }

func (c *Catalog) describeAllBy(describe func(Entry) Described) ([]Described, []Omission) {
	listed := c.listing()
	index, leftOut := c.describe(listed.sources, listed.entries, describe)
	c.markWrapped(index)
	sortNewestFirst(index)
	return index, distinct(slices.Concat(listed.leftOut, leftOut, undescribed(index)))
}

func sortNewestFirst(sessions []Described) {
	slices.SortFunc(sessions, func(a, b Described) int {
		if a.Info.UpdatedAt == b.Info.UpdatedAt {
			return strings.Compare(a.Name, b.Name)
		}
		return cmp.Compare(b.Info.UpdatedAt, a.Info.UpdatedAt)
	})
}

func (c *Catalog) describe(
	sources []*Source, entries []Entry, describe func(Entry) Described,
) ([]Described, []Omission) {
	return askAll(c, sources, func(source *Source, progress func()) ([]Described, error) {
		return parallel.Map(entriesOf(source, entries), func(entry Entry) (Described, error) {
			defer progress()
			return describe(entry), nil
		})
	})
}
