//go:build linux

package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// mountWithCache mounts stores with a cache that outlasts the mount.
func mountWithCache(t *testing.T, cacheDir string, stores ...string) *mounted {
	t.Helper()
	return start(t, []string{"env", "XDG_CACHE_HOME=" + cacheDir}, storeFlags(stores)...)
}

// largeCopies returns copiedStores with size bytes more in both copies of one log.
func largeCopies(t *testing.T, size int) string {
	dir := copiedStores(t)
	line := fmt.Sprintf(`{"type":"user","uuid":"u","message":{"role":"user","content":"%01000d"}}`+"\n", 0)
	write(t, dir+"/filler", strings.Repeat(line, size/len(line)))
	sh(t, dir, copiesPrelude+`cat filler | tee -a $a.jsonl >> $b.jsonl; say lastword 01 >> $a.jsonl`)
	return dir
}

func TestALaterMountDoesNotCompareCopiesAgainUntilOneChanges(t *testing.T) {
	dir, cacheDir := largeCopies(t, 16<<20), t.TempDir()
	waitUntilTrusted()
	countSessions := func(limit int64) (count int) {
		mnt := mountWithCache(t, cacheDir, dir+"/b", dir+"/a")
		defer mnt.stop()
		mnt.readsAtMost(t, limit, "a listing", func() { count = len(names(t, mnt.path("sessions"))) })
		return count
	}
	const both = 40 << 20
	joined := countSessions(both)
	equal(t, "sessions on a later mount", countSessions(2<<20), joined)

	sh(t, dir, copiesPrelude+`touch -r $b.jsonl then
		printf 1 | dd of=$b.jsonl bs=1 seek=8000000 conv=notrunc; touch -r then $b.jsonl`)
	waitUntilTrusted()
	equal(t, "sessions after an edit", countSessions(both), joined+1)
}

func TestCopiesThatGrowAreComparedFromWhereTheyAgreed(t *testing.T) {
	dir := largeCopies(t, 16<<20)
	mnt := mountStores(t, dir+"/b", dir+"/a")
	joined := len(names(t, mnt.path("sessions")))
	for _, step := range []struct {
		script   string
		sessions int
	}{
		{`say more 02 >> $a.jsonl`, joined},
		{`say lastword 01 >> $b.jsonl`, joined},
		{`say else 02 >> $b.jsonl`, joined + 1},
	} {
		sh(t, dir, copiesPrelude+step.script)
		settle()
		mnt.readsAtMost(t, 8<<20, step.script, func() {
			equal(t, step.script, len(names(t, mnt.path("sessions"))), step.sessions)
		})
	}
}

func TestAMountSeesAnEditToACopyThatItHasCompared(t *testing.T) {
	dir := largeCopies(t, 2<<20)
	mnt := mountStores(t, dir+"/b", dir+"/a")
	joined := len(names(t, mnt.path("sessions")))
	sh(t, dir, copiesPrelude+`printf 1 | dd of=$b.jsonl bs=1 seek=1000000 conv=notrunc`)
	settle()
	equal(t, "sessions", len(names(t, mnt.path("sessions"))), joined+1)
}

func TestTheKeptSizeOfAPatchFollowsItsAgentsLogs(t *testing.T) {
	dir, cacheDir := copiedStores(t), t.TempDir()
	patchOnNewMount := func() string {
		waitUntilTrusted()
		mnt := mountWithCache(t, cacheDir, dir+"/a")
		defer mnt.stop()
		path := mnt.session(copiedID, "whole/changes.diff")
		info, err := os.Stat(path)
		check(t, err)
		patch := read(t, path)
		equal(t, "size", info.Size(), int64(len(patch)))
		return patch
	}
	lacks(t, patchOnNewMount(), "late.txt")
	const call = `{"type":"assistant","isSidechain":true,"uuid":"w1","timestamp":"2030-01-01T00:00:01Z",` +
		`"message":{"role":"assistant","content":[{"type":"tool_use","id":"late","name":"Write",` +
		`"input":{"file_path":"/home/dev/shop/late.txt","content":"late\n"}}]}}`
	const result = `{"type":"user","isSidechain":true,"uuid":"w2","parentUuid":"w1","timestamp":"2030-01-01T00:00:02Z",` +
		`"message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"late","content":"ok"}]},` +
		`"toolUseResult":{"type":"create","filePath":"/home/dev/shop/late.txt","content":"late\n","structuredPatch":[]}}`
	sh(t, dir, copiesPrelude+`printf '%s\n' "$@" >> $a/subagents/agent-a3e5eda947ea3e75e.jsonl`, call, result)
	contains(t, patchOnNewMount(), "+++ b/late.txt")
}

func TestDigestsFollowAnAcpmuxSessionsSidecar(t *testing.T) {
	root, m := newMux(t, 1<<20, "")
	m.Prompt("Count")
	m.Record("mux", "turn_result", `{"status":"completed","inputTokens":7000,"cacheReadTokens":2500,"outputTokens":9}`)
	m.Close()
	waitUntilTrusted()
	cacheDir := t.TempDir()
	usage := func(flags ...string) string {
		const script = `XDG_CACHE_HOME=$1 acpfs --store . "${@:2}" cat sessions/` + chat + `/whole/usage.json`
		return sh(t, root, script, append([]string{cacheDir}, flags...)...)
	}
	contains(t, usage(), "7000")
	equal(t, "the cache is in use", exists(cacheDir+"/acpfs"), true)

	m.Describe(`"harness":"gemini","family":"gemini"`) // which counts cached tokens as input too
	contains(t, usage(), "4500")
	equal(t, "usage.json", usage(), usage("--no-cache"))
}
