package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"acpfs/internal/store"
	"acpfs/internal/warn"
	"acpfs/safeopen"
)

// Named returns the stores at paths, each of the first kind that recognises it. With
// patient, a path that is no store yet is watched, so long as some other is one.
func Named(kinds []store.Kind, paths []string, patient bool) (sources []*Source, _ error) {
	var problems []error
	present := 0
	for _, root := range distinct(paths) {
		kind, err := recognise(kinds, root)
		if err == nil {
			sources, present = append(sources, NewSource(kind, root)), present+1
			continue
		}
		problems = append(problems, err)
		for _, kind := range kinds {
			sources = append(sources, awaited(kind, root))
		}
	}
	if problems != nil && (!patient || present == 0) {
		return nil, problems[0]
	}
	for _, problem := range problems {
		warn.Once("waiting for a store: " + problem.Error())
	}
	return sources, nil
}

func recognise(kinds []store.Kind, root safeopen.Root) (store.Kind, error) {
	if _, err := root.Identity(); errors.Is(err, fs.ErrNotExist) {
		return store.Kind{}, fmt.Errorf("the store %s does not exist; check the path, or mount the disk that it is on", root)
	} else if err != nil {
		return store.Kind{}, fmt.Errorf("the store %s cannot be read: %w; name a directory that you may read", root, errors.Unwrap(err))
	}
	if i := slices.IndexFunc(kinds, func(kind store.Kind) bool { return kind.Recognises(root) }); i >= 0 {
		return kinds[i], nil
	}
	return store.Kind{}, fmt.Errorf("%s is not a store; name an agent's own directory, the one that holds projects/ or sessions/, such as ~/.claude, ~/.codex or ~/.acpmux", root)
}

// Places returns where a kind of store lies on this machine, or would.
func Places(kind store.Kind) (places []string) {
	if dir := os.Getenv(kind.Env); dir != "" {
		return []string{dir}
	}
	home := os.Getenv("HOME")
	for _, pattern := range kind.Defaults {
		matches := []string{pattern}
		if strings.Contains(pattern, "*") {
			matches, _ = fs.Glob(os.DirFS(home), pattern)
		}
		for _, match := range matches {
			if home != "" {
				places = append(places, filepath.Join(home, match))
			}
		}
	}
	return places
}

// Discover returns the stores in their usual places, those that may yet appear included.
func Discover(kinds []store.Kind) (sources []*Source, _ error) {
	var looked []string
	found := false
	for _, kind := range kinds {
		for _, root := range distinct(Places(kind)) {
			if looked = append(looked, string(root)); kind.Recognises(root) {
				sources, found = append(sources, NewSource(kind, root)), true
			} else {
				sources = append(sources, awaited(kind, root))
			}
		}
	}
	if !found {
		return nil, fmt.Errorf("no stores found in %s; name one with --store PATH, or try --demo", strings.Join(looked, ", "))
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
			roots, seen[key] = append(roots, safeopen.Root(absolute)), true
		}
	}
	return roots
}

// awaitedStore is empty until its directory has its kind's layout.
type awaitedStore struct {
	store.Store
	appeared func() bool
}

func awaited(kind store.Kind, root safeopen.Root) *Source {
	var seen atomic.Bool
	source := NewSource(kind, root)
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
