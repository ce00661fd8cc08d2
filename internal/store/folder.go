package store

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"acpfs/safeopen"
)

// folder is a directory that a walk of a store has reached. All its files share it.
type folder struct {
	// root and name say how to open it. root is the store, or a folder that Kind.Linked allows to be a link.
	root safeopen.Root
	name string
	// inStore is its path below the store, which is what patterns match.
	inStore string
	// linked is what is left of Kind.Linked at this depth.
	linked string
}

func (k Kind) top(root safeopen.Root) *folder {
	return &folder{root: root, name: ".", inStore: ".", linked: k.Linked}
}

// below returns the path of an entry of a directory. It is path.Join for names that need no cleaning.
func below(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

func (f *folder) enter(name string) *folder {
	inner := &folder{root: f.root, name: below(f.name, name), inStore: below(f.inStore, name)}
	if f.followsLink(name) {
		inner.root = safeopen.Root(f.root.Path(inner.name))
		inner.name = "."
		_, inner.linked, _ = strings.Cut(f.linked, "/")
	}
	return inner
}

// enterMatches enters those of its entries that match a pattern and may be directories.
func (f *folder) enterMatches(pattern string, entries []safeopen.Entry) []*folder {
	var inner []*folder
	for _, entry := range entries {
		if mayBeDir(entry) && matches(pattern, entry.Name) {
			inner = append(inner, f.enter(entry.Name))
		}
	}
	return inner
}

func (f *folder) followsLink(name string) bool {
	next, _, _ := strings.Cut(f.linked, "/")
	return next != "" && matches(next, name)
}

// entries returns nothing for a folder that is not there, or that is a link which may not be followed.
func (f *folder) entries() ([]safeopen.Entry, error) { return Optional(f.root.ReadDir(f.name)) }

// mayHave is true of a file that cannot be looked at. Whoever reads that is told why.
func (f *folder) mayHave(name string) bool {
	_, err := f.root.Lstat(below(f.name, name))
	return !safeopen.IsMissing(err) && !errors.Is(err, syscall.ENOTDIR)
}

func isLink(entry safeopen.Entry) bool { return entry.Type&fs.ModeSymlink != 0 }

func mayBeDir(entry safeopen.Entry) bool { return entry.Type.IsDir() || isLink(entry) }

func isWild(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

func matches(pattern, name string) bool {
	isMatch, _ := path.Match(pattern, name)
	return isMatch
}
