package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"acpfs/internal/store"
	"acpfs/internal/transcript"
	"acpfs/internal/warn"
	"acpfs/safeopen"
)

// Named returns the stores at paths, each of the first kind that recognises it. With
// patient, a path that is no store yet is watched, so long as some other is one.
func Named(engine *transcript.Engine, kinds []store.Kind, paths []string, patient bool) ([]*Source, error) {
	var sources []*Source
	var problems []error
	roots := distinct(paths)
	for _, root := range roots {
		kind, err := recognise(kinds, root)
		if err == nil {
			sources = append(sources, NewSource(engine, kind, root))
			continue
		}
		problems = append(problems, err)
		for _, kind := range kinds {
			sources = append(sources, awaited(engine, kind, root))
		}
	}
	if problems != nil && (!patient || len(problems) == len(roots)) {
		return nil, problems[0]
	}
	for _, problem := range problems {
		warn.Once("waiting for a store: " + problem.Error())
	}
	return sources, nil
}

func recognise(kinds []store.Kind, root safeopen.Root) (store.Kind, error) {
	switch _, err := root.Identity(); {
	case errors.Is(err, fs.ErrNotExist):
		return store.Kind{}, fmt.Errorf(
			"the store %s does not exist; check the path, or mount the disk that it is on", root)
	case err != nil:
		return store.Kind{}, fmt.Errorf(
			"the store %s cannot be read: %w; name a directory that you may read", root, errors.Unwrap(err))
	}
	for _, kind := range kinds {
		if kind.Recognises(root) {
			return kind, nil
		}
	}
	return store.Kind{}, fmt.Errorf("%s is not a store; name an agent's own directory, "+
		"the one that holds projects/ or sessions/, such as ~/.claude, ~/.codex or ~/.acpmux", root)
}

// Discover returns the stores in their usual places, those that may yet appear included.
func Discover(engine *transcript.Engine, kinds []store.Kind) ([]*Source, error) {
	var sources []*Source
	var looked []string
	found := false
	for _, kind := range kinds {
		for _, root := range distinct(kind.Places(os.Getenv)) {
			looked = append(looked, string(root))
			if kind.Recognises(root) {
				sources = append(sources, NewSource(engine, kind, root))
				found = true
			} else {
				sources = append(sources, awaited(engine, kind, root))
			}
		}
	}
	if !found {
		places := strings.Join(looked, ", ")
		return nil, fmt.Errorf("no stores found in %s; name one with --store PATH, or try --demo", places)
	}
	return sources, nil
}

// distinct returns absolute roots, and one for each directory however it is named.
func distinct(paths []string) (roots []safeopen.Root) {
	seen := map[any]bool{}
	for _, path := range paths {
		absolute, _ := filepath.Abs(path)
		var key any = absolute
		if identity, err := safeopen.Root(absolute).Identity(); err == nil {
			key = identity
		}
		if !seen[key] {
			roots = append(roots, safeopen.Root(absolute))
			seen[key] = true
		}
	}
	return roots
}

// awaitedStore is empty until its directory has its kind's layout.
type awaitedStore struct {
	store.Store
	appeared func() bool
}

func awaited(engine *transcript.Engine, kind store.Kind, root safeopen.Root) *Source {
	var seen atomic.Bool
	source := NewSource(engine, kind, root)
	source.Store = awaitedStore{source.Store, func() bool {
		if !seen.Load() && kind.Recognises(root) {
			seen.Store(true)
		}
		return seen.Load()
	}}
	return source
}

func (s awaitedStore) List(progress func()) ([]store.Session, error) {
	if !s.appeared() {
		return nil, fs.ErrNotExist
	}
	return s.Store.List(progress)
}

func (s awaitedStore) Find(id string, progress func()) ([]store.Session, error) {
	if !s.appeared() {
		return nil, fs.ErrNotExist
	}
	return s.Store.Find(id, progress)
}
