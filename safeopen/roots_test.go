package safeopen

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func rootWith(t testing.TB, dir, text string) Root {
	t.Helper()
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(dir+"/file", []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return Root(dir)
}

// keepRootsDuring is KeepRoots for one test, which must not be parallel.
func keepRootsDuring(t testing.TB) {
	KeepRoots()
	t.Cleanup(func() {
		for _, fd := range kept.roots {
			closeFD(fd)
		}
		kept.roots, kept.room = nil, 0
	})
}

func TestKeptRootsAreBoundedAndTheOthersAreStillRead(t *testing.T) {
	dir := t.TempDir()
	descriptors := func() int {
		entries, _ := os.ReadDir("/dev/fd")
		return len(entries)
	}
	keepRootsDuring(t)
	before := descriptors()
	for i := range 2 * mostKeptRoots {
		want := fmt.Sprint(i)
		root := rootWith(t, filepath.Join(dir, want), want)
		for range 2 {
			if got, err := root.ReadFile("file", 10); got != want {
				t.Fatalf("read %q, %v; want %q", got, err, want)
			}
		}
	}
	if added := descriptors() - before; added > mostKeptRoots {
		t.Errorf("%d descriptors stay open", added)
	}
}

func BenchmarkOpen(b *testing.B) {
	root := rootWith(b, filepath.Join(b.TempDir(), "root"), "text")
	open := func(b *testing.B) {
		for b.Loop() {
			if _, err := root.Stat("file"); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.Run("anew", open)
	keepRootsDuring(b)
	b.Run("kept", open)
}
