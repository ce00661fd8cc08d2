package safeopen

import (
	"strings"

	"golang.org/x/sys/unix"
)

const searchFlags = dirFlags

func openBelow(root int, rel string, flags int) (int, error) { return walkBelow(root, rel, flags) }

func mountOf(fd int) (mount, error) {
	var st unix.Stat_t
	err := unix.Fstat(fd, &st)
	return mount{device: deviceOf(&st)}, err
}

func deviceOf(st *unix.Stat_t) uint64 { return uint64(st.Dev) }

// realTemp resolves the one link that the system itself puts before /tmp.
func realTemp(path string) string {
	if strings.HasPrefix(path, "/tmp/") {
		return "/private" + path
	}
	return path
}
