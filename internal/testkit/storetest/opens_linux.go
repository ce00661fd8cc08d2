package storetest

import (
	"encoding/binary"
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

// watchOpens returns a function that names the files that any process has opened since its last call.
func watchOpens(t *testing.T, files []string) func() []string { return watch(t, files, unix.IN_OPEN) }

// watchReads is watchOpens for the files of which a byte was read. It names each file only once.
func watchReads(t *testing.T, files []string) func() []string {
	return watch(t, files, unix.IN_ACCESS|unix.IN_ONESHOT)
}

func watch(t *testing.T, files []string, mask uint32) func() []string {
	watcher, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	must(t, err)
	t.Cleanup(func() { _ = unix.Close(watcher) })
	byWatch := map[int]string{}
	for _, file := range files {
		watch, err := unix.InotifyAddWatch(watcher, file, mask)
		must(t, err)
		byWatch[watch] = file
	}
	return func() []string {
		var files []string
		for {
			var event [unix.SizeofInotifyEvent]byte // that of a watched file has no name
			_, err := unix.Read(watcher, event[:])
			if errors.Is(err, unix.EAGAIN) {
				return files
			}
			must(t, err)
			watch := binary.NativeEndian.Uint32(event[:])
			if happened := binary.NativeEndian.Uint32(event[4:]); happened&mask != 0 { // not the end of a watch
				files = append(files, byWatch[int(watch)])
			}
		}
	}
}
