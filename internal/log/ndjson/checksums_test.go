package ndjson

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"acpfs/safeopen"
)

func TestOverlappingReadsOnManyCoresSumEachByteOnce(t *testing.T) {
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	var set checksumSet
	var readers sync.WaitGroup
	for seed := range uint64(4) {
		readers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 100 {
				from := random.IntN(len(data))
				set.note(data[from:min(from+random.IntN(8<<10), len(data))], int64(from))
			}
			set.note(data, 0)
		})
	}
	readers.Wait()
	var end int64
	for _, e := range set.all() {
		same, err := e.isIn(bytes.NewReader(data))
		if e.From != end || !same || err != nil {
			t.Fatalf("after %d comes %+v, whose sum holds: %v, %v", end, e, same, err)
		}
		end = e.To
	}
	if end != int64(len(data)) {
		t.Errorf("the checksums end at %d", end)
	}
}

func readAll(view *View) (string, error) {
	view, done := view.Open()
	defer done()
	var text strings.Builder
	for block, err := range view.Blocks(view.All(), Forward, MaxLine) {
		if err != nil {
			return text.String(), err
		}
		text.WriteString(block.Text)
	}
	return text.String(), nil
}

func TestALogThatChangesHasItsOwnLinesOrIsStale(t *testing.T) {
	tail := string(bytes.Repeat([]byte("{}\n"), fingerprintSize))
	original := `{"a":1}` + "\n" + tail
	for name, c := range map[string]struct {
		age     time.Duration
		next    string
		isStale bool
	}{
		"at rest, then appended to": {time.Hour, original + "{}\n", false},
		"at rest, then edited":      {time.Hour, `{"a":2}` + "\n" + tail, true},
		"at rest, then touched":     {time.Hour, original, false},
		"live, then edited":         {time.Second, `{"a":2}` + "\n" + tail, true},
		"live, then touched":        {time.Second, original, false},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "log")
		written := time.Now().Add(-c.age)
		err := errors.Join(os.WriteFile(path, []byte(original), 0o600), os.Chtimes(path, written, written))
		if err != nil {
			t.Fatal(err)
		}
		view := NewView([]Source{{Storage: File{Root: safeopen.Root(dir), Name: "log"}}}, new(Spools))
		if text, err := readAll(view); text != original || err != nil {
			t.Fatalf("%s: first read %d bytes: %v", name, len(text), err)
		}
		if err := os.WriteFile(path, []byte(c.next), 0o600); err != nil {
			t.Fatal(err)
		}
		text, err := readAll(view)
		if errors.Is(err, ErrStale) != c.isStale || !c.isStale && text != original {
			t.Errorf("%s: read %d bytes: %v", name, len(text), err)
		}
	}
}
