// Package mount serves a tree to the kernel. It is the only importer of go-fuse.
//
// It speaks go-fuse's raw protocol, not its node API, because the tree already has
// nodes and needs only one thing of the kernel: a new inode for each version of a file.
package mount

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/sirupsen/logrus"

	"acpfs/fs"
	"acpfs/safeopen"
)

const (
	name    = "acpfs"
	maxRead = 1 << 20
)

// Mount is a tree that is being served.
type Mount struct {
	// Dir is the mountpoint's real path.
	Dir    string
	server *fuse.Server
	id     [2]int
}

// Start mounts root at dir, which it creates if need be, and returns once the mount
// answers. It refuses a dir that overlaps one of stores.
func Start(dir string, root fs.Dir, stores []string) (*Mount, error) {
	dir, err := prepare(dir, stores)
	if err != nil {
		return nil, err
	}
	options := &fuse.MountOptions{
		Name: name, FsName: name,
		Options:                  []string{"ro"},
		MaxWrite:                 maxRead,
		MaxBackground:            64, // reads that wait for a stalled store must leave room for others
		DisableXAttrs:            true,
		DisableSplice:            true, // answers are in memory, yet each would take a pipe
		ExplicitDataCacheControl: true,
		EnableSymlinkCaching:     true,
		ExtraCapabilities:        fuse.CAP_DIRECT_IO_ALLOW_MMAP,
		Logger:                   log.New(logrus.StandardLogger().WriterLevel(logrus.DebugLevel), "", 0),
		Debug:                    logrus.IsLevelEnabled(logrus.TraceLevel),
	}
	if err := adapt(options); err != nil {
		return nil, err
	}
	server, err := fuse.NewServer(newServer(root), dir, options)
	if err != nil {
		if cause := Check(); cause != nil {
			return nil, cause
		}
		return nil, fmt.Errorf("cannot mount %s: %s; %s", dir, strings.TrimSpace(err.Error()), withoutMount)
	}
	go server.Serve()
	if err = server.WaitMount(); err == nil {
		err = safeopen.Avoid(dir)
	}
	if err != nil {
		return nil, errors.Join(err, Unmount(dir))
	}
	return &Mount{dir, server, mountID(dir)}, nil // on macOS it is in the mount table only now
}

const withoutMount = "`acpfs ls` and `acpfs cat` read the same tree with no mount, and `acpfs grep` searches it"

// Wait returns once the tree has been unmounted, and nothing has it open.
func (m *Mount) Wait() { m.server.Wait() }

// Stop unmounts the tree, unless that has been done and dir is now another's.
func (m *Mount) Stop() error {
	if mountAt(m.Dir) == nil || mountID(m.Dir) != m.id {
		return nil
	}
	return detach(m.Dir)
}
