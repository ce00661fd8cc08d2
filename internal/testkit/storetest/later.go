package storetest

import (
	"path"
	"slices"
	"testing"
	"time"

	"acpfs/fs"
	"acpfs/internal/base/diskcache"
	"acpfs/internal/catalog"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// checkLaterWalk checks that once one process has done what `du` and `rg` ask of a mount, the next reads no log for it.
func checkLaterWalk(t *testing.T, kind store.Kind, dir string) {
	const untilSettled = 2100 * time.Millisecond
	dir = isolate(t, dir)
	time.Sleep(untilSettled)
	var logs []string
	eachFile(t, dir, func(name string) error {
		if slices.Contains([]string{".jsonl", ".ndjson", ".zst"}, path.Ext(name)) {
			logs = append(logs, name)
		}
		return nil
	})
	cacheDir := t.TempDir()
	logsReadByWalk := func() []string {
		const build = 1
		readLogs := watchReads(t, logs)
		engine := newEngine()
		engine.UseCache(diskcache.New(cacheDir, ampleCache, build), transcript.EveryStore)
		defer engine.Close()
		sessions := catalog.New([]*catalog.Source{catalog.NewSource(engine, kind, safeopen.Root(dir))})
		tree := &Tree{t: t, root: fs.New(sessions, fs.Options{PageBytes: smallCap})}
		tree.measureAndSearch("sessions")
		tree.measureAndSearch(".")
		return readLogs()
	}
	if logsReadByWalk() == nil && logs != nil {
		t.Fatal("the watch misses the reads, and so proves nothing")
	}
	for _, log := range logsReadByWalk() {
		t.Errorf("a later walk reads %s", log)
	}
}

// measureAndSearch takes the size of all that is at or below a path, and reads what is not hidden from search tools.
func (tree *Tree) measureAndSearch(name string) {
	node := tree.walk(name, false)
	_, err := node.Stat()
	tree.must(name, err)
	switch node.(type) {
	case fs.Dir:
		for _, child := range tree.List(name) {
			tree.measureAndSearch(path.Join(name, child))
		}
	case fs.File:
		if parent := path.Base(path.Dir(name)); parent == "pages" || parent == "records" {
			tree.Read(name)
		}
	}
}
