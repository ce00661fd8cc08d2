package store

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/parallel"
	"acpfs/safeopen"
)

// lister finds the files that a kind's Logs match, once.
type lister struct {
	store *fileStore
	// wanted is "" for all, or else an id. The names that do not contain it are then passed over.
	wanted   string
	progress func()
	// listed spares a second read of a directory that two patterns pass through.
	listed cache.Registry[string, func() ([]safeopen.Entry, error)]
}

func (l *lister) entriesOf(dir *folder) ([]safeopen.Entry, error) {
	defer l.progress()
	return l.read(dir)
}

func (l *lister) read(dir *folder) ([]safeopen.Entry, error) {
	return l.listed.Get(dir.inStore, func() func() ([]safeopen.Entry, error) { return sync.OnceValues(dir.entries) })()
}

// list returns the logs of sessions in the order of their patterns' directories, and then of their paths.
func (l *lister) list() ([]File, error) {
	var files []File
	var failure error
	for _, patterns := range l.store.kind.Logs.byDir() {
		dirs, dirsErr := l.expand(patterns[0].dir)
		found, err := parallel.Gather(dirs, func(dir *folder) ([]File, error) { return l.filesIn(dir, patterns) })
		if files == nil {
			files = found // usually the only ones, and there may be many thousands
		} else {
			files = append(files, found...)
		}
		failure = errors.Join(failure, dirsErr, err)
	}
	files, err := l.withIDs(files)
	files = l.withoutAdopted(files)
	return choose(files, l.store.kind.Logs.Choose), errors.Join(failure, err)
}

// expand returns the directories that a pattern may match. It does not check that they are there.
func (l *lister) expand(pattern string) ([]*folder, error) {
	dirs := []*folder{l.store.top()}
	if pattern == "." {
		return dirs, nil
	}
	var failure error
	for step := range strings.SplitSeq(pattern, "/") {
		var inner []*folder
		for _, dir := range dirs {
			if !isWild(step) {
				inner = append(inner, dir.enter(step))
				continue
			}
			entries, err := l.entriesOf(dir)
			failure = errors.Join(failure, err)
			inner = append(inner, dir.enterMatches(step, entries)...)
		}
		dirs = inner
	}
	return dirs, failure
}

// match is a name in a directory that fits a pattern.
type match struct {
	id   string
	name string // below that directory
	// rank is the pattern's index.
	rank int
}

func (l *lister) filesIn(dir *folder, patterns []splitPattern) ([]File, error) {
	entries, readErr := l.entriesOf(dir)
	found, err := l.existing(dir, patterns, l.matchesIn(entries, patterns))
	bestRank := make(map[string]int, len(found))
	for _, m := range found {
		if rank, isKnown := bestRank[m.id]; !isKnown || m.rank < rank {
			bestRank[m.id] = m.rank
		}
	}
	files := make([]File, 0, len(found))
	for _, m := range found {
		if pattern := patterns[m.rank].Pattern; !pattern.IsOlder || bestRank[m.id] == m.rank {
			files = append(files, l.store.sessionFile(dir, m.name, m.id, pattern))
		}
	}
	failure := errors.Join(readErr, err)
	if !l.store.kind.Logs.KeepsOrphans {
		return files, failure
	}
	for _, entry := range entries {
		if _, hasLog := bestRank[entry.Name]; entry.Type.IsDir() && !hasLog {
			orphans, err := l.store.agentFiles(dir, entry.Name, asOrphans)
			files = append(files, orphans...)
			failure = errors.Join(failure, err)
		}
	}
	return files, failure
}

func (l *lister) matchesIn(entries []safeopen.Entry, patterns []splitPattern) []match {
	found := make([]match, 0, len(entries))
	for _, entry := range entries {
		if !strings.Contains(entry.Name, l.wanted) {
			continue
		}
		for rank, pattern := range patterns {
			id, isMatch := IDIn(pattern.entry, entry.Name)
			if !isMatch || !pattern.takes(entry) {
				continue
			}
			if pattern.inside == "" {
				found = append(found, match{id, entry.Name, rank})
				break
			}
			found = append(found, match{id, entry.Name + "/" + withID(pattern.inside, id), rank})
		}
	}
	return found
}

