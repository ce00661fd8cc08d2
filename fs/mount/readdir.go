package mount

import (
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"acpfs/fs"
)

// listing is an open directory: one snapshot, taken at the first read and at a rewind.
type listing struct {
	mu sync.Mutex // guards snapshot
	snapshot
}

type snapshot struct {
	entries []fs.Entry
	attrs   map[int]fs.Attr // of the entries that came with a node
	taken   time.Time
}

func takeSnapshot(dir fs.Dir) (snapshot, error) {
	entries, err := fs.List(dir)
	s := snapshot{entries, map[int]fs.Attr{}, time.Now()}
	for i, entry := range entries {
		if entry.Node != nil {
			if attr, err := entry.Node.Stat(); err == nil {
				s.attrs[i] = attr
			}
		}
	}
	return s, err
}

func (s *server) OpenDir(_ <-chan struct{}, _ *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	out.Fh = s.dirs.add(new(listing))
	return fuse.OK
}

func (s *server) ReleaseDir(in *fuse.ReleaseIn) { s.dirs.remove(in.Fh) }

func (s *server) ReadDir(cancel <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return s.readDir(cancel, in, func(entry fuse.DirEntry) (*fuse.EntryOut, bool) {
		return nil, out.AddDirEntry(entry)
	})
}

// ReadDirPlus also gives the kernel the nodes that came with the listing. It makes none,
// so plain ls renders no page.
func (s *server) ReadDirPlus(cancel <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return s.readDir(cancel, in, func(entry fuse.DirEntry) (*fuse.EntryOut, bool) {
		lookup := out.AddDirLookupEntry(entry)
		return lookup, lookup != nil
	})
}

// addEntry adds an entry to a reply if there is room. lookup is where its node goes, if the reply takes nodes.
type addEntry func(fuse.DirEntry) (lookup *fuse.EntryOut, added bool)

func (s *server) readDir(cancel <-chan struct{}, in *fuse.ReadIn, add addEntry) fuse.Status {
	dir, isHeld := s.inodes.get(in.NodeId)
	if !isHeld {
		return fuse.ENOENT
	}
	l := s.dirs.get(in.Fh)
	l.mu.Lock()
	defer l.mu.Unlock()
	if in.Offset == 0 || l.taken.IsZero() {
		taken, status := answer(cancel, func() (snapshot, error) { return takeSnapshot(dir.node.(fs.Dir)) }, nil)
		if status != fuse.OK {
			return status
		}
		l.snapshot = taken
	}
	dots := [...]fuse.DirEntry{
		{Name: ".", Ino: dir.key.number, Mode: syscall.S_IFDIR},
		{Name: "..", Ino: dir.parent, Mode: syscall.S_IFDIR},
	}
	timeout := trusted - time.Since(l.taken)
	for offset := in.Offset; offset < uint64(len(dots)+len(l.entries)); offset++ {
		i := int(offset) - len(dots)
		var entry fuse.DirEntry
		if i < 0 {
			entry = dots[offset]
		} else {
			listed := &l.entries[i]
			entry = fuse.DirEntry{Name: listed.Name, Ino: numberOf(&dir, listed.Name), Mode: modes[listed.Kind]}
		}
		lookup, added := add(entry)
		if !added {
			break
		}
		if attr, known := l.attrs[i]; known && lookup != nil && timeout > 0 {
			s.fillEntry(lookup, &dir, entry.Name, found{l.entries[i].Node, attr}, timeout)
		}
	}
	return fuse.OK
}
