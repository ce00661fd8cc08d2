package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

// place is a directory or a lone file that is a store, or may become one.
type place struct {
	root  safeopen.Root
	kinds []store.Kind // that it may be of
	// mayBeFile is set if the user has named it.
	mayBeFile bool
	watch     watch
	// The rest is what the last look found. There is no further look once source is set.
	sighting
	problem error // why it is no store
	source  *Source
}

// sighting is a directory that has a kind's layout, or a file that has its content.
type sighting struct {
	kind     store.Kind
	identity safeopen.Identity // of a directory
	file     *store.LoneFile
}

func newPlace(path string, kinds []store.Kind) *place {
	absolute, _ := filepath.Abs(path)
	root := safeopen.Root(absolute)
	return &place{root: root, kinds: kinds, watch: watch{reads: root}}
}

func (p *place) look() {
	if p.source != nil {
		return
	}
	began := safeopen.Now()
	p.sighting, p.problem = await(&p.watch, func(func()) (sighting, error) { return p.recognise() })
	if err := safeopen.ShortageSince(began); err != nil {
		p.problem = err // a kind is chosen for good, and one may have missed its files
	}
}

// isSameAs reports whether another name of this directory is already a store. That is
// checked anew, since a new directory may get the identity of a deleted one.
func (p *place) isSameAs(other *place) bool {
	if other.source == nil || other.identity != p.identity || other.kind.Name != p.kind.Name {
		return false
	}
	if p.file != nil || other.file != nil {
		return p.file != nil && other.file != nil && p.file.File == other.file.File
	}
	now, err := await(&other.watch, func(func()) (safeopen.Identity, error) { return other.root.Identity() })
	return err != nil && !errors.Is(err, fs.ErrNotExist) || now == p.identity
}

// absence says why there is no store at a place that could be read.
type absence string

func (a absence) Error() string { return string(a) }

func (absence) Is(target error) bool { return target == fs.ErrNotExist }

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// recognise returns the first kind whose layout or content the place has.
func (p *place) recognise() (sighting, error) {
	root := p.root
	identity, err := root.Identity()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return sighting{}, absence(fmt.Sprintf(
			"the store %s does not exist; check the path, or mount the disk that it is on", root))
	case errors.Is(err, syscall.ENOTDIR) && p.mayBeFile:
		return recogniseFile(p.kinds, string(root))
	case errors.Is(err, syscall.ENOTDIR):
		return sighting{}, absence(unreadable(string(root), err).Error())
	case err != nil:
		return sighting{}, unreadable(string(root), err)
	}
	for _, kind := range p.kinds {
		if kind.Recognises(root) {
			return sighting{kind: kind, identity: identity}, nil
		}
	}
	for _, dir := range []string{".", "projects", "sessions"} { // a layout that cannot be read looks like none
		if _, err := root.ReadDir(dir); err != nil && !isAbsent(err) {
			return sighting{}, unreadable(root.Path(dir), err)
		}
	}
	return sighting{}, absence(fmt.Sprintf("%s is not a store; name an agent's own directory, "+
		"the one that holds projects/ or sessions/, such as ~/.claude, ~/.codex or ~/.acpmux", root))
}

func unreadable(path string, err error) error {
	return fmt.Errorf("the store %s cannot be read: %w; name a directory that you may read", path, errors.Unwrap(err))
}

// Recognise returns nil if the directory at path has a kind's layout, and ErrStalled if it does not answer.
func Recognise(kind store.Kind, path string) error {
	p := newPlace(path, []store.Kind{kind})
	p.look()
	return p.problem
}

// pattern is one place, or with a component "*" the places that it matches at the moment.
type pattern struct {
	base    *place // the one place, or the directory above the "*"
	isWild  bool
	below   string // what follows the "*"
	places  []*place
	problem error // why base could not be listed
}

func exactly(path string, kinds []store.Kind) *pattern {
	only := newPlace(path, kinds)
	return &pattern{base: only, places: []*place{only}}
}

func matching(path string, kind store.Kind) *pattern {
	kinds := []store.Kind{kind}
	above, below, isWild := strings.Cut(path+"/", "/*/")
	if !isWild {
		return exactly(path, kinds)
	}
	return &pattern{base: newPlace(above, kinds), isWild: true, below: below}
}

func (p *pattern) look() {
	if p.isWild {
		p.expand()
	}
	atOnce(p.places, func(_ int, place *place) { place.look() })
}

// expand keeps the places that it knows while their directory cannot be listed.
func (p *pattern) expand() {
	entries, err := await(&p.base.watch, func(func()) ([]safeopen.Entry, error) { return p.base.root.ReadDir(".") })
	if err != nil && !isAbsent(err) {
		p.problem = err
		return
	}
	p.problem = nil
	known := p.places
	p.places = nil
	for _, entry := range entries {
		match := newPlace(p.base.root.Path(entry.Name+"/"+p.below), p.base.kinds)
		if i := slices.IndexFunc(known, func(k *place) bool { return k.root == match.root }); i >= 0 {
			match = known[i]
		}
		p.places = append(p.places, match)
	}
}
