//go:build linux

package integration

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"acpfs/internal/synth"
)

func TestAnUnreadableSegmentCostsOnlyThePagesThatNeedIt(t *testing.T) {
	root, m := newMux(t, 64<<10, "")
	for range 150 {
		m.Turn(4000)
	}
	m.Close()
	want := chain(t, mountStores(t, root).session(chat, "events"), ".jsonl", false)
	segments := synth.Segments(m.Dir)
	for _, broken := range []string{segments[0], segments[len(segments)/2]} {
		check(t, os.Remove(broken))
		check(t, os.Mkdir(broken, 0o700)) // unreadable even for root
	}
	mnt := mountStores(t, root)
	events := mnt.session(chat, "events")
	newest := readPage(t, events, target(t, events+"/latest.jsonl"))
	equal(t, "the newest page", newest.text, want[len(want)-1].text)
	equal(t, "the one before", read(t, fmt.Sprint(events, "/before-", newest.first, ".jsonl")), want[len(want)-2].text)
	failsWith(t, events+"/after-0.jsonl", syscall.EIO)
	failsWith(t, events+"/before-3.jsonl", syscall.EIO)

	readable, failed := 0, 0
	for _, name := range names(t, events) {
		if text, err := os.ReadFile(events + "/" + name); err != nil {
			failsWith(t, events+"/"+name, syscall.EIO)
			failed++
		} else {
			readable += strings.Count(string(text), "\n")
		}
	}
	equal(t, "pages that fail", failed, 2)
	remaining := 0
	for _, segment := range segments {
		text, _ := os.ReadFile(segment)
		remaining += strings.Count(string(text), "\n") - strings.Count(string(text), "claude.stream_event")
	}
	equal(t, "records on the other pages", readable, remaining)
	contains(t, read(t, mnt.log), "000001.ndjson", "not a regular file")
}

func TestALongChatOpensWithinTheCapAndEndsOnItsLastRecord(t *testing.T) {
	root, m := newMux(t, 8<<20, "")
	for range 5000 {
		m.Turn(4000)
	}
	m.Close()
	mnt := mountStores(t, root)
	mnt.readsAtMost(t, 1<<20, "opening", func() {
		text := read(t, mnt.session(chat, "events", "latest.jsonl"))
		lines := decodeLines[line](t, text)
		equal(t, "last record", lines[len(lines)-1].Seq, m.Seq)
		equal(t, "within the cap, and full", len(text) <= 128<<10 && len(text) > 110<<10, true)
		equal(t, "there is more",
			stat(t, mnt.session(chat, "events", fmt.Sprint("before-", lines[0].Seq, ".jsonl"))).Size > 0, true)
	})
	mnt.staysUnder(t, 40)
}

func TestOpeningAGigabyteReadsAFewMegabytes(t *testing.T) {
	if testing.Short() || racing {
		t.Skip("writes 3 GB")
	}
	const gigabyte = 1 << 30
	for kind, generate := range map[string]func(s *synth.Source, root string) (id string, last int64){
		"claude": func(s *synth.Source, root string) (string, int64) {
			c := s.Claude(root, "/srv/almanac", chat)
			defer c.Close()
			for c.Size < gigabyte {
				c.Turn(4000)
			}
			return chat, c.Size
		},
		"acpmux": func(s *synth.Source, root string) (string, int64) {
			m := s.Mux(root, chat, 8<<20, "")
			for range gigabyte / 19_000 {
				m.Turn(4000)
			}
			m.Close()
			return chat, m.Seq
		},
		"codex": func(s *synth.Source, root string) (string, int64) {
			c := s.Codex(root, "/srv/almanac", 0, "")
			defer c.Close()
			for c.Size < gigabyte {
				c.Turn(4000)
			}
			return c.ID, c.Size
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			id, last := generate(synth.New(1), root)
			scripts := []string{"ls -l . ../..", "cat latest.md", "cat pages/after-0.md"}
			for _, depth := range []int64{last / 1000, last / 3, last / 2, last - last/1000} {
				scripts = append(scripts, fmt.Sprint("cat pages/before-", depth, ".md"))
			}
			for _, script := range scripts {
				mnt := mountStores(t, root)
				mnt.readsAtMost(t, 4<<20, script, func() {
					equal(t, script+" prints", len(sh(t, mnt.session(id), script)) > 300, true)
				})
				mnt.staysUnder(t, 40)
				mnt.stop()
			}
		})
	}
}

func TestAListingAfterAnAppendRereadsABoundedWindow(t *testing.T) {
	root, c := newClaude(t)
	for c.Size < 60<<20 {
		c.Turn(4000)
	}
	c.Flush()
	mnt := mountStores(t, root)
	sh(t, mnt.session(chat), "ls pages processes; stat whole/transcript.md")
	c.Turn(4000)
	c.Prompt("One more.")
	c.Close()
	settle()
	for _, script := range []string{"ls pages", "ls processes", "tail -c 100 whole/transcript.md | grep 'One more'"} {
		mnt.readsAtMost(t, 12<<20, script, func() { sh(t, mnt.session(chat), script) })
	}
	mnt.readsAtMost(t, 0, "an idle mount", settle)
}
