package safeopen

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Entry is a name in a directory. Its Type is a hint only: the name may have been
// replaced since, and opening it checks again.
type Entry struct {
	Name string
	Type fs.FileMode
}

// ReadDir lists the directory at rel ("." for the root), sorted by name.
func (r Root) ReadDir(rel string) ([]Entry, error) { return r.readDir(rel, math.MaxInt) }

// Sample returns a few entries of a directory of any size, or none if it cannot.
func (r Root) Sample(rel string) []Entry {
	entries, _ := r.readDir(rel, batch)
	return entries
}

// batch is how many entries one call reads, so that a long listing over a slow link is seen to move.
const batch = 64

func (r Root) readDir(rel string, limit int) ([]Entry, error) {
	fd, err := r.open(rel, dirFlags)
	if err != nil {
		return nil, err
	}
	dir := os.NewFile(uintptr(fd), r.Path(rel))
	defer dir.Close()
	entries := []Entry{}
	for len(entries) < limit {
		call := begin(target{root: r})
		found, err := dir.ReadDir(batch)
		end(call)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		entries = slices.Grow(entries, len(found))
		for _, entry := range found {
			entries = append(entries, Entry{entry.Name(), entry.Type()})
		}
		if len(found) < batch { // it has met the end
			break
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// HasDir reports whether rel is a directory that may be entered.
func (r Root) HasDir(rel string) bool {
	fd, err := r.open(rel, dirFlags)
	if err == nil {
		closeFD(fd)
	}
	return err == nil
}

// HasFile reports whether Stat finds a regular file at rel.
func (r Root) HasFile(rel string) bool {
	_, err := r.Stat(rel)
	return err == nil
}

// IsPlainName reports whether an id that an agent recorded may become a path
// component: 1 to 128 of A-Z, a-z, 0-9, _ and -.
func IsPlainName(id string) bool {
	for _, c := range []byte(id) {
		if !isPlain[c] {
			return false
		}
	}
	return len(id) >= 1 && len(id) <= 128
}

// isPlain is a table, since no processor can predict which bytes of a UUID are digits.
var isPlain = func() (table [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-" {
		table[c] = true
	}
	return table
}()

// Identity tells whether two paths lead to one directory.
type Identity struct{ device, inode uint64 }

// Identity returns the root's identity. It fails unless the root is a directory.
func (r Root) Identity() (Identity, error) {
	defer end(begin(target{root: r}))
	var st unix.Stat_t
	if err := unix.Stat(string(r)+"/", &st); err != nil {
		return Identity{}, &fs.PathError{Op: "stat", Path: string(r), Err: err}
	}
	return Identity{deviceOf(&st), st.Ino}, nil
}

// IsOnFilesystemOf reports whether the directory shares a filesystem with a path, which need not exist yet.
func (i Identity) IsOnFilesystemOf(path string) bool {
	other, err := Root(path).Identity()
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return i.IsOnFilesystemOf(parent)
	}
	return err == nil && other.device == i.device
}
