//go:build linux

package integration

import (
	"os"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

const withoutOpenat2 = "-without-openat2"

// bothWalks runs a test on acpfs as it is, and on a kernel that seems to lack openat2.
func bothWalks(t *testing.T, test func(t *testing.T, wrapper []string)) {
	t.Run("openat2", func(t *testing.T) { test(t, nil) })
	t.Run("openat", func(t *testing.T) {
		needsRoot(t) // to filter calls and still mount
		test(t, []string{os.Args[0], withoutOpenat2})
	})
}

// execWithoutOpenat2 makes the test program the wrapper that bothWalks names.
func execWithoutOpenat2() {
	if len(os.Args) < 3 || os.Args[1] != withoutOpenat2 {
		return
	}
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_OPENAT2, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread() // the filter is this thread's, and passes to what it executes
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		panic(errno)
	}
	if _, err := unix.Openat2(unix.AT_FDCWD, ".", &unix.OpenHow{}); err != unix.ENOSYS {
		panic("openat2 still answers")
	}
	panic(unix.Exec(os.Args[2], os.Args[2:], os.Environ()))
}
