package main

import "golang.org/x/sys/unix"

// adviseHugePages changes only how memory is backed, so it is harmless at any address, and may fail.
func adviseHugePages(address uintptr, size int) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, address, uintptr(size), unix.MADV_HUGEPAGE)
}
