package spool

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAWriteThatFailsLosesNothingAndCanBeRepeated(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tmp")
	t.Setenv("TMPDIR", dir)
	small, large := []byte("start\n"), bytes.Repeat([]byte("x"), mostInMemory)
	var s Spool
	defer s.Reset()
	if _, err := s.Write(small); err != nil {
		t.Fatalf("a few bytes need no file: %v", err)
	}
	if _, err := s.Write(large); !IsError(err) || errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("with no $TMPDIR: %v", err)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Write(large); err != nil {
		t.Fatal(err)
	}
	got, err := io.ReadAll(io.NewSectionReader(&s, 0, s.Size()))
	if err != nil || !bytes.Equal(got, append(small, large...)) {
		t.Errorf("read %d bytes: %v", len(got), err)
	}
	if names, _ := os.ReadDir(dir); len(names) > 0 {
		t.Errorf("the file has a name: %v", names)
	}
}

func TestSpoolsShareOneBoundOnMemory(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	spools := make([]Spool, mostInMemoryAll/mostInMemory+1)
	for i := range spools {
		if _, err := spools[i].Write(make([]byte, mostInMemory)); err != nil {
			t.Fatal(err)
		}
		if isLast := i == len(spools)-1; spools[i].HasFile() != isLast {
			t.Errorf("spool %d has a file: %v", i, spools[i].HasFile())
		}
	}
	for i := range spools {
		spools[i].Reset()
	}
	if left := inMemory.Load(); left != 0 {
		t.Errorf("%d bytes are still counted", left)
	}
}
