package diskcache

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"
)

func TestWhatIsRemovedLeavesEveryFile(t *testing.T) {
	for name, remove := range map[string]func(c *Cache){
		"removed": func(c *Cache) { c.Remove(1) },
		"removed and added anew": func(c *Cache) {
			c.Remove(1)
			c.Add(changeOf(1, 0, contentsOf(1, 2)...))
		},
		"obsolete": func(c *Cache) { c.Sweep(time.Now(), func(s Suspect) bool { return s.Path == "/logs/1" }) },
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			fill(t, top)
			remove(open(t, top, ample))
			later := open(t, top, ample)
			sweep(later)
			mustNotHold(t, top, contentsOf(1, 1)...)
			mustHave(t, later, 2, contentsOf(2, 1)...)
		})
	}
}

func TestACompactionThatCannotCopyKeepsTheRest(t *testing.T) {
	top := t.TempDir()
	c := open(t, top, ample)
	for id := ID(1); id <= 5; id++ {
		add(t, c, id, 0, contentsOf(id, 1)...)
	}
	other := open(t, top, ample)
	mustHave(t, other, 5, contentsOf(5, 1)...)
	must(t, os.MkdirAll(c.journal.path(notesName+newSuffix+"/in the way"), 0o700))

	c.Sweep(time.Now(), func(s Suspect) bool { return s.ID == 2 })

	mustNotHold(t, top, contentsOf(2, 1)...)
	sweep(other)
	for _, process := range []*Cache{c, other, open(t, top, ample)} {
		for _, id := range []ID{1, 3, 4, 5} {
			mustHave(t, process, id, contentsOf(id, 1)...)
		}
	}
}

func TestASweepAsksOnlyAboutWhatWasNotJustUsed(t *testing.T) {
	top := t.TempDir()
	fill(t, top)
	c := open(t, top, ample)
	start := time.Now()
	c.Revision(1)
	add(t, c, 3, 0)
	c.Sweep(start, func(Suspect) bool { return true })
	if c.Revision(1) == 0 || c.Revision(2) != 0 || c.Revision(3) == 0 {
		t.Error("the wrong entries went")
	}
}

func TestASweepOfASoundCacheWritesNoIndex(t *testing.T) {
	top := t.TempDir()
	fill(t, top)
	c := open(t, top, ample)
	before := identityOfIndex(t, c)
	sweep(c)
	if identityOfIndex(t, c) != before {
		t.Error("it was rewritten")
	}
}

func TestAStrayTextIsFoundAfterSweepsThatFoundNone(t *testing.T) {
	top := t.TempDir()
	fill(t, top)
	c := open(t, top, ample)
	for range 2 {
		anHourAgo := time.Now().Add(-time.Hour)
		must(t, os.Chtimes(c.dir, anHourAgo, anHourAgo))
		sweep(c)
	}
	stray := contentsOf(3, 1)[1]
	must(t, stray.value().Texts.writeTo(c.dir, 3))
	sweep(c)
	mustNotHold(t, top, stray)
}

func TestAnEntryGoesAfterThirtyDaysWithNoUse(t *testing.T) {
	top := t.TempDir()
	writer := open(t, top, ample)
	for id, age := range map[ID]day{1: 30, 2: 31, 3: 31} {
		add(t, writer, id, 0, contentsOf(id, 1)...)
		h := writer.journal.entries[id].header
		writer.noteUse(h, h.usedOn-age)
	}
	open(t, top, ample).Revision(3)
	c := open(t, top, ample)
	sweep(c)
	mustHave(t, c, 1, contentsOf(1, 1)...)
	mustNotHold(t, top, contentsOf(2, 1)...)
	mustHave(t, c, 3, contentsOf(3, 1)...)
}

const (
	smallLimit = 512 << 10
	manyLogs   = 120
)

// unevenContents returns many small values with large keys, and texts of up to 20 KB.
func unevenContents(id ID) []content {
	random := rand.New(rand.NewPCG(uint64(id), 0))
	contents := []content{{Key: Key{1, 1}, note: noise(uint64(id), 900), texts: [][]byte{noise(uint64(id), 16+random.IntN(20_000))}}}
	for range random.IntN(40) {
		contents = append(contents, content{Key: Key{random.Uint64(), random.Uint64()}, note: noise(random.Uint64(), largestInline+1)})
	}
	return contents
}

// pass adds the entries that are missing, as a search does, and checks the limit after each.
func pass(t *testing.T, c *Cache, ids []ID) {
	t.Helper()
	for _, id := range ids {
		if c.Revision(id) == 0 {
			c.Add(changeOf(id, 0, unevenContents(id)...))
		}
		if size := Size(c.top); size > c.limit {
			t.Fatalf("it takes %d bytes after entry %d", size, id)
		}
	}
	sweep(c)
}

func TestAFullCacheKeepsTheNewestAndThenRests(t *testing.T) {
	var oldestFirst []ID
	for id := ID(1); id <= manyLogs; id++ {
		oldestFirst = append(oldestFirst, id)
	}
	newestFirst := slices.Clone(oldestFirst)
	slices.Reverse(newestFirst)
	for name, firstPasses := range map[string][]ID{
		"newest first": newestFirst,
		"oldest first": slices.Concat(oldestFirst, newestFirst),
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			pass(t, open(t, top, smallLimit), firstPasses)
			c := open(t, top, smallLimit)
			for _, id := range newestFirst[:8] {
				mustHave(t, c, id, unevenContents(id)...)
			}
			before := identityOfIndex(t, c)
			pass(t, c, newestFirst)
			if identityOfIndex(t, c) != before {
				t.Error("a second pass wrote to the index")
			}
		})
	}
}

func TestALowerLimitTakesEffectAtTheNextSweep(t *testing.T) {
	top := t.TempDir()
	writer := open(t, top, ample)
	for id := ID(1); id <= manyLogs; id++ {
		add(t, writer, id, 0, unevenContents(id)...)
	}
	c := open(t, top, smallLimit)
	sweep(c)
	if size := Size(top); size > smallLimit {
		t.Errorf("it takes %d bytes", size)
	}
	mustHave(t, c, manyLogs, unevenContents(manyLogs)...)
}

func TestReplacedValuesDoNotPileUp(t *testing.T) {
	top := t.TempDir()
	c := open(t, top, 64<<10)
	var revision Revision
	for version := range uint64(300) {
		revision = add(t, c, 1, revision, contentsOf(1, version)...)
		if size := Size(top); size > c.limit {
			t.Fatalf("it takes %d bytes at version %d", size, version)
		}
	}
	mustHave(t, c, 1, contentsOf(1, 299)...)
}
