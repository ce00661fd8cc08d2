package diskcache

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

const (
	testBuild = 7
	ample     = 1 << 30
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open stands for one process.
func open(t testing.TB, top string, limit int64) *Cache {
	c := New(top, limit, testBuild)
	t.Cleanup(c.Close)
	return c
}

// noise does not compress, so it can be looked for in the files.
func noise(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, uint64(size)))
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

// content is what a test puts in a value.
type content struct {
	Key
	note  []byte
	texts [][]byte
}

func (c content) value() Value {
	v := Value{Key: c.Key, Note: c.note, Texts: new(TextWriter)}
	for _, text := range c.texts {
		v.Texts.Add(text)
	}
	return v
}

// contentsOf returns a value whose note lies in the index, and one with a note of its own and two texts.
func contentsOf(id ID, version uint64) []content {
	seed := uint64(id)<<20 + version<<4
	return []content{
		{Key: Key{0, version}, note: noise(seed, 40)},
		{Key: Key{1, version}, note: noise(seed+1, largestInline+1), texts: [][]byte{noise(seed+2, 60), noise(seed+3, 70)}},
	}
}

// changeOf returns a change to an entry that is the newer the higher its id is.
func changeOf(id ID, base Revision, contents ...content) Change {
	change := Change{ID: id, Base: base, Path: fmt.Sprint("/logs/", id), Modified: int64(id)}
	for _, c := range contents {
		change.Values = append(change.Values, c.value())
	}
	return change
}

func add(t testing.TB, c *Cache, id ID, base Revision, contents ...content) Revision {
	t.Helper()
	revision := c.Add(changeOf(id, base, contents...))
	if revision == 0 {
		t.Fatalf("entry %d was refused", id)
	}
	return revision
}

// has reports whether all of some values can be read. Any may be missing, but wrong bytes fail the test.
func has(t testing.TB, c *Cache, id ID, contents ...content) bool {
	t.Helper()
	hasAll := true
	compare := func(got []byte, isSound bool, want []byte) {
		if isSound && !bytes.Equal(got, want) {
			t.Errorf("entry %d gave %.20x for %.20x", id, got, want)
		}
		hasAll = hasAll && isSound
	}
	revision := c.Revision(id)
	for _, want := range contents {
		found, exists := c.Find(id, revision, want.Key)
		if !exists {
			hasAll = false
			continue
		}
		var buffer []byte
		note, isSound := found.Note(&buffer)
		compare(note, isSound, want.note)
		texts := found.Texts()
		for i, wantText := range want.texts {
			text, isSound := texts.Read(i, &buffer)
			compare(text, isSound, wantText)
		}
		texts.Close()
	}
	return hasAll
}

func mustHave(t testing.TB, c *Cache, id ID, contents ...content) {
	t.Helper()
	if !has(t, c, id, contents...) {
		t.Fatalf("entry %d is missing", id)
	}
}

// sweep finds no entry obsolete.
func sweep(c *Cache) { c.Sweep(time.Now(), func(Suspect) bool { return false }) }

// filesIn returns the bytes of every file below a directory, by its path.
func filesIn(t testing.TB, top string) map[string][]byte {
	files := map[string][]byte{}
	must(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(path)
		}
		return err
	}))
	return files
}

// mustNotHold fails if the start of a note or a text is in any file.
func mustNotHold(t testing.TB, top string, contents ...content) {
	t.Helper()
	for path, data := range filesIn(t, top) {
		for _, c := range contents {
			for _, piece := range append([][]byte{c.note}, c.texts...) {
				if bytes.Contains(data, piece[:16]) {
					t.Errorf("%s still holds a part of value %v", filepath.Base(path), c.Key)
				}
			}
		}
	}
}

// identityOfIndex changes with each write to the index, and with each compaction.
func identityOfIndex(t testing.TB, c *Cache) string {
	info, err := os.Stat(c.journal.path(indexName))
	must(t, err)
	return fmt.Sprint(info.Size(), info.ModTime(), info.Sys().(*syscall.Stat_t).Ino)
}
