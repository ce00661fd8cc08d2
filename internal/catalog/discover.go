package catalog

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/warn"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// Stores is what one look at the places of stores found.
type Stores struct {
	Sources []*Source
	// Vacant is the places where there is no store yet.
	Vacant []Vacancy
	// LeftOut is the places that could not be read.
	LeftOut []Omission
}

// Vacancy is a place where there is no store yet.
type Vacancy struct {
	Root safeopen.Root
	// Kind is the name of the only kind that is looked for there, if there is only one.
	Kind string
	Why  error
}

// Roots returns every directory that is read as a store, or will be once it is one.
func (s Stores) Roots() []string {
	var roots []string
	for _, source := range s.Sources {
		roots = append(roots, string(source.Root))
	}
	for _, vacancy := range s.Vacant {
		roots = append(roots, string(vacancy.Root))
	}
	for _, omission := range s.LeftOut {
		roots = append(roots, string(omission.Root))
	}
	return roots
}

// finder keeps looking for stores, since one may appear or start to answer at any time.
type finder struct {
	engine   *transcript.Engine
	patterns []*pattern
	found    cache.Fresh[Stores] // its load alone touches the patterns
}

func (f *finder) stores() Stores {
	stores, _ := f.found.Get(func(Stores) (Stores, error) { return f.look(), nil })
	return stores
}

func (f *finder) look() Stores {
	atOnce(f.patterns, func(_ int, p *pattern) { p.look() })
	var places []*place
	for _, p := range f.patterns {
		places = append(places, p.places...)
	}
	var stores Stores
	for _, p := range f.patterns {
		stores.LeftOut = append(stores.LeftOut, omissions(p.base.root, p.problem)...)
		for _, place := range p.places {
			if place.source == nil && place.problem == nil && !slices.ContainsFunc(places, place.isSameAs) {
				place.source = place.open(f.engine, place.root)
			}
			stores.add(place)
		}
	}
	return stores
}

func (s *Stores) add(p *place) {
	switch {
	case p.source != nil:
		s.Sources = append(s.Sources, p.source)
	case isAbsent(p.problem):
		vacancy := Vacancy{Root: p.root, Why: p.problem}
		if len(p.kinds) == 1 {
			vacancy.Kind = p.kinds[0].Name
		}
		s.Vacant = append(s.Vacant, vacancy)
	default:
		s.LeftOut = append(s.LeftOut, omissions(p.root, p.problem)...)
	}
}

// Named returns the catalogue of the stores at paths, each of the first kind that recognises
// it. A path that does not answer is watched. With patient, so is one that is no store yet,
// so long as some other may be one.
func Named(engine *transcript.Engine, kinds []store.Kind, paths []string, patient bool) (*Catalog, error) {
	f := &finder{engine: engine}
	for _, path := range paths {
		named := exactly(path, kinds)
		named.base.mayBeFile = true
		f.patterns = append(f.patterns, named)
	}
	stores := f.stores()
	var problems []error
	for _, p := range f.patterns {
		if problem := p.base.problem; problem != nil && !errors.Is(problem, ErrStalled) {
			problems = append(problems, problem)
		}
	}
	if problems != nil && (!patient || len(problems) == len(paths)) {
		return nil, problems[0]
	}
	for _, vacancy := range stores.Vacant {
		warn.Once("waiting for a store: " + vacancy.Why.Error())
	}
	return newCatalog(engine, f.stores, len(paths) == 1), nil
}

// Discover returns the catalogue of the stores in their usual places and at extra paths, now or later.
func Discover(engine *transcript.Engine, kinds []store.Kind, extra []string) (*Catalog, error) {
	f := &finder{engine: engine}
	for _, kind := range kinds {
		for _, path := range kind.Places(os.Getenv) {
			f.patterns = append(f.patterns, matching(path, kind))
		}
	}
	for _, path := range extra {
		f.patterns = append(f.patterns, exactly(path, kinds))
	}
	if stores := f.stores(); stores.Sources == nil && stores.LeftOut == nil {
		places := strings.Join(stores.Roots(), ", ")
		return nil, fmt.Errorf("no stores found in %s; name one with --store PATH, or try --demo", places)
	}
	return newCatalog(engine, f.stores, false), nil
}
