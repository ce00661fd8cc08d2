package diskcache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestValuesComeBackInALaterProcess(t *testing.T) {
	top := t.TempDir()
	contents := []content{
		{Key: Key{9, 1}, note: noise(1, largestInline)},
		{Key: Key{0, 0}},
		{Key: Key{1 << 63, 1<<64 - 1}, note: noise(2, 1<<20)},
		{Key: Key{3, 1}, texts: [][]byte{nil, bytes.Repeat([]byte("again "), 1<<16), noise(3, 1)}},
	}
	writer := open(t, top, ample)
	revision := add(t, writer, 1, 0, contents[:2]...)
	revision = add(t, writer, 1, revision, contents[2:]...)
	for _, c := range []*Cache{writer, open(t, top, ample)} {
		mustHave(t, c, 1, contents...)
		below, _ := c.FindBelow(1, revision, 9)
		if len(below) != 2 || below[0].Slot != 0 || below[1].Slot != 3 {
			t.Errorf("below slot 9 are %v", below)
		}
		if _, exists := c.Find(1, revision, Key{9, 2}); exists {
			t.Error("another version was found")
		}
		if _, exists := c.Find(1, revision+2, Key{9, 1}); exists {
			t.Error("another revision was found")
		}
	}
}

func TestReadingMakesNoFile(t *testing.T) {
	top := filepath.Join(t.TempDir(), "acpfs")
	c := open(t, top, ample)
	c.Remove(1)
	sweep(c)
	if _, err := os.Stat(top); c.Revision(1) != 0 || err == nil {
		t.Error("an empty cache has an entry or a directory")
	}
}

func TestAValueReplacesOnlyTheOneInItsSlot(t *testing.T) {
	top := t.TempDir()
	c := open(t, top, ample)
	first := contentsOf(1, 1)[1]
	twin := first // its texts have the same file
	twin.Slot = 2
	second := contentsOf(1, 2)[1]
	add(t, c, 1, add(t, c, 1, 0, first, twin), second)
	if has(t, c, 1, first) {
		t.Error("the replaced value is still found")
	}
	mustHave(t, c, 1, twin, second)
}

func TestANoteThatIsTooLargeWritesNothing(t *testing.T) {
	top := t.TempDir()
	contents := append(contentsOf(1, 1), content{Key: Key{2, 1}, note: make([]byte, largestValue+1)})
	if open(t, top, ample).Add(changeOf(1, 0, contents...)) != 0 || Size(top) != 0 {
		t.Error("it was kept")
	}
}

func TestOfTwoChangesToOneRevisionTheFirstWins(t *testing.T) {
	top := t.TempDir()
	winner, loser := open(t, top, ample), open(t, top, ample)
	add(t, winner, 1, 0, contentsOf(1, 1)...)
	base := loser.Revision(1)
	add(t, winner, 1, base, contentsOf(1, 2)...)
	if loser.Add(changeOf(1, base, contentsOf(1, 3)...)) != 0 {
		t.Error("a change to an old revision was taken")
	}
	mustHave(t, loser, 1, contentsOf(1, 2)...)
	mustNotHold(t, top, contentsOf(1, 3)...)
}

func TestRacingWritersAgreeOnWhoWon(t *testing.T) {
	top := t.TempDir()
	caches := []*Cache{open(t, top, ample), open(t, top, ample), open(t, top, ample)}
	base := add(t, caches[0], 1, 0)
	for round := range uint64(200) {
		revisions := make([]Revision, len(caches))
		var racers sync.WaitGroup
		for i, c := range caches {
			racers.Go(func() { revisions[i] = c.Add(changeOf(1, base, contentsOf(1, 3*round+uint64(i))...)) })
		}
		racers.Wait()
		base = slices.Max(revisions)
		winner := slices.Index(revisions, base)
		if slices.Sort(revisions); revisions[1] != 0 || base == 0 {
			t.Fatalf("round %d gave the revisions %v", round, revisions)
		}
		mustHave(t, caches[winner], 1, contentsOf(1, 3*round+uint64(winner))...)
	}
}

func TestCompactionsBesideAWriterLoseOnlyTime(t *testing.T) {
	const entries = 300
	top := t.TempDir()
	writer, compactor := open(t, top, ample), open(t, top, ample)
	add(t, writer, 1, 0, contentsOf(1, 1)...)
	var isDone atomic.Bool
	var compacting sync.WaitGroup
	compacting.Go(func() {
		for !isDone.Load() {
			compactor.Add(changeOf(entries+1, 0))
			compactor.Remove(entries + 1)
			sweep(compactor)
		}
	})
	for id := ID(2); id <= entries; id++ {
		writer.Add(changeOf(id, 0, contentsOf(id, 1)...))
		has(t, writer, id/2, contentsOf(id/2, 1)...)
	}
	isDone.Store(true)
	compacting.Wait()

	later := open(t, top, ample)
	sweep(later)
	mustHave(t, later, 1, contentsOf(1, 1)...)
	var lost []content
	for id := ID(2); id <= entries; id++ {
		if later.Revision(id) == 0 {
			lost = append(lost, contentsOf(id, 1)...)
		}
		has(t, later, id, contentsOf(id, 1)...)
	}
	mustNotHold(t, top, lost...)
}
