//go:build linux

package integration

import (
	"os"
	"strings"
	"testing"

	"acpfs/internal/synth"
)

// longClaudeSession returns a store whose one session has many sections, and its size.
func longClaudeSession(t *testing.T, atLeast int64) (root string, size int64) {
	root, c := newClaude(t)
	for c.Size < atLeast {
		c.Turn(4000)
	}
	c.Close()
	return root, c.Size
}

func TestEachReadingOfATranscriptRendersItOnce(t *testing.T) {
	root, size := longClaudeSession(t, 80<<20)
	cat := "cat sessions/" + chat + "/whole/transcript.md"
	first := measure(t, root, cat+" | head -1")
	contains(t, first.stdout, chat)
	first.costsAtMost(t, "the first line", size*3/4, 1<<20)
	// One pass renders. Another searches for the compactions that lines may be replayed after.
	all := measure(t, root, cat)
	all.costsAtMost(t, "all of it", size*5/2, 0)

	mnt := mountStores(t, root)
	path := mnt.session(chat, "whole/transcript.md")
	info, err := os.Stat(path)
	check(t, err)
	var text string
	mnt.readsAtMost(t, size*5/4, "a read after stat", func() { text = read(t, path) })
	equal(t, "the size that stat gave", int64(len(text)), info.Size())
	equal(t, "the mount has what cat printed", text == all.stdout, true)
	equal(t, "a second rendering is the same", read(t, path) == text, true)
}

func TestAGlobPrintsTranscriptsInOrderAndRendersEachOnce(t *testing.T) {
	root, s := t.TempDir(), synth.New(1)
	var size int64
	for i := range 30 {
		c := s.Claude(root, "/srv/p", s.UUID())
		c.Turn(4000)
		for i%10 == 0 && c.Size < 9<<20 { // several sections, among logs that are done far sooner
			c.Turn(4000)
		}
		c.Close()
		size += c.Size
	}
	const glob = "sessions/*/whole/transcript.md"
	all := measure(t, root, "cat '"+glob+"'")
	all.costsAtMost(t, "all of them", size*5/2, 0)
	mounted := try(t, mountStores(t, root).dir, "LC_ALL=C; cat "+glob)
	equal(t, "cat has what the mount has", all.stdout == mounted.stdout, true)
}

// events/ is cut, pages/ is cut and then sized, and compactions are searched for.
// processes/, trajectories/ and the files of whole/ take a pass each.
func TestSizingEveryFileReadsALogABoundedNumberOfTimes(t *testing.T) {
	root, size := longClaudeSession(t, 12<<20)
	mnt := mountStores(t, root)
	mnt.readsAtMost(t, 13*size, "du", func() { sh(t, mnt.dir, "du -s sessions") })
	// files/, prompts.jsonl and commands.jsonl take a pass each, with its look-backs.
	mnt.readsAtMost(t, 7*size, "du of the rest", func() { sh(t, mnt.dir, "du -s .") })
	mnt.readsAtMost(t, size/4, "du again", func() { sh(t, mnt.dir, "du -s .") })
}

func TestShortLogsAreDecodedOnceForAReaderOfAllTheirPages(t *testing.T) {
	root, s := t.TempDir(), synth.New(1)
	var size int64
	for range 20 {
		c := s.Claude(root, "/srv/p", s.UUID())
		for c.Size < 1<<20 {
			c.Turn(4000)
		}
		c.Close()
		size += c.Size
	}
	const readAll = `for s in sessions/*; do cat $s/pages/* | cksum; done`
	mnt := mountStores(t, root)
	var readAhead string
	// The listing cuts, compactions are searched for, and one pass renders.
	mnt.readsAtMost(t, size*7/2, "every page", func() { readAhead = sh(t, mnt.dir, readAll) })

	listedFirst := mountStores(t, root)
	equal(t, "the pages", sh(t, listedFirst.dir, "ls sessions/*/pages >/dev/null; "+readAll), readAhead)
}

func TestListingEventsTellsTheirSizes(t *testing.T) {
	root, _ := longClaudeSession(t, 6<<20)
	mnt := mountStores(t, root)
	dir := mnt.session(chat, "events")
	names(t, dir)
	var sizes string
	mnt.readsAtMost(t, 1<<20, "ls -l", func() { sizes = sh(t, dir, "stat -c %s [0-9]*") })
	equal(t, "sizes", sizes, sh(t, dir, `for page in [0-9]*; do cat "$page" | wc -c; done`))
}

func TestSizingPagesAlsoOutlinesThem(t *testing.T) {
	root, size := longClaudeSession(t, 9<<20)
	const sizes = "stat -c '%s %Y' pages/[0-9]*"
	sized := mountStores(t, root)
	inOnePass := sh(t, sized.session(chat), sizes)
	var outline string
	sized.readsAtMost(t, size/4, "the outline", func() { outline = read(t, sized.session(chat, "whole/outline.md")) })

	fresh := mountStores(t, root)
	equal(t, "outline", outline, read(t, fresh.session(chat, "whole/outline.md")))
	equal(t, "sizes", inOnePass, sh(t, fresh.session(chat), "cat pages/[0-9]* >/dev/null; "+sizes))
}

// A failed edit's result has none of the words that edits are found by, so it takes a search of its own.
func TestALaterMountDoesNotSearchForTheResultsOfEditsAgain(t *testing.T) {
	root, c := newClaude(t)
	c.EditIn("/srv/almanac/kept.go", "one\n", "one", "two")
	failed := c.Call("Edit", `{"file_path":"/srv/almanac/refused.go","old_string":"a","new_string":"b"}`)
	for c.Size < 6<<20 {
		c.Answer(strings.Repeat("word ", 1000))
	}
	c.Result(failed, "File does not exist.", true, `"Error"`)
	c.Close()
	waitUntilTrusted()
	cacheDir := t.TempDir()
	patchOnANewMount := func(limit int64) (patch string) {
		mnt := mountWithCache(t, cacheDir, root)
		defer mnt.stop()
		mnt.readsAtMost(t, limit, "changes.diff", func() { patch = read(t, mnt.session(chat, "whole/changes.diff")) })
		return patch
	}
	first := patchOnANewMount(4 * c.Size)
	contains(t, first, "+++ b/kept.go")
	equal(t, "the failed edit is named", strings.Contains(first, "refused.go"), false)
	equal(t, "the later patch", patchOnANewMount(2<<20), first)
}
