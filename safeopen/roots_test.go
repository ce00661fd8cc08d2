package safeopen

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func rootWith(t *testing.T, dir, text string) Root {
	t.Helper()
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(dir+"/file", []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return Root(dir)
}

func TestAKeptRootThatIsReplacedIsOpenedAnew(t *testing.T) {
	defer KeepRoots()()
	dir := filepath.Join(t.TempDir(), "root")
	for _, want := range []string{"old", "new"} {
		root := rootWith(t, dir, want)
		time.Sleep(keepFor)
		if got, err := root.ReadFile("file", 10); got != want {
			t.Errorf("read %q, %v; want %q", got, err, want)
		}
		if err := os.Rename(dir, dir+want); err != nil {
			t.Fatal(err)
		}
	}
}

func TestKeptRootsAreBoundedAndAllClosedInTheEnd(t *testing.T) {
	dir := t.TempDir()
	descriptors := func() int {
		entries, _ := os.ReadDir("/dev/fd")
		return len(entries)
	}
	before := descriptors()
	release := KeepRoots()
	for i := range 2 * mostKept {
		if !rootWith(t, fmt.Sprint(dir, "/", i), "").HasFile("file") {
			t.Errorf("root %d lacks its file", i)
		}
	}
	during := descriptors()
	release()
	if after := descriptors(); during != before+mostKept || after != before {
		t.Errorf("%d descriptors before, %d during and %d after", before, during, after)
	}
}
