package ndjson

import (
	"os"
	"path/filepath"
	"testing"

	"acpfs/safeopen"
)

func TestAFailedReadKeepsALogOutOfTheCacheOnlyWhileItLasts(t *testing.T) {
	dir := t.TempDir()
	older := filepath.Join(dir, "older")
	mustSucceed(t, os.Mkdir(older, 0o700)) // which cannot be read as a log
	mustSucceed(t, os.WriteFile(filepath.Join(dir, "newer"), []byte("{}\n"), 0o600))
	root, spools := safeopen.Root(dir), new(Spools)
	sources := []Source{{Storage: SessionLog(root, "older")}, {Storage: SessionLog(root, "newer")}}
	failed := NewView(sources, spools)
	if _, err := readAll(failed); !IsUnreadable(err) {
		t.Fatalf("got %v", err)
	}
	if same, err := failed.Refresh(sources, spools); same != failed || err != nil || !same.HasFailed() {
		t.Fatalf("the failure has not lasted: %v", err)
	}

	mustSucceed(t, os.Remove(older))
	mustSucceed(t, os.WriteFile(older, []byte("{}\n"), 0o600))
	mended, err := failed.Refresh(sources, spools)
	mustSucceed(t, err)
	if text, err := readAll(mended); text != "{}\n{}\n" || err != nil {
		t.Fatalf("read %q: %v", text, err)
	}
	if _, isComplete := mended.Proofs(); !isComplete || mended.HasChanged {
		t.Error("the mended log may not be cached")
	}
	if mended.Epoch() != failed.Epoch() || mended.Version == failed.Version {
		t.Error("it should be a new version of the same log")
	}
	if !failed.HasFailed() {
		t.Error("what the old view has worked out may be cached")
	}
}

func mustSucceed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
