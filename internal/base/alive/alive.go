// Package alive asks the kernel which processes run, and what they hold. No client logs its
// own death, so a store's sign of life counts only once it has been checked here.
//
// It reads only /proc and the machine's id: it sends no signal, takes no lock, and follows no
// link to another process's files. Where there is no /proc, as on macOS, it finds nothing.
package alive

import (
	"os"
	"strconv"
	"strings"
	"time"

	"acpfs/internal/event"
)

// Process is a process that runs now.
type Process struct {
	// StartTicks is when it started, in clock ticks since boot. Pids are used again, and
	// this tells their owners apart.
	StartTicks int64
}

// Find returns the process with this pid, unless it has ended.
func Find(pid int64) (process Process, found bool) {
	return parseStat(read(strconv.FormatInt(pid, 10) + "/stat"))
}

func parseStat(stat string) (process Process, found bool) {
	// Fields are numbered as in proc(5). The second, the name, may hold spaces and brackets.
	const stateField, startField = 3, 22
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startField-stateField {
		return Process{}, false
	}
	state := fields[0]
	if state == "Z" || state == "X" { // it has ended, and waits for its parent to notice
		return Process{}, false
	}
	ticks, err := strconv.ParseInt(fields[startField-stateField], 10, 64)
	return Process{StartTicks: ticks}, err == nil
}

// StartedAt returns when the process started. It may be up to a second early.
func (p Process) StartedAt() event.Time {
	const tick = 10 * time.Millisecond // USER_HZ is 100 wherever Go runs
	_, rest, _ := strings.Cut(read("stat"), "\nbtime ")
	seconds, _, _ := strings.Cut(rest, "\n")
	boot, _ := strconv.ParseInt(seconds, 10, 64)
	return event.Time(time.Unix(boot, 0).Add(time.Duration(p.StartTicks) * tick).UnixMilli())
}

// Namespace names the PID namespace in which Find counts pids, as in "pid:[4026531836]".
func Namespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid")
	return name
}

// Machine returns this machine's id, or "".
func Machine() string {
	id, _ := os.ReadFile("/etc/machine-id")
	return strings.TrimSpace(string(id))
}

// Outputs returns the paths of the files that are some process's standard output or error.
// Other users' processes are hidden.
func Outputs() []string {
	var paths []string
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		for _, descriptor := range []string{"1", "2"} {
			path, _ := os.Readlink("/proc/" + entry.Name() + "/fd/" + descriptor)
			if strings.HasPrefix(path, "/") {
				paths = append(paths, strings.TrimSuffix(path, " (deleted)"))
			}
		}
	}
	return paths
}

// read returns a file of /proc, or "".
func read(name string) string {
	text, _ := os.ReadFile("/proc/" + name)
	return string(text)
}
