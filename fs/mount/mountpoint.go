package mount

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/moby/sys/mountinfo"
	"github.com/sirupsen/logrus"

	"acpfs/safeopen"
)

// prepare makes dir an empty directory that nothing is mounted on, and returns its real path.
func prepare(dir string, stores []string) (string, error) {
	dir, err := realPath(dir)
	if err != nil {
		return "", err
	}
	for i, resolved := range realPaths(stores) {
		if within(dir, resolved) || within(resolved, dir) {
			return "", fmt.Errorf("%s overlaps the store %s, which acpfs would then wait on itself to read; "+
				"choose a directory outside it", dir, stores[i])
		}
	}
	if mountAt(dir) != nil {
		if !isDisconnected(dir) {
			return "", fmt.Errorf(
				"%s is in use by another acpfs; run `acpfs unmount %[1]s` first, or choose another directory", dir)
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
		return "", fmt.Errorf(
			"%s is not empty, and a mount would hide what is in it; choose an empty or new directory", dir)
	}
	return dir, nil
}

// isDisconnected reports whether the server of the mount at dir is gone.
func isDisconnected(dir string) bool {
	err := syscall.Statfs(dir, new(syscall.Statfs_t))
	if err == nil { // macOS may answer that from memory
		_, err = os.ReadDir(dir)
	}
	return slices.ContainsFunc(deadErrors, func(dead error) bool { return errors.Is(err, dead) })
}

// realPaths resolves the links in the paths of stores. One that does not answer stays as it is.
func realPaths(stores []string) []string {
	type answer struct {
		index int
		path  string
	}
	answers := make(chan answer, len(stores))
	for i, store := range stores {
		go func() {
			path := store
			if !safeopen.Root(store).IsStalled() {
				path, _ = realPath(store)
			}
			answers <- answer{i, cmp.Or(path, store)}
		}()
	}
	paths := slices.Clone(stores)
	expired := time.After(safeopen.Patience)
	for range stores {
		select {
		case a := <-answers:
			paths[a.index] = a.path
		case <-expired:
			return paths
		}
	}
	return paths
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
	target, linkErr := os.Readlink(path)
	if linkErr == nil && filepath.IsAbs(target) && mountAt(filepath.Clean(target)) != nil {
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
