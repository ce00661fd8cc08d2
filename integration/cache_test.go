//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"acpfs/internal/base/diskcache"
	"acpfs/internal/synth"
)

// writeShortSession returns the path of the log.
func writeShortSession(root string) string {
	c := synth.New(1).Claude(root, "/srv/kiln", chat)
	c.Prompt("Why the glaze crazes")
	c.Answer("It cools too fast.")
	c.Close()
	return c.Path
}

func TestWhichStoresAreCached(t *testing.T) {
	t.Parallel()
	near := t.TempDir()
	log := writeShortSession(near)
	isCached := func(a *account, flags ...string) bool {
		t.Helper()
		r := a.run(append(flags, "grep", "-c", "the")...)
		equal(t, "status: "+r.stderr, r.status, 0)
		return len(a.cacheFiles("")) > 0
	}
	equal(t, "a store in config.toml", isCached(newAccount(t, near)), true)
	found := newAccount(t)
	check(t, os.Remove(found.configFile()))
	writeShortSession(found.home + "/.claude")
	equal(t, "a store that is found", isCached(found), true)
	equal(t, "a --store beside the cache", isCached(newAccount(t), "--store", near), true)
	equal(t, "a --store that is one file", isCached(newAccount(t), "--store", log), false)
	equal(t, "--demo", isCached(newAccount(t), "--demo"), false)
	equal(t, "--no-cache", isCached(newAccount(t, near), "--no-cache"), false)
	off := newAccount(t, near)
	off.set("cache.disk = 0")
	equal(t, "cache.disk = 0", isCached(off), false)

	needsRoot(t)
	far := t.TempDir()
	check(t, unix.Mount("tmpfs", far, "tmpfs", 0, ""))
	t.Cleanup(func() { check(t, unix.Unmount(far, unix.MNT_DETACH)) })
	writeShortSession(far)
	equal(t, "a --store on another filesystem", isCached(newAccount(t), "--store", far), false)
	equal(t, "the same in config.toml", isCached(newAccount(t, far)), true)
}

func TestTheCacheIsShownMovedCappedAndCleared(t *testing.T) {
	t.Parallel()
	root, _ := claudeHistory(t, 12, 200<<10)
	a := newAccount(t, root)
	empty := a.run("cache").stdout
	contains(t, empty, a.cacheDir())
	equal(t, "showing it makes it", exists(a.cacheDir()), false)
	want := a.run("grep", "-c", "the")
	equal(t, "it shows the same when full", a.run("cache").stdout == empty, false)
	equal(t, "modes", sh(t, a.cacheDir(), `find . -printf '%y %m\n' | sort -u; ls CACHEDIR.TAG`), "d 700\nf 600\nCACHEDIR.TAG")
	equal(t, "clear", a.run("cache", "clear").status, 0)
	equal(t, "it is still there", exists(a.cacheDir()), false)

	elsewhere := filepath.Join(t.TempDir(), "digests")
	a.set("cache.dir = " + synth.Quote(elsewhere))
	a.set(`cache.disk = "256 KiB"`)
	sameResult(t, "under a cap", a.run("grep", "-c", "the"), want)
	contains(t, a.run("cache").stdout, elsewhere, "256 KiB")
	if size := diskcache.Size(elsewhere); size == 0 || size > 256<<10 || exists(a.cacheDir()) {
		t.Errorf("cache.dir holds %d bytes", size)
	}
}

func TestACacheDirThatHoldsOtherFilesIsLeftAlone(t *testing.T) {
	t.Parallel()
	root, documents := t.TempDir(), t.TempDir()
	writeShortSession(root)
	write(t, documents+"/thesis.tex", "mine")
	a := newAccount(t, root)
	a.set("cache.dir = " + synth.Quote(documents))
	contains(t, a.run("grep", "glaze").stdout, "crazes")
	shown := a.run("cache")
	contains(t, shown.stdout+shown.stderr, "thesis.tex")
	a.run("cache", "clear")
	equal(t, "its files", strings.Join(names(t, documents), " "), "thesis.tex")
}
