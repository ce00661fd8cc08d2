package storetest

import (
	"encoding/binary"
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

// watchOpens returns a function that names the files that any process has opened since its last call.
func watchOpens(t *testing.T, files []string) func() []string {
	watcher, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	must(t, err)
	t.Cleanup(func() { _ = unix.Close(watcher) })
	byWatch := map[int]string{}
	for _, file := range files {
		watch, err := unix.InotifyAddWatch(watcher, file, unix.IN_OPEN)
		must(t, err)
		byWatch[watch] = file
	}
	return func() []string {
		var opened []string
		for {
			var event [unix.SizeofInotifyEvent]byte // that of a watched file has no name
			_, err := unix.Read(watcher, event[:])
			if errors.Is(err, unix.EAGAIN) {
				return opened
			}
			must(t, err)
			watch := binary.NativeEndian.Uint32(event[:])
			opened = append(opened, byWatch[int(watch)])
		}
	}
}