// takes reports whether an entry is of the right type. A link in place of a log is listed, so that
// reading it says why it is refused. But it has no id unless its name gives one.
func (p splitPattern) takes(entry safeopen.Entry) bool {
	switch {
	case p.inside != "":
		return !entry.Type.IsRegular()
	case p.hasID():
		return !entry.Type.IsDir()
	}
	return entry.Type.IsRegular()
}

// existing drops the matches such as ID/events.jsonl where only ID is there. It does not look for an
// older form once it has found a newer.
func (l *lister) existing(dir *folder, patterns []splitPattern, found []match) ([]match, error) {
	isInside := func(m match) bool { return patterns[m.rank].inside != "" }
	if !slices.ContainsFunc(found, isInside) {
		return found, nil
	}
	return parallel.Gather(runsOfOneID(found), func(rivals []match) (there []match, _ error) {
		defer l.progress()
		for _, m := range rivals {
			isOutranked := patterns[m.rank].IsOlder && there != nil && there[0].rank < m.rank
			if !isOutranked && (!isInside(m) || dir.mayHave(m.name)) {
				there = append(there, m)
			}
		}
		return there, nil
	})
}

func runsOfOneID(found []match) (runs [][]match) {
	start := 0
	for i, m := range found {
		if next := i + 1; next == len(found) || found[next].id != m.id {
			runs = append(runs, found[start:next])
			start = next
		}
	}
	return runs
}

// withIDs reads the ids that are not in paths. A log whose start is damaged is named after its file.
func (l *lister) withIDs(files []File) ([]File, error) {
	if l.store.hasIDsInPaths() {
		return files, nil
	}
	return parallel.Map(files, func(file File) (File, error) {
		defer l.progress()
		if file.ID == "" {
			file.ID = file.Header().ID
		}
		if !IsListable(file.ID) {
			file.ID = stem(file.Name)
		}
		return file, nil
	})
}

// withoutAdopted drops the agents that only looked like orphans, as their session's id is not in its log's name.
func (l *lister) withoutAdopted(files []File) []File {
	if !l.store.kind.Logs.KeepsOrphans || l.store.hasIDsInPaths() {
		return files
	}
	agentDirs := map[string]bool{}
	dirPattern := path.Dir(l.store.kind.Logs.Agents)
	for _, file := range files {
		if !file.IsAgent {
			agentDirs[path.Join(file.home.name, withID(dirPattern, file.ID))] = true
		}
	}
	return slices.DeleteFunc(files, func(file File) bool { return file.IsAgent && agentDirs[path.Dir(file.Name)] })
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// choose puts the files of one id together, and lets pick thin them out.
func choose(files []File, pick func([]File) []File) []File {
	if pick == nil {
		return files
	}
	counts := make(map[string]int, len(files))
	for _, file := range files {
		counts[file.ID]++
	}
	if len(counts) == len(files) {
		return files
	}
	chosen := make([]File, 0, len(counts))
	rivals := map[string][]File{}
	for _, file := range files {
		if counts[file.ID] == 1 {
			chosen = append(chosen, file)
			continue
		}
		rivals[file.ID] = append(rivals[file.ID], file)
		if hasAll := len(rivals[file.ID]) == counts[file.ID]; hasAll {
			chosen = append(chosen, pick(rivals[file.ID])...)
		}
	}
	return chosen
}

// mayHold reports whether a directory may have an entry, as far as this lister has seen.
func (l *lister) mayHold(dir *folder, name string) bool {
	entries, err := l.read(dir)
	_, isThere := slices.BinarySearchFunc(entries, name, func(entry safeopen.Entry, name string) int {
		return strings.Compare(entry.Name, name)
	})
	return isThere || err != nil
}
