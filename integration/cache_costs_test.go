//go:build linux

package integration

import (
	"slices"
	"syscall"
	"testing"
	"time"
)

func TestWhatTheCacheSaves(t *testing.T) {
	t.Parallel()
	atOnce(t, map[string]func(*testing.T){
		"a full cache reads no log":           testAFullCacheReadsNoLog,
		"an append costs the newest sections": testAnAppendCostsTheNewestSections,
		"an interrupted search is kept":       testAnInterruptedSearchKeepsWhatItFinished,
		"a page makes no digest":              testAPageMakesNoDigest,
		"sshfs":                               testARemoteStoreIsTransferredOnce,
	})
}

func testAFullCacheReadsNoLog(t *testing.T) {
	root, size := claudeHistory(t, 2, 9<<20)
	a := newAccount(t, root)
	waitUntilTrusted()
	for _, command := range []string{
		"grep absentword", "grep --chat absentword", "cat index/sessions.tsv whole/usage.tsv", "ls 'sessions/*/pages'",
		"cat 'sessions/*/whole/outline.md' 'sessions/*/whole/usage.json' 'sessions/*/processes/first.jsonl'",
	} {
		first := a.measure(command)
		again := a.measure(command)
		sameResult(t, command, again.result, first.result)
		again.costsAtMost(t, command, size/20, 0)
	}
}

func testAnAppendCostsTheNewestSections(t *testing.T) {
	const section = 4 << 20
	root, c := newClaude(t)
	defer c.Close()
	for c.Size < 4*section+section/4 {
		c.Turn(4000)
	}
	c.Flush()
	a := newAccount(t, root)
	waitUntilTrusted()
	first := a.measure("grep pinholes")
	before := a.cacheFiles("text-")
	c.Prompt("And the pinholes?")
	c.Flush()
	again := a.measure("grep pinholes")
	contains(t, again.stdout, "And the pinholes?")
	// The older sections are read for their checksums, and not written again.
	again.costsAtMost(t, "a search after an append", c.Size*3/2, first.written/8)
	after := a.cacheFiles("text-")
	replaced := slices.DeleteFunc(slices.Clone(before), func(path string) bool { return slices.Contains(after, path) })
	equal(t, "texts that were replaced", len(replaced), 1)
	equal(t, "texts", len(after), len(before))
}

func testAnInterruptedSearchKeepsWhatItFinished(t *testing.T) {
	root, size := claudeHistory(t, 24, 1<<20)
	a := newAccount(t, root)
	waitUntilTrusted()
	// With its output unread, the search stops at a full pipe, long before its end.
	search := a.command("grep", "e")
	output, err := search.StdoutPipe()
	check(t, err)
	check(t, search.Start())
	within(t, 20*time.Second, "a section is digested", func() bool { return len(a.cacheFiles("text-")) > 0 })
	time.Sleep(500 * time.Millisecond)
	check(t, search.Process.Signal(syscall.SIGINT))
	_ = output.Close()
	_ = search.Wait()
	finished := int64(len(a.cacheFiles("text-")))
	equal(t, "it was cut short", finished < 24, true)

	resumed := a.measure("grep absentword")
	whole := newAccount(t, root).measure("grep absentword")
	if saved := whole.read - resumed.read; saved < finished*size/24/2 {
		t.Errorf("%d finished sessions saved only %d bytes of reading", finished, saved)
	}
}

func testAPageMakesNoDigest(t *testing.T) {
	root, size := longClaudeSession(t, 13<<20)
	a := newAccount(t, root)
	waitUntilTrusted()
	for _, page := range []string{"latest.md", "pages/after-0.md", "pages/before-4000.md", "events/latest.jsonl"} {
		used := a.measure("cat " + chat + "/" + page)
		equal(t, page+": "+used.stderr, used.status, 0)
		used.costsAtMost(t, page, size/6, 0)
		equal(t, page+": texts", len(a.cacheFiles("text-")), 0)
	}
}

func testARemoteStoreIsTransferredOnce(t *testing.T) {
	root, size := claudeHistory(t, 2, 5<<20)
	r := serveRemotely(t, root)
	a := newAccount(t, r.dir)
	time.Sleep(time.Second) // SFTP gives times in whole seconds
	waitUntilTrusted()
	first := a.run("grep", "-c", "go test")
	transferred := r.bytes.Load()
	sameResult(t, "a second search", a.run("grep", "-c", "go test"), first)
	equal(t, "an absent word", a.run("grep", "absentword").status, 1)
	later := r.bytes.Load() - transferred
	t.Logf("the first search took %d of %d bytes", transferred, size)
	if transferred < size || transferred > size*7/4 || later > size/100 {
		t.Errorf("of %d bytes, the first search took %d and two more took %d", size, transferred, later)
	}
}
