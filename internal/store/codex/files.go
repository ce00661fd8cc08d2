package codex

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

const (
	liveDir    = "sessions"
	archiveDir = "archived_sessions"
)

// threadKey names a thread, or a further copy of its files.
type threadKey struct {
	id   string
	copy int
}

// listing is the rollouts of the archive and of the days from some date on.
type listing struct {
	since    string
	threads  []threadKey             // of sessions and sub-agents, sorted
	byThread map[threadKey][]rollout // oldest first
	reverts  map[string]rollout      // those whose id is not their thread's, by id
	unread   error                   // of the folders that could not be read, joined

	familyOnce sync.Once // sets both
	family     family
	familyErr  error
}

// rollout finds a rollout by its id.
func (l *listing) rollout(id string) (r rollout, found bool) {
	if own := l.byThread[threadKey{id: id}]; own != nil && own[0].id == id {
		return own[0], true
	}
	r, found = l.reverts[id]
	return r, found
}

// everything is the date before all others.
const everything = "0"

// finder lists no further back than it has been asked to, so that opening a recent
// thread costs the same in a store of any age.
type finder struct {
	mu     sync.Mutex // guards since
	since  string
	listed store.Fresh[*listing]
}

// reach notes that a date has been asked for, and returns the oldest that has.
func (f *finder) reach(since string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.since == "" || since < f.since {
		f.since = since
	}
	return f.since
}

func noProgress() {}

// files lists the rollouts from a date, written as its directory is, on.
func (s *codexStore) files(since string, progress func()) (*listing, error) {
	oldest := s.finder.reach(since)
	for {
		files, err := s.finder.listed.Get(func(*listing) (*listing, error) { return s.list(oldest, progress) })
		if err != nil || files.since <= since {
			return files, err
		}
		s.finder.listed.Expire()
	}
}

// filesWith returns a listing that holds a thread or rollout, if the store does.
func (s *codexStore) filesWith(id string, progress func()) (*listing, error) {
	if !isUUID(id) {
		return &listing{}, nil
	}
	if files, isFresh := s.finder.listed.Peek(); isFresh && files.since == everything {
		return files, nil
	}
	if since, isDated := earliestDate(id); isDated {
		files, err := s.files(since, progress)
		if err != nil {
			return nil, err
		}
		if _, found := files.rollout(id); found {
			return files, nil
		}
	}
	return s.files(everything, progress)
}

// earliestDate returns the first directory that a version 7 id, which starts with its
// time, can be in. Directories go by local time, hence the margin of a day.
func earliestDate(uuid string) (date string, isDated bool) {
	milliseconds, err := strconv.ParseInt(uuid[:8]+uuid[9:13], 16, 64)
	if err != nil || uuid[14] != '7' {
		return "", false
	}
	return time.UnixMilli(milliseconds).UTC().AddDate(0, 0, -1).Format("2006/01/02"), true
}

func (s *codexStore) list(since string, progress func()) (*listing, error) {
	w := walk{root: s.root, since: since, progress: progress}
	found, unread := store.ListEach([]folder{{path: liveDir}, {path: archiveDir}}, w.below)
	if unread != nil && len(found) == 0 {
		return nil, unread
	}
	files := &listing{
		since:    since,
		threads:  make([]threadKey, 0, len(found)),
		byThread: make(map[threadKey][]rollout, len(found)),
		reverts:  map[string]rollout{},
		unread:   unread,
	}
	for _, r := range found {
		files.add(r)
	}
	slices.SortFunc(files.threads, compareThreads) // ids sort by time, so they are nearly in order
	return files, nil
}

func compareThreads(a, b threadKey) int { return cmp.Or(strings.Compare(a.id, b.id), a.copy-b.copy) }

// compareRollouts orders those of one thread. The first has the thread's id; later ids sort by time.
func compareRollouts(a, b rollout) int {
	return strings.Compare(strings.TrimPrefix(a.id, a.thread), strings.TrimPrefix(b.id, b.thread))
}

// walk looks for the rollouts from a date on.
type walk struct {
	root     safeopen.Root
	since    string
	progress func()
}

// folder is a directory, and the date or start of one that it stands for.
type folder struct{ path, date string }

// below returns the rollouts in the folders below one, and then its own. Beside what could be
// read, it returns the errors of the rest, joined.
func (w walk) below(dir folder) ([]rollout, error) {
	entries, err := store.Optional(w.root.ReadDir(dir.path))
	w.progress()
	own := make([]rollout, 0, len(entries))
	var inner []folder
	for i, entry := range entries {
		if isLesserForm(w.root, dir.path, entries, i) {
			continue
		}
		r, isRollout := parseRolloutName(dir.path, entry.Name)
		if isRollout && (entry.Type.IsRegular() || w.root.HasFile(r.path)) {
			own = append(own, r)
			continue
		}
		mayBeDir := entry.Type&(fs.ModeDir|fs.ModeSymlink) != 0
		longerDate := path.Join(dir.date, entry.Name)
		if mayBeDir && w.covers(longerDate) {
			inner = append(inner, folder{dir.path + "/" + entry.Name, longerDate})
		}
	}
	if inner == nil {
		return own, err
	}
	deeper, errBelow := store.ListEach(inner, w.below)
	return append(deeper, own...), errors.Join(err, errBelow)
}

// isLesserForm picks between the plain and the compressed form of a rollout, which are
// neighbours in a listing.
func isLesserForm(root safeopen.Root, dir string, entries []safeopen.Entry, i int) bool {
	name := entries[i].Name
	switch {
	case i+1 < len(entries) && isCompressed(entries[i+1].Name, name):
		return store.IsSuperseded(root, dir+"/"+name, dir+"/"+name+".zst")
	case i > 0 && isCompressed(name, entries[i-1].Name):
		return !isLesserForm(root, dir, entries, i-1)
	}
	return false
}

func isCompressed(name, plain string) bool {
	stem, hasSuffix := strings.CutSuffix(name, ".zst")
	return hasSuffix && stem == plain
}

// covers reports whether a year, a year/month or a year/month/day reaches into the listing.
func (w walk) covers(date string) bool {
	if strings.Count(date, "/") > 2 {
		return false
	}
	return date >= w.since[:min(len(w.since), len(date))]
}

func (l *listing) add(r rollout) {
	key := threadKey{id: r.thread}
	hasSameID := func(other rollout) bool { return other.id == r.id }
	for slices.ContainsFunc(l.byThread[key], hasSameID) {
		key.copy++
	}
	others := l.byThread[key]
	if others == nil {
		l.threads = append(l.threads, key)
	}
	at, _ := slices.BinarySearchFunc(others, r, compareRollouts)
	l.byThread[key] = slices.Insert(others, at, r)
	if key.copy == 0 && r.id != r.thread {
		l.reverts[r.id] = r
	}
}
