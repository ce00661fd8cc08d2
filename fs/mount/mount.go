// Package mount serves a tree to the kernel. It is the only importer of go-fuse.
//
// It speaks go-fuse's raw protocol, not its node API, because the tree already has
// nodes and needs only one thing of the kernel: a new inode for each version of a file.
package mount

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/moby/sys/mountinfo"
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
	info   *mountinfo.Info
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
		ExplicitDataCacheControl: true,
		EnableSymlinkCaching:     true,
		ExtraCapabilities:        fuse.CAP_DIRECT_IO_ALLOW_MMAP,
		Logger:                   log.New(logrus.StandardLogger().WriterLevel(logrus.DebugLevel), "", 0),
		Debug:                    logrus.IsLevelEnabled(logrus.TraceLevel),
	}
	mountDirectly(options)
	server, err := fuse.NewServer(newServer(root), dir, options)
	if err != nil {
		if cause := Check(); cause != nil {
			return nil, cause
		}
		return nil, fmt.Errorf("cannot mount %s: %s; %s", dir, strings.TrimSpace(err.Error()), withoutMount)
	}
	go server.Serve()
	m := &Mount{dir, server, mountAt(dir)}
	if err = server.WaitMount(); err == nil {
		err = safeopen.Avoid(dir)
	}
	if err != nil {
		return nil, errors.Join(err, Unmount(dir))
	}
	return m, nil
}

const withoutMount = "`acpfs ls` and `acpfs cat` read the same tree with no mount"

// Wait returns once the tree has been unmounted, and nothing has it open.
func (m *Mount) Wait() { m.server.Wait() }

// Stop unmounts the tree, unless that has been done and dir is now another's.
func (m *Mount) Stop() error {
	if now := mountAt(m.Dir); now == nil || m.info == nil || now.Major != m.info.Major || now.Minor != m.info.Minor {
		return nil
	}
	return detach(m.Dir)
}

// prepare makes dir an empty directory that nothing is mounted on, and returns its real path.
func prepare(dir string, stores []string) (string, error) {
	dir, err := realPath(dir)
	if err != nil {
		return "", err
	}
	for _, store := range stores {
		if resolved, err := realPath(store); err == nil && (within(dir, resolved) || within(resolved, dir)) {
			return "", fmt.Errorf("%s overlaps the store %s, which acpfs would then wait on itself to read; choose a directory outside it", dir, store)
		}
	}
	if mountAt(dir) != nil {
		if err := syscall.Statfs(dir, new(syscall.Statfs_t)); !errors.Is(err, syscall.ENOTCONN) && !errors.Is(err, syscall.ECONNABORTED) {
			return "", fmt.Errorf("%s is in use by another acpfs; run `acpfs unmount %[1]s` first, or choose another directory", dir)
		}
		logrus.WithField("dir", dir).Info("clearing a dead mount")
		if err := detach(dir); err != nil {
			return "", fmt.Errorf("cannot clear the dead mount at %s: %w", dir, err)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot use %s as a mountpoint: %w; choose a directory that you may write to", dir, err)
	}
	opened, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	if _, err := opened.Readdirnames(1); !errors.Is(err, io.EOF) {
		return "", fmt.Errorf("%s is not empty, and a mount would hide what is in it; choose an empty or new directory", dir)
	}
	return dir, nil
}

// realPath resolves the links in as much of a path as exists and answers.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved, nil
	}
	parent, err := realPath(filepath.Dir(path))
	if target, linkErr := os.Readlink(path); linkErr == nil && filepath.IsAbs(target) && mountAt(filepath.Clean(target)) != nil {
		return filepath.Clean(target), nil // a link to a dead mount
	}
	return filepath.Join(parent, filepath.Base(path)), err
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// mountAt returns the mount on top at dir if it is an acpfs, alive or dead.
func mountAt(dir string) *mountinfo.Info {
	mounts, _ := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) { return m.Mountpoint != dir, false })
	if len(mounts) == 0 || mounts[len(mounts)-1].Source != name {
		return nil
	}
	return mounts[len(mounts)-1]
}

// Unmount takes an acpfs mount away at once. Programs that are inside it keep their
// open files until they leave.
func Unmount(dir string) error {
	resolved, err := realPath(dir)
	if err != nil {
		return err
	}
	if mountAt(resolved) == nil {
		return fmt.Errorf("%s is not an acpfs mount; `mount | grep acpfs` lists those that are", dir)
	}
	return detach(resolved)
}
