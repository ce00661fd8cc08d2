package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAFailureDoesNotPassForSpeed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark reads /proc")
	}
	for _, c := range []struct {
		command, script string
		isTimed         bool
	}{
		{"acpfs usage", "echo rows", true},
		{"acpfs usage", "exit 0", false},
		{"acpfs usage", "echo rows; exit 1", false},
		{"acpfs cat a | head", "echo rows; exit 1", false},
		{"acpfs grep " + rare, "echo hit", true},
		{"acpfs grep " + rare, "exit 1", false},
		{"acpfs grep " + rare, "echo hit; exit 2", false},
	} {
		dir := t.TempDir()
		b := bench{binary: filepath.Join(dir, "acpfs"), home: dir, runs: 1}
		if err := os.WriteFile(b.binary, []byte("#!/bin/sh\n"+c.script), 0o700); err != nil {
			t.Fatal(err)
		}
		for _, cache := range []cacheState{empty, full} {
			_, err := b.newRunner(store{}, dir).timePatterns(benchCase{feature: feature{command: c.command}, cache: cache})
			if isTimed := err == nil; isTimed != c.isTimed {
				t.Errorf("%s, which does %q, with the cache %s: the error is %v", c.command, c.script, cache, err)
			}
		}
	}
}
