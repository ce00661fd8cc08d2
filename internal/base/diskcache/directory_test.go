package diskcache

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyItsOwnerCanReadTheCacheAndBackupsLeaveItOut(t *testing.T) {
	top := filepath.Join(t.TempDir(), "acpfs")
	must(t, os.Mkdir(top, 0o755))
	fill(t, top)
	c := open(t, top, ample)
	c.Remove(1)
	sweep(c)
	must(t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode() != 0o600 && info.Mode() != fs.ModeDir|0o700 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	if !bytes.HasPrefix(filesIn(t, top)[filepath.Join(top, "CACHEDIR.TAG")], []byte(signature)) {
		t.Error("there is no tag")
	}
}

func TestAnotherBuildReadsNothingAndSweepsItAway(t *testing.T) {
	top := t.TempDir()
	fill(t, top)
	other := New(top, ample, testBuild+1)
	defer other.Close()
	must(t, os.CopyFS(other.dir, os.DirFS(filepath.Join(top, buildName(testBuild)))))
	if other.Revision(1) != 0 {
		t.Error("it read what another build wrote")
	}
	sweep(other)
	mustNotHold(t, top, contentsOf(1, 1)...)
}

func TestADirectoryWithOtherFilesIsNotUsed(t *testing.T) {
	top := t.TempDir()
	must(t, os.WriteFile(filepath.Join(top, "thesis.tex"), nil, 0o644))
	if Check(top) == nil || open(t, top, ample).Add(changeOf(1, 0)) != 0 || len(filesIn(t, top)) != 1 {
		t.Error("it was used")
	}
}

// sudo may keep HOME.
func TestRootLeavesAnotherUsersHomeAlone(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("this test needs root")
	}
	home := t.TempDir()
	must(t, os.Chown(home, 1000, 1000))
	top := filepath.Join(home, ".cache", "acpfs")
	open(t, top, ample).Add(changeOf(1, 0))
	if _, err := os.Stat(filepath.Dir(top)); err == nil {
		t.Fatal("root made a directory there")
	}

	theirs := filepath.Join(top, buildName(testBuild+1))
	must(t, os.MkdirAll(theirs, dirMode))
	must(t, os.Chown(top, 1000, 1000))
	c := open(t, top, ample)
	sweep(c)
	if _, err := os.Stat(theirs); err != nil || c.Add(changeOf(1, 0)) != 0 {
		t.Error("root changed their cache")
	}
}

func TestClearDeletesTheCacheAndNothingElse(t *testing.T) {
	top := filepath.Join(t.TempDir(), "acpfs")
	fill(t, top)
	must(t, Clear(top))
	if _, err := os.Stat(top); err == nil {
		t.Error("the directory is still there")
	}
	must(t, Clear(top))

	fill(t, top)
	foreign := []string{"thesis.tex", "build-tools/make.sh", "build-0123/index", tagName}
	for _, name := range foreign {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(top, name), []byte("mine"), 0o644))
	}
	must(t, Clear(top))
	left := filesIn(t, top)
	for _, name := range foreign {
		if string(left[filepath.Join(top, name)]) != "mine" {
			t.Errorf("%s is gone", name)
		}
	}
	if len(left) != len(foreign) || Size(top) != 0 {
		t.Errorf("%d files are left", len(left))
	}
}

func TestAProcessGoesOnAfterAClear(t *testing.T) {
	top := t.TempDir()
	c := open(t, top, ample)
	old := add(t, c, 1, 0, contentsOf(1, 1)...)
	must(t, Clear(top))
	if c.Add(changeOf(1, old, contentsOf(1, 2)...)) != 0 {
		t.Error("a cleared entry was added to")
	}
	add(t, c, 1, 0, contentsOf(1, 2)...)
	mustHave(t, open(t, top, ample), 1, contentsOf(1, 2)...)
}
