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

	"acpfs/internal/cache"
	"acpfs/internal/parallel"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

// Catalog is every session of some stores.
type Catalog struct {
	sources []*Source
	found   cache.Memo // of the latest look at each name
	listed  cache.Fresh[[]Entry]
	index   cache.Fresh[[]Described]
	wrapped cache.Fresh[[]string]

	mu sync.Mutex // guards names
	// names is who had each name at the last look. A session keeps its name while it is
	// there, even if another with its id appears.
	names map[string]Entry
}

// Entry is a session and its name in sessions/.
type Entry struct {
	store.Session
	Name   string
	Source *Source
}

// Described is an entry with its description.
type Described struct {
	Entry
	Info store.Info
	// Problem is why Info is incomplete. The session is listed all the same.
	Problem error
	// Wrapped is set if a session of another store repeats this one.
	Wrapped bool
}

// New returns the catalogue of sources, earlier ones first in any tie.
func New(sources []*Source) *Catalog {
	const foundBudget = 256 << 10 // about a thousand names
	found := cache.NewBudget(foundBudget).For(nil)
	return &Catalog{sources: sources, found: found, names: map[string]Entry{}}
}

// Sources returns the stores.
func (c *Catalog) Sources() []*Source { return c.sources }

// Find returns the session with this name.
func (c *Catalog) Find(name string) (Entry, error) {
	look, _ := cache.Load(c.found, name, func() (*cache.Fresh[Entry], int, error) {
		return new(cache.Fresh[Entry]), 0, nil
	})
	return look.Get(func(Entry) (Entry, error) {
		if known, stays, err := c.keeper(name); stays || err != nil {
			return known, err
		}
		entry, err := c.find(name, name)
		if cut := strings.LastIndexByte(name, '~'); cut > 0 && errors.Is(err, fs.ErrNotExist) {
			entry, err = c.find(name[:cut], name)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.names, name)
		if err == nil {
			c.names[name] = entry
		}
		return entry, err
	})
}

// keeper returns the session that had a name at the last look, and whether it is still there.
func (c *Catalog) keeper(name string) (known Entry, stays bool, err error) {
	c.mu.Lock()
	known, found := c.names[name]
	c.mu.Unlock()
	if !found {
		return Entry{}, false, nil
	}
	there, err := ask(c, known.Source, func(func()) ([]bool, error) { return []bool{known.Exists()}, nil })
	return known, err == nil && there[0], err
}

// find returns the first session with an id, or the one that has it in a long name.
func (c *Catalog) find(id, name string) (Entry, error) {
	var failure error
	for _, source := range c.sources {
		entries, err := ask(c, source, func(progress func()) ([]Entry, error) {
			return source.entries(source.Store.Find(id, progress))
		})
		for _, entry := range entries {
			entry.Name = name
			if name == id || name == longName(entry) {
				return entry, nil
			}
		}
		failure = cmp.Or(failure, err)
	}
	return Entry{}, cmp.Or(failure, fs.ErrNotExist)
}

// List returns every session of the stores that answer.
func (c *Catalog) List() []Entry {
	entries, _ := c.listed.Get(func([]Entry) ([]Entry, error) {
		entries := c.list(c.sources)
		c.name(entries)
		return entries, nil
	})
	return entries
}

func (c *Catalog) list(sources []*Source) []Entry {
	return askAll(c, sources, func(source *Source, progress func()) ([]Entry, error) {
		return source.entries(source.Store.List(progress))
	})
}

// name gives each id to the session that had it, or else to the first, and the others
// long names.
func (c *Catalog) name(entries []Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	names := make(map[string]Entry, len(entries))
	for i, entry := range entries {
		if c.names[entry.ID()].Session == entry.Session {
			entries[i].Name = entry.ID()
			names[entry.ID()] = entries[i]
		}
	}
	for i, entry := range entries {
		if entry.Name == "" {
			entries[i].Name = entry.ID()
			if names[entry.ID()].Session != nil {
				entries[i].Name = longName(entry)
			}
			names[entries[i].Name] = entries[i]
		}
	}
	c.names = names
}

func longName(entry Entry) string { return withHash(entry.ID(), entry.Location()) }

// withHash tells apart the things at different paths that would share a name.
func withHash(name, path string) string {
	return fmt.Sprintf("%s~%08x", name, crc32.ChecksumIEEE([]byte(path)))
}

// Describe reads an entry's description.
func Describe(entry Entry) Described {
	info, err := transcript.Retry(func() (store.Info, error) {
		info, err := parallel.Guard(entry.Info)
		if errors.Is(err, transcript.ErrStale) && !entry.Exists() {
			return info, errGone
		}
		return info, err
	})
	return Described{Entry: entry, Info: info, Problem: err}
}

var errGone = errors.New("the session has just been removed")

// Index returns every session, newest first.
func (c *Catalog) Index() []Described {
	index, _ := c.index.Get(func([]Described) ([]Described, error) { return c.Select(nil), nil })
	return index
}

// Select is Index for the sessions that keep, which runs on all cores, does not rule out.
func (c *Catalog) Select(keep func(Entry) bool) []Described {
	index := c.describe(c.sources, c.List(), keep)
	wrapped := c.Wrapped()
	for i := range index {
		_, index[i].Wrapped = slices.BinarySearch(wrapped, index[i].ID())
	}
	slices.SortFunc(index, func(a, b Described) int {
		return cmp.Or(cmp.Compare(b.Info.UpdatedAt, a.Info.UpdatedAt), strings.Compare(a.Name, b.Name))
	})
	return index
}

// Wrapped returns the ids that some session says it repeats, sorted. It reads only the stores
// whose sessions can.
func (c *Catalog) Wrapped() []string {
	ids, _ := c.wrapped.Get(func([]string) ([]string, error) {
		wrapping := slices.DeleteFunc(slices.Clone(c.sources), func(s *Source) bool { return !s.Kind.Wraps })
		if len(wrapping) == 0 || len(wrapping) == len(c.sources) {
			return nil, nil
		}
		var ids []string
		own := map[string]bool{}
		for _, session := range c.describe(wrapping, c.list(wrapping), nil) {
			ids = append(ids, session.Info.Wraps...)
			own[session.ID()] = true
		}
		slices.Sort(ids)
		return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return own[id] }), nil
	})
	return ids
}

func (c *Catalog) describe(sources []*Source, entries []Entry, keep func(Entry) bool) []Described {
	return askAll(c, sources, func(source *Source, progress func()) ([]Described, error) {
		own := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Source != source })
		described, err := parallel.Map(own, func(entry Entry) (Described, error) {
			defer progress()
			if keep != nil && !keep(entry) {
				return Described{}, nil
			}
			return Describe(entry), nil
		})
		return slices.DeleteFunc(described, func(d Described) bool { return d.Session == nil }), err
	})
}
