package storetest

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	acpfs "acpfs/fs"
	"acpfs/internal/base/diskcache"
	"acpfs/internal/catalog"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/testkit/searchtest"
	"acpfs/safeopen"
)

const (
	ampleCache = 1 << 30
	// tinyCache has room for a few texts.
	tinyCache = 64 << 10
)

// checkCaches checks that the state of the cache changes no byte. A file whose ctime is old is trusted by its
// stat, and a newer one only by its checksums, so it takes a store as it lies and also a new copy of it.
func checkCaches(t *testing.T, kind store.Kind, dir string) {
	t.Run("cache of old files", func(t *testing.T) {
		t.Parallel()
		dir, err := filepath.Abs(dir)
		must(t, err)
		c := newCacheCheck(t, kind, dir)
		c.compare("empty", ampleCache)
		c.compareAndWriteNothing("full")

		c.damage(func(data []byte) []byte { return flipSome(c.random, data) })
		c.compare("corrupt", ampleCache)
		c.damage(func(data []byte) []byte { return data[:c.random.IntN(len(data)+1)] })
		c.compare("cut short", ampleCache)
		c.compareUntilMended()

		must(t, diskcache.Clear(c.cacheDir))
		c.compare("out of space", tinyCache)
		c.takeAwayWritePermission()
		c.compare("read-only", ampleCache)
	})
	t.Run("later walk", func(t *testing.T) {
		t.Parallel()
		checkLaterWalk(t, kind, dir)
	})
	t.Run("cache of new files", func(t *testing.T) {
		t.Parallel()
		c := newCacheCheck(t, kind, isolate(t, dir))
		for _, state := range []string{"empty", "full"} {
			eachFile(t, c.storeDir, func(name string) error { return os.Chtimes(name, fileTime, fileTime) })
			c.compare(state, ampleCache)
		}
	})
}

// cacheCheck is a store, what it shows with the cache off, and a cache.
type cacheCheck struct {
	t                  *testing.T
	kind               store.Kind
	storeDir, cacheDir string
	random             *rand.Rand
	want               map[string]string
}

func newCacheCheck(t *testing.T, kind store.Kind, dir string) *cacheCheck {
	c := &cacheCheck{t: t, kind: kind, storeDir: dir, cacheDir: t.TempDir(), random: rand.New(rand.NewPCG(1, 2))}
	c.want = c.readAll(newEngine())
	return c
}

// compare stands for one process, which reads everything through a cache with a limit.
func (c *cacheCheck) compare(state string, limit int64) {
	c.t.Helper()
	const build = 1
	engine := newEngine()
	engine.UseCache(diskcache.New(c.cacheDir, limit, build), transcript.EveryStore)
	got := c.readAll(engine)
	engine.Close()
	for _, name := range slices.Sorted(maps.Keys(c.want)) {
		if got[name] != c.want[name] {
			c.t.Fatalf("with a cache that is %s, %s differs at %s", state, name, firstDifference(got[name], c.want[name]))
		}
	}
	if len(got) != len(c.want) {
		c.t.Fatalf("with a cache that is %s there are %d files, not %d", state, len(got), len(c.want))
	}
	if size := diskcache.Size(c.cacheDir); size == 0 || size > limit {
		c.t.Fatalf("a cache that was %s takes %d bytes", state, size)
	}
}

// compareAndWriteNothing shows that the cache is used: whatever had to be worked out again would be added to it.
func (c *cacheCheck) compareAndWriteNothing(state string) {
	c.t.Helper()
	if grown := c.compareAndListGrown(state); grown != nil {
		c.t.Errorf("in a cache that is %s, these grew: %s", state, grown)
	}
}

// compareUntilMended allows a few processes for it. Each mends only what it reads, and one may answer
// from memory what the next takes from a damaged file.
func (c *cacheCheck) compareUntilMended() {
	c.t.Helper()
	for range 3 {
		if c.compareAndListGrown("being mended") == nil {
			return
		}
	}
	c.compareAndWriteNothing("mended")
}

func (c *cacheCheck) compareAndListGrown(state string) (grown []string) {
	c.t.Helper()
	before := c.cacheFiles()
	c.compare(state, ampleCache)
	for name, data := range c.cacheFiles() {
		if len(data) > len(before[name]) {
			grown = append(grown, filepath.Base(name))
		}
	}
	return grown
}

// readAll returns the hits of some searches, and every file and link of the tree.
func (c *cacheCheck) readAll(engine *transcript.Engine) map[string]string {
	sessions := catalog.New([]*catalog.Source{catalog.NewSource(engine, c.kind, safeopen.Root(c.storeDir))})
	root := acpfs.New(sessions, acpfs.Options{PageBytes: smallCap})
	tree := &Tree{t: c.t, kind: c.kind, dir: c.storeDir, pageBytes: smallCap, root: root}
	all := map[string]string{}
	chatPages := smallPages.ForChat()
	for _, query := range []searchtest.Query{{Text: "the"}, {Text: "ERROR|cart", IgnoreCase: true}, {Text: "[0-9]:[0-9]"}} {
		all[fmt.Sprint("grep ", query)] = printed(searchFor(c.t, query, sessions.Exactly(sessions.List()), smallPages))
		all[fmt.Sprint("grep --chat ", query)] = printed(searchFor(c.t, query, sessions.Exactly(sessions.List()), chatPages))
	}
	for _, name := range tree.files(".") {
		if all[name] = tree.target(name); all[name] == "" {
			all[name] = tree.Read(name)
		}
	}
	return all
}

func printed(hits []searchtest.Hit) string {
	var text strings.Builder
	for _, hit := range hits {
		fmt.Fprintf(&text, "%s:%d:%s\n", hit.Path, hit.Number, hit.Line)
	}
	return text.String()
}

func (c *cacheCheck) cacheFiles() map[string][]byte {
	files := map[string][]byte{}
	eachFile(c.t, c.cacheDir, func(name string) (err error) {
		files[name], err = os.ReadFile(name)
		return err
	})
	return files
}

// damage spoils the index, the notes and about half of the other files.
func (c *cacheCheck) damage(spoil func([]byte) []byte) {
	eachFile(c.t, c.cacheDir, func(name string) error {
		data, err := os.ReadFile(name)
		if err != nil || strings.HasPrefix(filepath.Base(name), "text-") && c.random.IntN(2) == 0 {
			return err
		}
		return os.WriteFile(name, spoil(data), 0o600)
	})
}

func flipSome(random *rand.Rand, data []byte) []byte {
	const meanGap = 4 << 10
	for at := random.IntN(min(len(data), meanGap) + 1); at < len(data); at += 1 + random.IntN(2*meanGap) {
		data[at] ^= 1 << random.IntN(8)
	}
	return data
}

// takeAwayWritePermission does not stop root, for whom package integration has a read-only mount.
func (c *cacheCheck) takeAwayWritePermission() {
	eachFile(c.t, c.cacheDir, func(name string) error {
		dir := filepath.Dir(name)
		c.t.Cleanup(func() { _ = os.Chmod(dir, 0o700) })
		must(c.t, os.Chmod(dir, 0o500))
		return os.Chmod(name, 0o400)
	})
}

func eachFile(t *testing.T, dir string, visit func(name string) error) {
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return visit(name)
	}))
}
