package codex

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"acpfs/internal/cache"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/internal/warn"
	"acpfs/safeopen"
)

const (
	liveDir    = "sessions"
	archiveDir = "archived_sessions"
	uuidSize   = len("01234567-0123-0123-0123-0123456789ab")
)

// rollout is one file.
type rollout struct {
	path       string
	thread, id string
	compressed bool
}

func parseRolloutName(dir, name string) (r rollout, ok bool) {
	stem, compressed := strings.CutSuffix(name, ".zst")
	stem, isLog := strings.CutSuffix(stem, ".jsonl")
	if !isLog || !strings.HasPrefix(stem, "rollout-") || len(stem) < len("rollout-")+uuidSize {
		return r, false
	}
	r = rollout{path: dir + "/" + name, id: stem[len(stem)-uuidSize:], compressed: compressed}
	r.thread = r.id
	if before, reverted := strings.CutSuffix(stem[:len(stem)-uuidSize], "_"); reverted && len(before) > uuidSize {
		r.thread = before[len(before)-uuidSize:]
	}
	return r, isUUID(r.thread) && isUUID(r.id)
}

func isUUID(id string) bool { return len(id) == uuidSize && id[8] == '-' && safeopen.IsPlainName(id) }

func (r rollout) source(root safeopen.Root) ndjson.Source {
	source := ndjson.Source{Root: root, Path: r.path, LooseEnd: true}
	if r.compressed {
		source.Coding = ndjson.Zstd
	}
	return source
}

// threadKey names a thread, or a further copy of its files.
type threadKey struct {
	id   string
	copy int
}

// listing is the rollouts of the archive and of the days from some date on.
type listing struct {
	since     string
	byThread  map[threadKey][]rollout // oldest first
	byRollout map[string]rollout
	related   cache.Derived[bool, family]
}

// everything is the date before all others.
const everything = "0"

// finder lists no further back than it has been asked to, so that opening a recent
// thread costs the same in a store of any age.
type finder struct {
	mu     sync.Mutex // guards since
	since  string
	listed cache.Fresh[*listing]
}

// files lists the rollouts from a date, written as its directory is, on.
func (s *codexStore) files(since string, progress func()) (*listing, error) {
	f := &s.finder
	f.mu.Lock()
	if f.since == "" || since < f.since {
		f.since = since
	}
	oldest := f.since
	f.mu.Unlock()
	for {
		files, err := f.listed.Get(func(*listing) (*listing, error) { return s.list(oldest, progress) })
		if err != nil || files.since <= since {
			return files, err
		}
		f.listed.Expire()
	}
}

// filesWith returns a listing that holds a thread or rollout, if the store does.
func (s *codexStore) filesWith(id string, progress func()) (*listing, error) {
	if !isUUID(id) {
		return &listing{}, nil
	}
	// A version 7 id starts with its time. Directories go by local time, hence the margin.
	if ms, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64); err == nil && id[14] == '7' {
		files, err := s.files(time.UnixMilli(ms).UTC().AddDate(0, 0, -1).Format("2006/01/02"), progress)
		if err != nil || files.byRollout[id].path != "" {
			return files, err
		}
	}
	return s.files(everything, progress)
}

func (s *codexStore) list(since string, progress func()) (*listing, error) {
	files := &listing{since: since, byThread: map[threadKey][]rollout{}, byRollout: map[string]rollout{}}
	var walk func(dir, date string) error
	walk = func(dir, date string) error {
		entries, err := store.Optional(s.root.ReadDir(dir))
		progress()
		for i, entry := range entries {
			below := strings.TrimPrefix(date+"/"+entry.Name, "/")
			switch r, ok := parseRolloutName(dir, entry.Name); {
			case ok && r.compressed && i > 0 && entries[i-1].Name+".zst" == entry.Name: // the plain file wins
			case ok && (entry.Type.IsRegular() || s.root.HasFile(r.path)):
				files.add(r)
			case entry.Type&(fs.ModeDir|fs.ModeSymlink) != 0 && strings.Count(below, "/") < 3 && below >= since[:min(len(since), len(below))]:
				err = cmp.Or(err, walk(dir+"/"+entry.Name, below))
			}
		}
		return err
	}
	err := cmp.Or(walk(liveDir, ""), walk(archiveDir, ""))
	if err != nil && len(files.byRollout) == 0 {
		return nil, err
	} else if err != nil {
		warn.Once("a folder of rollouts is left out: " + err.Error())
	}
	for _, rollouts := range files.byThread {
		// The first rollout has the thread's id; later ids sort by time.
		slices.SortFunc(rollouts, func(a, b rollout) int {
			return strings.Compare(strings.TrimPrefix(a.id, a.thread), strings.TrimPrefix(b.id, b.thread))
		})
	}
	return files, nil
}

func (l *listing) add(r rollout) {
	key := threadKey{id: r.thread}
	for slices.ContainsFunc(l.byThread[key], func(other rollout) bool { return other.id == r.id }) {
		key.copy++
	}
	if l.byThread[key] = append(l.byThread[key], r); key.copy == 0 {
		l.byRollout[r.id] = r
	}
}
