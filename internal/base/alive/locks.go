package alive

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"acpfs/safeopen"
)

// Locks is the exclusive flocks that are held at one moment.
type Locks struct {
	holders map[lockedFile]int64
}

type lockedFile struct {
	major, minor uint32
	inode        uint64
}

// ReadLocks returns the locks that are held now.
func ReadLocks() Locks { return parseLocks(read("locks")) }

func parseLocks(table string) Locks {
	holders := map[lockedFile]int64{}
	for line := range strings.Lines(table) {
		var number, pid int64
		var file lockedFile
		// A process that only waits for a lock has "->" before FLOCK, and so does not match.
		const held = "%d: FLOCK ADVISORY WRITE %d %x:%x:%d"
		if _, err := fmt.Sscanf(line, held, &number, &pid, &file.major, &file.minor, &file.inode); err == nil {
			holders[file] = pid
		}
	}
	return Locks{holders}
}

// Holder returns the pid of the process that has locked a file.
func (l Locks) Holder(file safeopen.Stamp) (pid int64, locked bool) {
	pid, locked = l.holders[lockedFile{unix.Major(file.Device), unix.Minor(file.Device), file.Inode}]
	return pid, locked
}
