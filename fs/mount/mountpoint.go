package mount

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/moby/sys/mountinfo"
	"github.com/sirupsen/logrus"
)

// prepare makes dir an empty directory that nothing is mounted on, and returns its real path.
func prepare(dir string, stores []string) (string, error) {
	dir, err := realPath(dir)
	if err != nil {
		return "", err
	}
	for _, store := range stores {
		if resolved, err := realPath(store); err == nil && (within(dir, resolved) || within(resolved, dir)) {
			return "", fmt.Errorf("%s overlaps the store %s, which acpfs would then wait on itself to read; "+
				"choose a directory outside it", dir, store)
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
	return errors.Is(err, syscall.ENOTCONN) || errors.Is(err, syscall.ECONNABORTED)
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
