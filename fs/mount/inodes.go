package mount

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"slices"
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"

	"acpfs/fs"
)

// inode is a node that the kernel holds.
type inode struct {
	node    fs.Node
	key     inodeKey
	parent  uint64 // its inode number
	name    string // in that parent
	lookups uint64
	told    *told
}

// inodeKey gives each version of a file its own kernel inode, and so its own page
// cache: a descriptor can never see two versions. All share one inode number.
type inodeKey struct {
	number, version uint64
	kind            fs.Kind
	appends         bool
}

// inodes is the kernel's node ids.
type inodes struct {
	mu    sync.Mutex // guards all, and each inode's node and lookups
	byID  map[uint64]*inode
	byKey map[inodeKey]uint64
	last  uint64
	// fewest is how many there have been at least since the last sweep began.
	fewest     int
	isSweeping bool
}

func newInodes(root fs.Dir) *inodes {
	top := &inode{node: root, key: inodeKey{number: fuse.FUSE_ROOT_ID, kind: fs.KindDir}, parent: fuse.FUSE_ROOT_ID}
	top.told = new(told)
	return &inodes{
		byID:  map[uint64]*inode{fuse.FUSE_ROOT_ID: top},
		byKey: map[inodeKey]uint64{},
		last:  fuse.FUSE_ROOT_ID,
	}
}

// numberOf derives an inode number from the path, so that it is the same in every mount.
func numberOf(parent *inode, name string) uint64 {
	hash := fnv.New64a()
	path := binary.LittleEndian.AppendUint64(nil, parent.key.number)
	path = append(path, fs.Identity(parent.node.(fs.Dir), name)...)
	_, _ = hash.Write(path)
	return hash.Sum64()>>1 | 2 // positive as a signed number, and never the root's
}

// get reports false for an inode that a sweep has dropped.
func (t *inodes) get(id uint64) (inode, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if held := t.byID[id]; held != nil {
		return *held, true
	}
	return inode{}, false
}

// remember counts one lookup of a node, and returns its id.
func (t *inodes) remember(found inode, attr fs.Attr) uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	id, known := t.byKey[found.key]
	if known {
		found.lookups = t.byID[id].lookups
		found.told = t.byID[id].told
	} else {
		found.told = new(told)
		t.last++
		id = t.last
		t.byKey[found.key] = id
	}
	found.lookups++
	found.told.noteAttr(attr)
	t.byID[id] = &found
	return id
}

func (t *inodes) forget(id, lookups uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if held := t.byID[id]; held != nil && id != fuse.FUSE_ROOT_ID {
		held.lookups -= lookups
		if held.lookups == 0 {
			t.remove(id)
		}
	}
}

// remove needs the lock.
func (t *inodes) remove(id uint64) {
	delete(t.byKey, t.byID[id].key)
	delete(t.byID, id)
	t.fewest = min(t.fewest, len(t.byID))
}

// handles is the kernel's open files, or its open directories.
type handles[H any] struct {
	mu   sync.Mutex // guards both
	open map[uint64]H
	last uint64
}

func (t *handles[H]) add(handle H) uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[uint64]H{}
	}
	t.last++
	t.open[t.last] = handle
	return t.last
}

func (t *handles[H]) get(id uint64) H {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open[id]
}

func (t *handles[H]) all() []H {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.open))
}

func (t *handles[H]) remove(id uint64) H {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.open, id)
	return t.open[id]
}
