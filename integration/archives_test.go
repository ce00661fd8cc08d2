//go:build linux

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"acpfs/internal/synth"
)

// traffic is what one command read and wrote, in bytes.
type traffic struct {
	result
	read, written int64
}

// measure runs acpfs on a store. A shell's counters take in those of a child that has ended.
func measure(t *testing.T, root, arguments string) traffic {
	t.Helper()
	return measureScript(t, root, "acpfs --store . "+arguments)
}

// measureWithoutSpool is measure with a cache that outlasts the command, and no $TMPDIR to spool into.
func measureWithoutSpool(t *testing.T, root, cache, arguments string) traffic {
	t.Helper()
	return measureScript(t, root, "XDG_CACHE_HOME="+cache+" TMPDIR=/nonexistent acpfs --store . "+arguments)
}

func measureScript(t *testing.T, root, command string) traffic {
	t.Helper()
	counters := filepath.Join(t.TempDir(), "io")
	script := `status=0; ` + command + ` || status=$?; cat /proc/$$/io > "$1"; exit $status`
	used := traffic{result: try(t, root, script, counters)}
	_, err := fmt.Sscanf(read(t, counters), "rchar: %d\nwchar: %d", &used.read, &used.written)
	check(t, err)
	used.written -= int64(len(used.stdout))
	return used
}

// starting is more than it takes to start acpfs and to look at a small store.
const starting = 256 << 10

func (used traffic) costsAtMost(t *testing.T, what string, read, written int64) {
	t.Helper()
	if used.read > read+starting || used.written > written+starting {
		t.Errorf("%s read %d bytes and wrote %d, over %d and %d", what, used.read, used.written, read, written)
	}
}

// compressAll compresses files, and returns their sizes before and after.
func compressAll(t *testing.T, paths ...string) (plain, compressed int64) {
	for _, path := range paths {
		plain += stat(t, path).Size
		compressFile(t, path)
		compressed += stat(t, path+".zst").Size
	}
	return plain, compressed
}

// rollout writes a thread of so many bytes, which forks from base unless that is nil.
func rollout(t *testing.T, s *synth.Source, root string, base *synth.Codex, prompt string, size int64) *synth.Codex {
	header, first := "", 0
	if base != nil {
		lines := decodeLines[struct{ Ordinal int }](t, read(t, base.Path))
		first = lines[len(lines)-1].Ordinal + 1
		header = fmt.Sprintf(`"history_base":{"thread_id":%q,"end_ordinal_exclusive":%d}`, base.ID, first)
	}
	c := s.Codex(root, "/srv/almanac", first, header)
	c.Prompt(prompt)
	for c.Size < size {
		c.Turn(4000)
	}
	c.Prompt("The end of " + prompt)
	c.Close()
	return c
}

func TestListingAndSearchingArchivesNeedsNoSpool(t *testing.T) {
	t.Parallel()
	root, s := t.TempDir(), synth.New(1)
	const size = 24 << 20 // more than a pass keeps in memory
	one := rollout(t, s, root, nil, "zqxone", size)
	other := rollout(t, s, root, nil, "zqxother", size)
	fork := rollout(t, s, root, one, "zqxfork", 0)
	_, compressed := compressAll(t, one.Path, other.Path)
	archived := time.Date(2031, 2, 3, 4, 5, 6, 0, time.UTC)
	check(t, os.Chtimes(one.Path+".zst", archived, archived))

	index := measure(t, root, "cat index/sessions.jsonl")
	index.costsAtMost(t, "the index", compressed/5, 0)
	equal(t, "sessions with the base's title", strings.Count(index.stdout, `"zqxone"`), 2)
	contains(t, index.stdout, "2031-02-03T04:05:06")
	info := measure(t, root, "cat sessions/"+fork.ID+"/info.json")
	info.costsAtMost(t, "a fork's info.json", compressed/5, 0)
	contains(t, info.stdout, one.Path+".zst")
	measure(t, root, "ls -l sessions").costsAtMost(t, "ls -l", compressed/5, 0)
	measure(t, root, "grep --since 2032-01-01 zqxone").costsAtMost(t, "grep --since", compressed/5, 0)

	check(t, os.Remove(fork.Path))
	onePass := compressed * 6 / 5
	doctor := measure(t, root, "doctor")
	equal(t, "doctor"+doctor.stderr, doctor.status, 0)
	doctor.costsAtMost(t, "doctor", onePass, 0)
	measure(t, root, "cat sessions/"+one.ID+"/usage.json").costsAtMost(t, "usage.json", onePass/2, 0)

	hit := measureWithoutSpool(t, root, t.TempDir(), "grep 'end of zqxother'")
	equal(t, "errors", hit.stderr, "")
	contains(t, hit.stdout, other.ID)
	hit.costsAtMost(t, "the first search", onePass+size/20, 2*size/4)
}

