package spool

import (
	"bytes"
	"path/filepath"
	"testing"
)

func TestOnlyTheLatestOwnersTextsAreKept(t *testing.T) {
	var l Latest
	defer l.expire()
	short, long := []byte("start"), bytes.Repeat([]byte("x"), mostInMemory)
	has := func(owner, key string, want []byte) {
		t.Helper()
		if got, isKept := l.Get(owner, key); isKept != (want != nil) || !bytes.Equal(got, want) {
			t.Errorf("%s of %s has %d bytes (kept: %t), want %d", key, owner, len(got), isKept, len(want))
		}
	}
	l.Put("a", "first", short)
	l.Put("a", "second", long)
	has("a", "first", short)
	has("a", "second", long)
	has("b", "first", nil)

	l.Put("b", "second", short)
	has("a", "second", nil)
	has("b", "first", nil)
	has("b", "second", short)

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	l.Put("b", "third", long)
	has("b", "third", nil)
	has("b", "second", short)

	l.expire()
	has("b", "second", nil)
}
