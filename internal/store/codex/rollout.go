package codex

import (
	"strings"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

const uuidSize = len("01234567-0123-0123-0123-0123456789ab")

// rollout is one file.
type rollout struct {
	path       string
	thread, id string
	compressed bool
}

// parseRolloutName reads rollout-<time>-<thread>.jsonl, which after a revert has _<id>
// behind the thread, and may end in .zst.
func parseRolloutName(dir, name string) (r rollout, ok bool) {
	const prefix = "rollout-"
	stem, compressed := strings.CutSuffix(name, ".zst")
	stem, isLog := strings.CutSuffix(stem, ".jsonl")
	if !isLog || !strings.HasPrefix(stem, prefix) || len(stem) < len(prefix)+uuidSize {
		return rollout{}, false
	}
	id := stem[len(stem)-uuidSize:]
	r = rollout{path: dir + "/" + name, thread: id, id: id, compressed: compressed}
	before, reverted := strings.CutSuffix(strings.TrimSuffix(stem, id), "_")
	if reverted && len(before) > uuidSize {
		r.thread = before[len(before)-uuidSize:]
	}
	return r, isUUID(r.thread) && isUUID(r.id)
}

func isUUID(id string) bool { return len(id) == uuidSize && id[8] == '-' && safeopen.IsPlainName(id) }

// role says whose log a rollout is read as. Only a session's may have several hard links.
type role uint8

const (
	asAgent role = iota
	asSession
)

func (r rollout) storage(root safeopen.Root, as role) store.Storage {
	file := store.LogFile{Root: root, Name: r.path, IsSessionLog: as == asSession}
	if r.compressed {
		return store.Zstd(file)
	}
	return file
}

// firstLine reads any rollout as a session's, since only that line tells whose it is.
func (r rollout) firstLine(root safeopen.Root, use func(line string)) error {
	file := store.SessionLog(root, r.path)
	if r.compressed {
		return store.FirstZstdLine(file, store.MaxLine, use)
	}
	return file.FirstLine(use)
}
