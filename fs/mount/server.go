package mount

import (
	"os"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"acpfs/fs"
)

// How long the kernel may trust an answer. With the tree's own moments of trust, a
// change in a store shows within a second.
const (
	trusted = 400 * time.Millisecond
	forever = 24 * time.Hour
)

// server answers the kernel from a tree. The mount is read-only, so the kernel refuses
// every write itself.
type server struct {
	fuse.RawFileSystem
	owner  fuse.Owner
	inodes *inodes
	files  handles[*descriptor]
	dirs   handles[*listing]
}

func newServer(root fs.Dir) *server {
	return &server{RawFileSystem: fuse.NewDefaultRawFileSystem(), inodes: newInodes(root),
		owner: fuse.Owner{Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid())}}
}

// Modes let the owner write, so that a copy is an ordinary private file.
var modes = [...]uint32{
	fs.KindFile: syscall.S_IFREG | 0o600,
	fs.KindDir:  syscall.S_IFDIR | 0o700,
	fs.KindLink: syscall.S_IFLNK | 0o777,
}

func (s *server) fillAttr(out *fuse.Attr, number uint64, attr fs.Attr) {
	*out = fuse.Attr{
		Ino:    number,
		Size:   uint64(attr.Size),
		Blocks: uint64(attr.Size+511) / 512,
		Mode:   modes[attr.Kind],
		Nlink:  1,
		Owner:  s.owner,
	}
	if attr.Appends {
		out.Blksize = maxRead // each read is a request, so cat should make few
	}
	modified := attr.Modified.UTC()
	out.SetTimes(&modified, &modified, &modified)
}

// found is a node with its attributes.
type found struct {
	node fs.Node
	attr fs.Attr
}

func (s *server) fillEntry(out *fuse.EntryOut, parent *inode, name string, f found, timeout time.Duration) {
	number := numberOf(parent, name)
	key := inodeKey{number, f.attr.Version, f.attr.Kind, f.attr.Appends}
	out.NodeId = s.inodes.remember(inode{node: f.node, key: key, parent: parent.key.number, name: name}, f.attr)
	s.sweepIfDue()
	s.fillAttr(&out.Attr, number, f.attr)
	out.SetEntryTimeout(timeout)
	out.SetAttrTimeout(attrTimeout(f.attr, timeout))
}

// attrTimeout lets the kernel keep what cannot change: a new version is a new inode.
func attrTimeout(attr fs.Attr, timeout time.Duration) time.Duration {
	switch {
	case attr.Appends:
		return 0 // a read may pass a kept size, and tail would take the file for truncated
	case attr.Kind == fs.KindDir:
		return timeout
	}
	return forever
}

func (s *server) Lookup(cancel <-chan struct{}, header *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	parent, isHeld := s.inodes.get(header.NodeId)
	if !isHeld {
		return fuse.ENOENT
	}
	f, status := lookup(cancel, parent.node.(fs.Dir), name)
	switch status {
	case fuse.OK:
		s.fillEntry(out, &parent, name, f, trusted)
	case never:
		out.SetEntryTimeout(forever) // with node id 0, a negative entry
		return fuse.OK
	}
	return status
}

func lookup(cancel <-chan struct{}, dir fs.Dir, name string) (found, fuse.Status) {
	if fs.IsProbe(dir, name) {
		return found{}, never
	}
	return answer(cancel, func() (found, error) {
		node, err := fs.Lookup(dir, name)
		if err != nil {
			return found{}, err
		}
		attr, err := node.Stat()
		return found{node, attr}, err
	}, nil)
}

func (s *server) Forget(id, lookups uint64) { s.inodes.forget(id, lookups) }

func (s *server) GetAttr(cancel <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	held, isHeld := s.inodes.get(in.NodeId)
	if !isHeld {
		return fuse.ENOENT
	}
	attr, status := answer(cancel, held.stat, nil)
	s.fillAttr(&out.Attr, held.key.number, attr)
	out.SetTimeout(attrTimeout(attr, trusted))
	return status
}

func (s *server) Readlink(_ <-chan struct{}, header *fuse.InHeader) ([]byte, fuse.Status) {
	held, isHeld := s.inodes.get(header.NodeId)
	if !isHeld {
		return nil, fuse.ENOENT
	}
	return []byte(held.node.(fs.Link).Target), fuse.OK
}

func (s *server) Open(cancel <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	held, isHeld := s.inodes.get(in.NodeId)
	if !isHeld {
		return fuse.ENOENT
	}
	out.OpenFlags = fuse.FOPEN_KEEP_CACHE | fuse.FOPEN_NOFLUSH
	if held.key.appends {
		// The page cache would show a racing reader NULs where the file has just grown.
		out.OpenFlags = fuse.FOPEN_DIRECT_IO | fuse.FOPEN_NOFLUSH
	}
	if held.told.isCached() {
		out.Fh = s.files.add(&descriptor{Handle: unopened{held.node.(fs.File)}, inode: held})
		return fuse.OK
	}
	opened, status := answer(cancel, func() (*descriptor, error) { return openDescriptor(held) }, (*descriptor).Close)
	if status == fuse.OK {
		out.Fh = s.files.add(opened)
	}
	return status
}

func (s *server) Read(cancel <-chan struct{}, in *fuse.ReadIn, _ []byte) (fuse.ReadResult, fuse.Status) {
	opened := s.files.get(in.Fh)
	data, status := opened.answerRead(cancel, in)
	if status != fuse.OK {
		return nil, status // beside a result, go-fuse would drop it and report the end of the file
	}
	opened.inode.told.noteRead(int64(in.Offset), len(data))
	return fuse.ReadResultData(data), fuse.OK
}

func (d *descriptor) answerRead(cancel <-chan struct{}, in *fuse.ReadIn) ([]byte, fuse.Status) {
	offset, size := int64(in.Offset), int(in.Size)
	if bytes, isInMemory := d.Handle.(fs.Bytes); isInMemory { // no store can hold this up
		data, err := bytes.Read(offset, size)
		return data, status(err)
	}
	read := d.Read
	// A read without an owner fills a mapping, where an early end would show as NULs.
	if d.inode.key.appends && in.ReadFlags&fuse.READ_LOCKOWNER != 0 {
		read = d.readToStop
	}
	return answer(cancel, func() ([]byte, error) { return read(offset, size) }, nil)
}

func (s *server) Release(_ <-chan struct{}, in *fuse.ReleaseIn) { s.files.remove(in.Fh).Close() }

func (s *server) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	out.Bsize = 4096
	out.Frsize = 4096
	out.NameLen = 255
	return fuse.OK
}
