package diskcache

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const sampleEntries = 2

// fill returns the files of a small cache.
func fill(t testing.TB, top string) map[string][]byte {
	c := open(t, top, ample)
	for id := ID(1); id <= sampleEntries; id++ {
		contents := contentsOf(id, 1)
		add(t, c, id, add(t, c, id, 0, contents[0]), contents[1])
	}
	c.Close()
	files := filesIn(t, top)
	delete(files, filepath.Join(top, tagName))
	return files
}

func countSound(t testing.TB, top string) (sound int) {
	c := New(top, ample, testBuild)
	defer c.Close()
	for id := ID(1); id <= sampleEntries; id++ {
		if has(t, c, id, contentsOf(id, 1)...) {
			sound++
		}
	}
	return sound
}

func TestAFlippedByteAnywhereCostsOneEntry(t *testing.T) {
	top := t.TempDir()
	for path, data := range fill(t, top) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		for at, b := range data {
			_, err := file.WriteAt([]byte{b ^ 1<<(at%8)}, int64(at))
			must(t, err)
			if sound := countSound(t, top); sound != sampleEntries-1 {
				t.Fatalf("byte %d of %s: %d entries are sound", at, filepath.Base(path), sound)
			}
			_, err = file.WriteAt([]byte{b}, int64(at))
			must(t, err)
		}
		must(t, file.Close())
	}
}

func TestAFileCutAnywhereIsAMissAndCanBeFilledAgain(t *testing.T) {
	top := t.TempDir()
	files := fill(t, top)
	for cut, whole := range files {
		for size := 0; size < len(whole); size += 1 + len(whole)/40 {
			for path, data := range files {
				must(t, os.WriteFile(path, data, fileMode))
			}
			must(t, os.Truncate(cut, int64(size)))
			if countSound(t, top) == sampleEntries {
				t.Fatalf("%s at %d bytes: nothing is missing", filepath.Base(cut), size)
			}
			fill(t, top)
			if countSound(t, top) != sampleEntries {
				t.Fatalf("%s at %d bytes: it was not filled again", filepath.Base(cut), size)
			}
		}
	}
}

func TestWhatDamageCutsOffFromItsEntryIsSwept(t *testing.T) {
	for name, damage := range map[string]func(index string) error{
		"deleted":     os.Remove,
		"emptied":     func(index string) error { return os.Truncate(index, 0) },
		"half a note": func(index string) error { return os.Truncate(index, 85) },
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			fill(t, top)
			c := open(t, top, ample)
			must(t, damage(c.journal.path(indexName)))
			add(t, c, 9, 0, contentsOf(9, 1)...)
			sweep(c)
			mustNotHold(t, top, slices.Concat(contentsOf(1, 1), contentsOf(2, 1))...)
			mustHave(t, c, 9, contentsOf(9, 1)...)
		})
	}
}

// FuzzReader gives the cache any index, notes and texts. A fuzzer never finds a checksum, so one
// more record is given as a payload, and framed here.
func FuzzReader(f *testing.F) {
	top := f.TempDir()
	files := fill(f, top)
	j := &open(f, top, ample).journal
	textsName := contentsOf(1, 1)[1].value().Texts.ref().fileName(1)
	index := files[j.path(indexName)]
	for _, frame := range bytes.Split(index, []byte(frameMark))[1:] {
		f.Add(index, files[j.path(notesName)], files[j.path(textsName)], frame[frameStart-len(frameMark):])
	}
	f.Fuzz(func(t *testing.T, index, notes, texts, payload []byte) {
		top := t.TempDir()
		c := open(t, top, 1<<20)
		must(t, makeDirectories(top, c.dir))
		for name, data := range map[string][]byte{indexName: index, notesName: notes, textsName: texts} {
			must(t, os.WriteFile(c.journal.path(name), data, fileMode))
		}
		countSound(t, top)

		frame := binary.LittleEndian.AppendUint32([]byte(frameMark), uint32(len(payload)))
		frame = binary.LittleEndian.AppendUint64(frame, checksum(testBuild, payload))
		must(t, os.WriteFile(c.journal.path(indexName), slices.Concat(index, frame, payload), fileMode))
		readEverything(t, c)
		sweep(c)
		add(t, c, 1, 0, contentsOf(1, 1)...)
		mustHave(t, c, 1, contentsOf(1, 1)...)
	})
}

// readEverything also checks that the journal's running weight is that of its entries.
func readEverything(t *testing.T, c *Cache) {
	c.Load()
	var sum weight
	var buffer []byte
	for id, e := range c.journal.entries {
		sum.add(e.weight())
		values, _ := c.FindBelow(id, e.revision, 1<<64-1)
		for _, found := range values {
			found.Note(&buffer)
			texts := found.Texts()
			for i := range 3 {
				texts.Read(i, &buffer)
			}
			texts.Close()
		}
	}
	if sum != c.journal.live {
		t.Errorf("the entries weigh %v, and the journal says %v", sum, c.journal.live)
	}
}
