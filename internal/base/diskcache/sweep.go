package diskcache

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"time"

	"acpfs/internal/base/parallel"
)

// unusedDays is how long an entry stays with no use.
const unusedDays = 30

// Suspect is an entry that this process has not just used, so that its file may have gone unnoticed.
type Suspect struct {
	ID       ID
	Revision Revision
	Path     string
}

// Sweep deletes what should not stay: the entries that isObsolete tells, those that have long been
// unused, the oldest if the cache is over its limit, and what other builds have left. isObsolete is
// asked, on all cores, about the entries that this process has not used since a time.
func (c *Cache) Sweep(since time.Time, isObsolete func(Suspect) bool) {
	// Only once, or a mount of an old build would keep deleting what a new one writes.
	c.removingOtherBuilds.Do(func() {
		if checkOwner(c.top) == nil {
			logFailure(removeOtherBuilds(c.top, c.dir))
		}
	})
	c.Load()
	obsolete, _ := parallel.Gather(slices.Collect(slices.Chunk(c.suspects(since), 32)), func(some []Suspect) ([]Suspect, error) {
		return slices.DeleteFunc(some, func(s Suspect) bool { return !isObsolete(s) }), nil
	})

	c.mu.Lock()
	defer c.mu.Unlock()
	j := &c.journal
	j.catchUp()
	doomed := map[ID]Revision{}
	for _, s := range obsolete {
		doomed[s.ID] = s.Revision
	}
	today := dayOf(time.Now())
	for id, e := range j.entries {
		if e.usedOn+unusedDays < today {
			doomed[id] = e.revision
		}
	}
	isOverLimit := j.records > 0 && j.bytesInUse() > c.limit
	if isOverLimit {
		oldest, _ := j.oldestBeyond(c.roomyLimit(), func(*entry) bool { return true })
		maps.Copy(doomed, oldest)
	}
	if len(doomed) > 0 || isOverLimit || j.hasRemnants || j.hasStrayBytes() || j.isWasteful() {
		logFailure(j.compact(doomed))
	}
	j.removeStrayTexts()
}

const sweptName = "swept"

// removeStrayTexts deletes the texts whose records were lost, to damage or to another process's compaction.
// A listing of thousands of files takes as long as a search, so there is none until the directory has changed.
func (j *journal) removeStrayTexts() {
	dir, err := os.Stat(j.dir)
	if err != nil || checkOwner(j.dir) != nil {
		return
	}
	swept, err := os.Stat(j.path(sweptName))
	if err == nil && swept.ModTime().Equal(dir.ModTime()) {
		return
	}
	// An mtime moves only every few milliseconds, so one that is newer than this may hide a change.
	const clockTick = 20 * time.Millisecond
	isSettled := time.Since(dir.ModTime()) > clockTick
	names, _ := os.ReadDir(j.dir)
	j.catchUp() // after the listing, since a record is written before its texts
	j.removeTexts(names, slices.Collect(maps.Values(j.entries)))
	if isSettled && os.WriteFile(j.path(sweptName), nil, fileMode) == nil {
		_ = os.Chtimes(j.path(sweptName), time.Time{}, dir.ModTime())
	}
}

func (c *Cache) suspects(since time.Time) []Suspect {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var suspects []Suspect
	for id, e := range c.journal.entries {
		if e.askedAt.Load() < since.UnixNano() {
			suspects = append(suspects, Suspect{ID: id, Revision: e.revision, Path: e.path})
		}
	}
	return suspects
}

// isWasteful reports whether a compaction would make the files much smaller, or quicker to read.
func (j *journal) isWasteful() bool {
	const spareBytes, spareRecords = 256 << 10, 128
	hasGarbage := j.indexSize+j.notesSize > j.live.shared*3/2+spareBytes
	return hasGarbage || j.records > len(j.entries)*3/2+spareRecords
}

// roomyLimit is what a full cache is cut down to, so that the next few changes fit.
func (c *Cache) roomyLimit() int64 { return c.limit - c.limit/8 }

// makeRoom drops entries for a change, but only those of older files. A search goes from the newest
// log to the oldest, so in a history that does not fit it would otherwise drop all that the next one needs.
func (c *Cache) makeRoom(change Change) error {
	j := &c.journal
	needed := weight{shared: headerBytes + int64(len(change.Path))}
	for _, value := range change.Values {
		v := ref{inline: value.Note, texts: value.Texts.ref()}
		needed.add(v.weight())
	}
	if j.bytesInUse()+needed.total() <= c.limit {
		return nil
	}
	isOlder := func(e *entry) bool { return e.modified < change.Modified && e.id != change.ID }
	doomed, freed := j.oldestBeyond(c.roomyLimit()-needed.total(), isOlder)
	if j.bytesWhenCompact()-freed+needed.total() > c.limit {
		return errFull
	}
	if err := j.compact(doomed); err != nil {
		return err
	}
	if j.bytesInUse()+needed.total() > c.limit {
		return errFull
	}
	return nil
}

func (j *journal) bytesWhenCompact() int64 {
	return j.bytesInUse() - j.indexSize - j.notesSize + j.live.shared
}

// oldestBeyond returns the oldest entries that may go, until the others take no more than so many bytes.
func (j *journal) oldestBeyond(bytes int64, mayGo func(*entry) bool) (doomed map[ID]Revision, freed int64) {
	var candidates []*entry
	for _, e := range j.entries {
		if mayGo(e) {
			candidates = append(candidates, e)
		}
	}
	slices.SortFunc(candidates, func(a, b *entry) int { return cmp.Compare(a.modified, b.modified) })
	doomed = map[ID]Revision{}
	for _, e := range candidates {
		if j.bytesWhenCompact()-freed <= bytes {
			break
		}
		doomed[e.id] = e.revision
		freed += e.weight().total()
	}
	return doomed, freed
}
