package ndjson

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/safeopen"
)

var comparedLog = bytes.Repeat([]byte(`{"text":"0123456789abcdefghij"}`+"\n"), 40_000)

// viewOfFile writes a log with an mtime.
func viewOfFile(t *testing.T, log []byte, modified time.Time) *View {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "log")
	if err := os.WriteFile(path, log, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, modified, modified); err != nil {
		t.Fatal(err)
	}
	return NewView([]Source{{Storage: File{Root: safeopen.Root(dir), Name: "log"}}}, new(Spools))
}

func relationOf(t *testing.T, ours, theirs *View) Relation {
	t.Helper()
	relation, err := ours.Compare(theirs, cache.NewBudget(1<<20).For(nil))
	if err != nil {
		t.Fatal(err)
	}
	return relation
}

func TestALogIsACopyOfOneThatItStarts(t *testing.T) {
	now := time.Now()
	whole := viewOfFile(t, comparedLog, now)
	half := viewOfFile(t, comparedLog[:len(comparedLog)/2], now)
	for name, test := range map[string]struct {
		ours, theirs *View
		want         Relation
	}{
		"the same bytes": {whole, viewOfFile(t, comparedLog, now.Add(time.Hour)), Same},
		"its start":      {half, whole, Shorter},
		"with more":      {whole, half, Longer},
		"nothing yet":    {viewOfFile(t, nil, now), whole, Shorter},
	} {
		if got := relationOf(t, test.ours, test.theirs); got != test.want {
			t.Errorf("%s: got relation %d, want %d", name, got, test.want)
		}
	}
}

func TestAnEditOfOneByteMakesLogsDifferWhateverTheirMtimes(t *testing.T) {
	now := time.Now()
	others := map[string]*View{
		"one of its size and mtime": viewOfFile(t, comparedLog, now),
		"an older one":              viewOfFile(t, comparedLog, now.Add(-time.Hour)),
		"a longer one":              viewOfFile(t, bytes.Repeat(comparedLog, 2), now),
	}
	offsets := []int{0, len(comparedLog) - 2}
	for edge := 4 << 10; edge < len(comparedLog); edge *= 2 { // where a read may end
		offsets = append(offsets, edge-1, edge)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		offsets = append(offsets, random.IntN(len(comparedLog)-1))
	}
	for _, offset := range offsets {
		log := bytes.Clone(comparedLog)
		log[offset] = 'X'
		edited := viewOfFile(t, log, now)
		for name, other := range others {
			if relationOf(t, edited, other) != Different || relationOf(t, other, edited) != Different {
				t.Errorf("a log with an edit at %d passes for a copy of %s", offset, name)
			}
		}
	}
}

// countingReader counts the bytes that are asked of it.
type countingReader struct {
	*bytes.Reader
	count int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.count += len(p)
	return r.Reader.ReadAt(p, offset)
}

func TestAComparisonStopsAtTheFirstDifference(t *testing.T) {
	edited := &countingReader{Reader: bytes.NewReader(append([]byte("X"), comparedLog[1:]...))}
	alike, err := startAlike(edited, bytes.NewReader(comparedLog), edited.Size())
	if alike || err != nil || edited.count > largestRead {
		t.Errorf("got %t and %v after %d bytes", alike, err, edited.count)
	}
}
