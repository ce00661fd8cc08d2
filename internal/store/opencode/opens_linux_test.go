package opencode

import (
	"encoding/binary"
	"io"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
	"acpfs/safeopen"
)

// opensOf returns how often a file is opened during some work.
func opensOf(t *testing.T, path string, work func()) int {
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	check(t, err)
	defer func() { check(t, unix.Close(watch)) }()
	// The kernel merges an event with the last if they are alike, so the reads and closes between are needed.
	_, err = unix.InotifyAddWatch(watch, path, unix.IN_OPEN|unix.IN_ACCESS|unix.IN_CLOSE)
	check(t, err)
	work()
	events := make([]byte, 64<<10)
	n, err := unix.Read(watch, events)
	check(t, err)
	opens := 0
	for at := 0; at < n; at += unix.SizeofInotifyEvent {
		if binary.NativeEndian.Uint32(events[at+4:]) == unix.IN_OPEN {
			opens++
		}
	}
	return opens
}

func TestTheLinesOfASmallSessionTakeOneRead(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	o.Session("ses_1", "/srv")
	for range 4 {
		o.Turn(1000)
	}
	o.Close()
	session := original{origin: newDatabase(safeopen.Root(dir), "opencode.db"), header: header{id: "ses_1"}}
	opens := opensOf(t, filepath.Join(dir, "opencode.db"), func() { check(t, session.WriteLines(io.Discard)) })
	if opens != 2 { // one to read, and one to check
		t.Errorf("the database is opened %d times", opens)
	}
}