func TestAnArchiveIsDigestedAsAStreamAndNeverDecodedAgain(t *testing.T) {
	t.Parallel()
	const size = 30 << 20 // more than a pass keeps in memory
	muxLog := func(t *testing.T, segmentBytes int64) (string, *synth.Mux) {
		root, m := newMux(t, segmentBytes, "")
		for range 1500 {
			m.Turn(4000)
		}
		m.Say("zqxstreamed", 3)
		m.EndTurn()
		m.Close()
		return root, m
	}
	// Each returns a store, and a session in it.
	for name, build := range map[string]func(t *testing.T) (root, id string){
		"codex": func(t *testing.T) (string, string) {
			root := t.TempDir()
			c := rollout(t, synth.New(1), root, nil, "zqxone", size)
			compressAll(t, c.Path)
			return root, c.ID
		},
		"a fork of an archive": func(t *testing.T) (string, string) {
			root, s := t.TempDir(), synth.New(1)
			base := rollout(t, s, root, nil, "zqxbase", size/3)
			fork := rollout(t, s, root, base, "zqxfork", 5<<20)
			compressAll(t, base.Path)
			return root, fork.ID
		},
		"cold storage": func(t *testing.T) (string, string) {
			root, m := muxLog(t, 5<<20)
			synth.Archive(m.Dir)
			return root, chat
		},
		"compressed segments before a plain one": func(t *testing.T) (string, string) {
			root, m := muxLog(t, 3<<20)
			segments := synth.Segments(m.Dir)
			compressAll(t, segments[:len(segments)-1]...)
			return root, chat
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, id := build(t)
			waitUntilTrusted()
			cache := t.TempDir()
			first := measureWithoutSpool(t, root, cache, "grep zqxjkv")
			equal(t, "the first search", first.result, result{status: 1})

			again := measureWithoutSpool(t, root, cache, "grep zqxjkv")
			equal(t, "the second search", again.result, first.result)
			again.costsAtMost(t, "the second search", first.written/5, 0) // the filters
			for _, arguments := range []string{"grep -n -e zqx -e '^_'", "ls sessions/" + id + "/pages"} {
				spooled := measure(t, root, "--no-cache "+arguments)
				equal(t, arguments, spooled.status, 0)
				equal(t, arguments, measureWithoutSpool(t, root, cache, arguments).result, spooled.result)
			}
		})
	}
}

func TestASearchOfColdStorageIsOneDecode(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 1<<20, "")
	for range 1500 {
		m.Turn(4000)
	}
	m.Say("zqxstreamed", 3)
	m.EndTurn()
	m.Close()
	synth.Archive(m.Dir)
	check(t, os.Remove(m.Dir+"/session.json"))
	compressed := stat(t, m.Dir+"/cold.zst").Size
	measure(t, root, "ls -l sessions").costsAtMost(t, "ls -l", compressed/5, 0)
	doctor := measure(t, root, "doctor")
	equal(t, "doctor"+doctor.stderr, doctor.status, 0)
	doctor.costsAtMost(t, "doctor", compressed*11/5, 0) // once for the records, and once for the agents
	search := measureWithoutSpool(t, root, t.TempDir(), "grep zqxjkv")
	equal(t, "a search", search.result, result{status: 1})
	search.costsAtMost(t, "a search", compressed*3/2, 2*compressed)
	contains(t, measure(t, root, "grep zqxstreamed").stdout, "zqxstreamed")
}

func TestManyCompressedSegmentsAreEachSpooledOnce(t *testing.T) {
	t.Parallel()
	readWhole := func(t *testing.T, root, id string, paths []string) {
		arguments := "cat sessions/" + id + "/whole/transcript.md"
		want := measure(t, root, arguments)
		plain, _ := compressAll(t, paths...)
		got := measure(t, root, arguments)
		equal(t, "the transcript", got.result, want.result)
		got.costsAtMost(t, "the transcript", want.read+plain, plain)
	}
	t.Run("codex", func(t *testing.T) {
		root, s := t.TempDir(), synth.New(1)
		var newest *synth.Codex
		var paths []string
		for i := range 20 {
			newest = rollout(t, s, root, newest, fmt.Sprint("fork ", i), 1100<<10)
			paths = append(paths, newest.Path)
		}
		readWhole(t, root, newest.ID, paths)
	})
	t.Run("acpmux", func(t *testing.T) {
		root, m := newMux(t, 1100<<10, "")
		for len(synth.Segments(m.Dir)) <= 20 {
			m.Turn(4000)
		}
		m.Close()
		readWhole(t, root, chat, synth.Segments(m.Dir)[:20])
	})
}

func TestAMissingTemporaryDirectoryIsNamedAndNotRemembered(t *testing.T) {
	t.Parallel()
	root, temporary := t.TempDir(), filepath.Join(t.TempDir(), "tmp")
	c := rollout(t, synth.New(1), root, nil, "tides", 2<<20)
	compressAll(t, c.Path)
	mnt := start(t, []string{"env", "TMPDIR=" + temporary}, "--store", root)
	equal(t, "recent/", fmt.Sprint(names(t, mnt.path("recent"))), "[01_tides]")
	failsWith(t, mnt.session(c.ID, "latest.md"), syscall.EIO)
	contains(t, read(t, mnt.log), temporary, "$TMPDIR", "no such file")
	check(t, os.Mkdir(temporary, 0o700))
	contains(t, read(t, mnt.session(c.ID, "latest.md")), "The end of tides")
}

func TestIdleSpoolsGiveWayInAFullTemporaryDirectory(t *testing.T) {
	t.Parallel()
	needsRoot(t)
	root, temporary, s := t.TempDir(), t.TempDir(), synth.New(1)
	if err := syscall.Mount("tmpfs", temporary, "tmpfs", 0, "size=5m"); err != nil {
		unavailable(t, err)
	}
	t.Cleanup(func() { check(t, syscall.Unmount(temporary, syscall.MNT_DETACH)) })
	var ids []string
	for range 4 {
		c := rollout(t, s, root, nil, "tides", 2<<20)
		compressAll(t, c.Path)
		ids = append(ids, c.ID)
	}
	write(t, temporary+"/filler", strings.Repeat("x", 4<<20))
	mnt := start(t, []string{"env", "TMPDIR=" + temporary}, "--store", root)
	failsWith(t, mnt.session(ids[0], "latest.md"), syscall.EIO)
	contains(t, read(t, mnt.log), "no space left")
	check(t, os.Remove(temporary+"/filler"))
	for _, id := range ids {
		contains(t, read(t, mnt.session(id, "latest.md")), "The end of tides")
	}
}
