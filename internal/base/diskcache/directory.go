package diskcache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// The cache holds text from logs, so it is as private as they are.
const (
	dirMode  = 0o700
	fileMode = 0o600
)

// Backup programs leave out a directory that has this file: https://bford.info/cachedir/
const (
	tagName = "CACHEDIR.TAG"
	tag     = "Signature: 8a477f597d28d172789f06886806bc55\n# acpfs made this cache. `acpfs cache clear` deletes it.\n"
)

const buildPrefix = "build-"

func buildName(build uint64) string { return fmt.Sprintf("%s%016x", buildPrefix, build) }

func isBuildName(name string) bool {
	digits, hasPrefix := strings.CutPrefix(name, buildPrefix)
	return hasPrefix && len(digits) == 16 && strings.Trim(digits, "0123456789abcdef") == ""
}

// checkOwner refuses another user's directory, as sudo may find in $HOME.
func checkOwner(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", dir)
	}
	return nil
}

// checkParent keeps root from making a directory inside another user's, who could then neither use nor delete it.
func checkParent(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	parent := filepath.Dir(dir)
	err := checkOwner(parent)
	if errors.Is(err, fs.ErrNotExist) && parent != dir {
		return checkParent(parent)
	}
	return err
}

// Check returns why a directory cannot be the cache. One that does not exist yet can.
// It must hold nothing else, or the tag would keep the user's own files out of backups.
func Check(top string) error {
	files, err := os.ReadDir(top)
	if errors.Is(err, fs.ErrNotExist) {
		return checkParent(top)
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		// macOS leaves a .DS_Store in each directory that the Finder shows.
		if name := file.Name(); name != tagName && name != ".DS_Store" && !isBuildName(name) {
			return fmt.Errorf("%s holds other files, such as %q; set cache.dir to a directory of its own", top, name)
		}
	}
	return checkOwner(top)
}

func makeDirectories(top, dir string) error {
	if err := Check(top); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return err
	}
	if err := os.Chmod(top, dirMode); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(top, tagName), []byte(tag), fileMode)
}

// removeOtherBuilds returns the first failure, and goes on after it.
func removeOtherBuilds(top, own string) (failure error) {
	files, _ := os.ReadDir(top)
	for _, file := range files {
		dir := filepath.Join(top, file.Name())
		if isBuildName(file.Name()) && dir != own {
			failure = errors.Join(failure, os.RemoveAll(dir))
		}
	}
	return failure
}

// Clear deletes the cache in a directory, whatever build made it, and nothing else.
func Clear(top string) error {
	if err := removeOtherBuilds(top, ""); err != nil {
		return err
	}
	tagPath := filepath.Join(top, tagName)
	if found, _ := os.ReadFile(tagPath); string(found) == tag {
		_ = os.Remove(tagPath)
		_ = syscall.Rmdir(top) // it stays if it holds more, or is a link or a mount
	}
	return nil
}

// Size returns the bytes that the cache in a directory takes on the disk.
func Size(top string) (size int64) {
	builds, _ := os.ReadDir(top)
	for _, build := range builds {
		if !isBuildName(build.Name()) {
			continue
		}
		files, _ := os.ReadDir(filepath.Join(top, build.Name()))
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				size += inBlocks(info.Size())
			}
		}
	}
	return size
}
