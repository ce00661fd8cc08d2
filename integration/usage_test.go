//go:build linux

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
)

// outputBySession is a script that prints each session's output tokens, as "id=tokens".
const outputBySession = `awk -F'\t' 'NR > 1 { out[$4] += $7 } END { for (id in out) print id "=" out[id] ";" }'`

// usageAfter copies the sample stores, changes the copies by a script, and adds up their usage.tsv.
func usageAfter(t *testing.T, change string) string {
	t.Helper()
	samples, err := filepath.Abs("testdata/stores")
	check(t, err)
	script := `cp -r "$1"/{claude,codex,acpmux} .; ` + change +
		`; acpfs --store claude --store codex --store acpmux cat whole/usage.tsv | ` + outputBySession
	return sh(t, t.TempDir(), script, samples)
}

func TestUsageTableCountsAgentsAndEachReplyOnce(t *testing.T) {
	contains(t, usageAfter(t, "true"),
		"8000-000000000001=400;",
		"4000-8000-000000000002=100;", // a fork
		"4000-8000-000000000004=850;", // subagents
		"4000-8000-000000000005=400;", // a workflow
		"4000-8000-000000000010=450;", // an inline agent
		"4000-8000-000000000020=700;", // an agent beside the log, and Warmup runs
		"2db1f810ac21=50;",            // a resume that copied its source
		"27372741025e=100;",           // a Codex fork by reference
		"ec2108e68ee0=50;",            // and one by copy
		"c6f37199997e=600;",           // sub-agents
		"7000-8000-000000000003=750;")
}

func TestAForkCountsItsCopiesOnceItsSourceIsGone(t *testing.T) {
	got := usageAfter(t, `rm claude/projects/*/*-000000000001.jsonl codex/sessions/*/*/*/*01a2d523-d8be*`)
	contains(t, got, "4000-8000-000000000002=500;", "ec2108e68ee0=200;")
}

func TestUsageTableCountsACopyOfAStoreOnce(t *testing.T) {
	samples, err := filepath.Abs("testdata/stores")
	check(t, err)
	const script = `cp -r "$1"/$2 copy
		total() { acpfs "$@" cat whole/usage.tsv | awk -F'\t' '{ n += $7 } END { print n }'; }
		echo $(( $(total --store "$1"/$2 --store copy) - $(total --store "$1"/$2) ))`
	for _, kind := range []string{"claude", "codex", "acpmux"} {
		equal(t, kind, sh(t, t.TempDir(), script, samples, kind), "0")
	}
}

// writeMuxUsage writes an acpmux session with a turn of 7 output tokens at each time.
func writeMuxUsage(t *testing.T, store, id, fields string, turns ...time.Time) {
	dir := filepath.Join(store, "sessions", id)
	var log strings.Builder
	for i, at := range turns {
		fmt.Fprintf(&log, `{"seq":%d,"at":%d,"dir":"mux","kind":"turn_result","msg":{"turnId":"t%d","outputTokens":7}}`+"\n",
			i+1, at.UnixMilli(), i)
	}
	synth.WriteFile(dir+"/events/000001.ndjson", log.String())
	write(t, dir+"/session.json", fmt.Sprintf(`{"schema":"acpmux.session.v1","id":%q,"cwd":"/src/shop",%s}`, id, fields))
}

func TestUsageTableOfWrappedSessionsAndUndatedTotals(t *testing.T) {
	dir := t.TempDir()
	s := synth.New(1)
	s.Now = time.Date(2026, 3, 10, 23, 0, 0, 0, time.UTC)
	began := s.Now
	native := s.Claude(dir+"/claude", "/src/shop", s.UUID())
	native.Prompt("Hello")
	native.Answer("Hello")
	summariser := native.Agent("", "acompact-1", "{}")
	summariser.Answer("A summary")
	summariser.Close()
	native.Close()
	turnEnd := s.Now.Add(time.Second)
	later := began.AddDate(0, 0, 2)
	created := fmt.Sprintf(`"createdAt":%d`, began.UnixMilli())
	writeMuxUsage(t, dir+"/mux", "wrapper", created+`,"agentSessionId":"`+native.ID+`"`, turnEnd, later)
	writeMuxUsage(t, dir+"/mux", "lossy", created+`,"totals":{"outputTokens":107}`, later)

	got := sh(t, dir, `TZ=UTC acpfs --store claude --store mux cat whole/usage.tsv | cut -f1-5,7 | tr '\t' ,`)
	equal(t, "usage.tsv", got, `day,source,project,session,model,outputTokens
,acpmux,shop,lossy,,100
2026-03-10,acpmux,shop,wrapper,claude-opus-5,100
2026-03-12,acpmux,shop,lossy,,7
2026-03-12,acpmux,shop,wrapper,,7`)
	inTokyo := sh(t, dir, `TZ=Asia/Tokyo acpfs --store claude cat whole/usage.tsv | cut -f1`)
	equal(t, "days in Tokyo", inTokyo, "day\n2026-03-11")
}

func TestUsageTableNamesASessionThatCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	writeMuxUsage(t, dir, "broken", `"createdAt":1`)
	check(t, os.Remove(dir+"/sessions/broken/events/000001.ndjson"))
	write(t, dir+"/sessions/broken/events/000001.ndjson.zst", "not an archive")
	r := try(t, dir, `acpfs --store . cat whole/usage.tsv`)
	contains(t, r.stdout, "\tacpmux\tshop\tbroken\t\t\t\t\t\t\n")
	contains(t, r.stderr, "sessions/broken cannot be read in full: not all its tokens are counted")
}

func TestOnlyUsageTableItselfPaysForItsPass(t *testing.T) {
	needs(t, "rg")
	dir := t.TempDir()
	s := synth.New(1)
	session := s.Claude(dir, "/src/shop", s.UUID())
	for range 300 {
		session.Turn(3000)
	}
	session.Close()
	mnt := mountStores(t, dir)
	mnt.readsAtMost(t, 64<<10, "listing the root", func() { sh(t, mnt.dir, "ls -l . > /dev/null; ls whole") })
	lacks(t, sh(t, mnt.dir, "rg --files"), "usage.tsv")
	contains(t, read(t, mnt.path("whole/usage.tsv")), session.ID)
}
