package mount

import (
	"github.com/hanwen/go-fuse/v2/fuse"

	"acpfs/fs"
)

// Access answers access(2). Without it the kernel would allow everything, so that
// `test -x` took any file for a program.
func (s *server) Access(_ <-chan struct{}, in *fuse.AccessIn) fuse.Status {
	held, isHeld := s.inodes.get(in.NodeId)
	switch {
	case !isHeld:
		return fuse.ENOENT
	case in.Mask&fuse.W_OK != 0:
		return fuse.EROFS
	case in.Mask&fuse.X_OK != 0 && held.key.kind == fs.KindFile:
		return fuse.EACCES
	}
	return fuse.OK
}
