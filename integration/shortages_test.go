//go:build linux

package integration

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"acpfs/internal/synth"
)

func TestIdleSpoolsLeaveDescriptorsForReading(t *testing.T) {
	t.Parallel()
	needs(t, "prlimit")
	root, s := t.TempDir(), synth.New(1)
	var ids []string
	for range 32 {
		c := rollout(t, s, root, nil, "tides", 1100<<10) // too large for a spool in memory
		compressAll(t, c.Path)
		ids = append(ids, c.ID)
	}
	mnt := start(t, []string{"prlimit", "--nofile=32"}, "--store", root)
	for _, id := range ids {
		contains(t, read(t, mnt.session(id, "latest.md")), "The end of tides")
	}
	settle()
	equal(t, "sessions", len(names(t, mnt.path("sessions"))), len(ids))
}

func TestRunningOutOfDescriptorsIsAnErrorForAsLongAsItLasts(t *testing.T) {
	t.Parallel()
	mnt, _ := mountSamples(t)
	sessions := names(t, mnt.path("sessions"))
	index := read(t, mnt.path("index/sessions.tsv"))
	var usual unix.Rlimit
	check(t, unix.Prlimit(mnt.process.Pid, unix.RLIMIT_NOFILE, nil, &usual))
	check(t, unix.Prlimit(mnt.process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 3, Max: usual.Max}, nil))
	settle()

	for _, dir := range []string{"sessions", "recent", "projects", "sessions/" + sessions[0] + "/pages"} {
		if entries, err := os.ReadDir(mnt.path(dir)); !errors.Is(err, syscall.EIO) {
			t.Errorf("%s has %d entries: %v", dir, len(entries), err)
		}
	}
	failsWith(t, mnt.path("index/sessions.tsv"), syscall.EIO)
	failsWith(t, mnt.session(sessions[1], "latest.md"), syscall.EIO)
	contains(t, read(t, mnt.log), "too many open files", "ulimit -n")

	check(t, unix.Prlimit(mnt.process.Pid, unix.RLIMIT_NOFILE, &usual, nil))
	equal(t, "sessions", fmt.Sprint(names(t, mnt.path("sessions"))), fmt.Sprint(sessions))
	equal(t, "the index", read(t, mnt.path("index/sessions.tsv")), index)
	contains(t, read(t, mnt.session(sessions[1], "latest.md")), "## User")
}
