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

// spoken is a Claude Code line in which the person says something.
func spoken(cwd string, at time.Time, text string) string {
	const line = `{"type":"user","uuid":"u%d","cwd":%q,"timestamp":%q,"message":{"role":"user","content":%q}}` + "\n"
	return fmt.Sprintf(line, at.Unix(), cwd, at.UTC().Format(time.RFC3339), text)
}

// writeDated writes a file and its directories, with an mtime.
func writeDated(t *testing.T, path, text string, modified time.Time) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	write(t, path, text)
	check(t, os.Chtimes(path, modified, modified))
}

func january(day int) time.Time { return time.Date(2026, 1, day, 12, 0, 0, 0, time.UTC) }

// sessionIDs returns the ids that acpfs sessions prints, on one line.
func sessionIDs(t *testing.T, dir, root string, args ...string) string {
	t.Helper()
	return sh(t, dir, `{ acpfs sessions --store "$@" || test $? = 1; } | cut -f3 | xargs`, append([]string{root}, args...)...)
}

func TestSessionsAreInTheOrderOfTheirRecordsWhateverTheirMtimes(t *testing.T) {
	const count = 200
	for name, mtime := range map[string]func(record time.Time, i int) time.Time{
		"true":     func(record time.Time, _ int) time.Time { return record },
		"restored": func(_ time.Time, i int) time.Time { return january(1000 - i) },
		"reset":    func(_ time.Time, i int) time.Time { return time.Unix(int64(10*(count-i)), 0) },
		"touched":  func(record time.Time, i int) time.Time { return record.AddDate(0, 0, i%7*40) },
	} {
		root := t.TempDir()
		var want []string
		for i := count - 1; i >= 0; i-- {
			id := fmt.Sprint("s", i*37%count)
			writeDated(t, root+"/projects/p/"+id+".jsonl", spoken("/p", january(i), "Hello"), mtime(january(i), i))
			want = append(want, id)
		}
		equal(t, name+": sessions", sessionIDs(t, "/", root), strings.Join(want, " "))
		since := january(count - 3).Format(time.RFC3339)
		equal(t, name+": since", sessionIDs(t, "/", root, "--since", since), strings.Join(want[:3], " "))
		equal(t, name+": grep", sh(t, "/", `acpfs grep --store "$1" -l Hello | cut -d/ -f2 | xargs`, root),
			strings.Join(want, " "))
		equal(t, name+": recent", sh(t, mountStores(t, root).dir, `readlink recent/0[1-5]* | cut -d/ -f3 | xargs`),
			strings.Join(want[:5], " "))
	}
}

// bytesRead returns how much a script's commands read.
func bytesRead(t *testing.T, script string, args ...string) (count int64) {
	t.Helper()
	_, err := fmt.Sscanf(sh(t, "/", "{ "+script+"; } >/dev/null; grep rchar /proc/$$/io", args...), "rchar: %d", &count)
	check(t, err)
	return count
}

// bytesReadAgain is bytesRead for a script's second run, with the cache that its first has left.
func bytesReadAgain(t *testing.T, script string, args ...string) int64 {
	t.Helper()
	script = "export XDG_CACHE_HOME=" + t.TempDir() + "; " + script
	waitUntilTrusted()
	sh(t, "/", script, args...)
	return bytesRead(t, script, args...)
}

func TestALogWithAnOldMtimeIsStillAmongTheNewest(t *testing.T) {
	root := t.TempDir()
	for day := 1; day <= 100; day++ {
		writeDated(t, fmt.Sprintf("%s/projects/p/s%d.jsonl", root, day), spoken("/p", january(day), "Hi"), january(day))
	}
	longAgo := time.Unix(1, 0)
	writeDated(t, root+"/projects/p/restored.jsonl", spoken("/p", january(200), "Restored"), longAgo)
	writeDated(t, root+"/projects/p/s1/subagents/agent-a1.jsonl", spoken("/p", january(200), "Late"), longAgo)

	equal(t, "recent", strings.Fields(sh(t, "/", `acpfs ls --store "$1" recent`, root))[0], "01_Restored")
	equal(t, "since", sessionIDs(t, "/", root, "--since", january(100).Format(time.RFC3339)), "restored s100 s1")
}

func TestListingSessionsReadsOnlyTheEndsOfEachLog(t *testing.T) {
	const count, size = 4, 8 << 20
	root, _ := claudeHistory(t, count, size)
	for _, script := range []string{`acpfs ls --store "$1" recent`, `acpfs sessions --store "$1" --since 2000-01-01`} {
		if read := bytesRead(t, script, root); read > count*size/10 {
			t.Errorf("%s read %d bytes of %d", script, read, count*size)
		}
	}
}

func TestASearchReadsEachSmallLogInOneCall(t *testing.T) {
	const count, size = 500, 64 << 10
	root := t.TempDir()
	for i := range count {
		line := spoken("/p", january(i), strings.Repeat("tidal range\n", 100))
		writeDated(t, fmt.Sprintf("%s/projects/p/s%d.jsonl", root, i), strings.Repeat(line, size/len(line)), january(i))
	}
	calls := readCalls(t, `acpfs grep --no-cache --store "$1" quagga || test $? = 1`, root)
	if calls > count*5/2 { // one to describe it, and one to search it
		t.Errorf("%d reads of %d logs", calls, count)
	}
	const search = `acpfs grep --store "$1" quagga || test $? = 1`
	if read := bytesReadAgain(t, search, root); read > count*size/20 {
		t.Errorf("the second search read %d bytes of %d", read, count*size)
	}
}

func TestSessionsReadsLittleOfASessionThatItHasSearched(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("Begin.")
	c.Answer("About nullability.")
	for c.Size < 20<<20 {
		c.Turn(4000)
	}
	c.Close()
	if read := bytesReadAgain(t, `acpfs sessions --store "$1" nullability | grep .`, root); read > c.Size/20 {
		t.Errorf("read %d bytes of %d", read, c.Size)
	}
}

func TestOnlyTheFirstSearchReadsAStreamedLog(t *testing.T) {
	root := t.TempDir()
	m := synth.New(1).Mux(root, "one", 32<<20, "")
	for m.Size < 20<<20 {
		m.Turn(4000)
	}
	m.Close()
	const search = `acpfs grep --store "$1" absent_word || test $? = 1`
	if read := bytesRead(t, search, root); read > m.Size*5/2 { // one pass for its pages, and one for its agents
		t.Errorf("the first search read %d bytes of %d", read, m.Size)
	}
	if read := bytesReadAgain(t, search, root); read > m.Size/20 {
		t.Errorf("the second search read %d bytes of %d", read, m.Size)
	}
}

func TestListingReadsAStreamedLogOnce(t *testing.T) {
	root := t.TempDir()
	m := synth.New(1).Mux(root, "one", 32<<20, "")
	for m.Size < 20<<20 {
		m.Turn(4000)
	}
	m.Close()
	if read := bytesRead(t, `acpfs ls --store "$1" sessions/one/pages`, root); read > m.Size*4/3 {
		t.Errorf("read %d bytes of %d", read, m.Size)
	}
}

func TestSessionsFindsEveryWordAnywhere(t *testing.T) {
	root := t.TempDir()
	work := t.TempDir()
	check(t, os.MkdirAll(work+"/tool/src", 0o755))
	put := func(name, log string) { writeDated(t, root+"/projects/p/"+name+".jsonl", log, january(9)) }
	put("both", spoken(work, january(1), "Hi")+spoken(work, january(2), "SQLite and its Nullability, a.b, Größe"))
	put("one", spoken(work+"/tool", january(3), "Hi")+spoken(work+"/tool", january(4), "sqlite alone, axb"))
	put("titled", spoken("/else", january(5), "sqlite")+`{"type":"custom-title","customTitle":"Nullability"}`+"\n")
	put("parent", spoken("/else", january(6), "sqlite"))
	put("parent/subagents/agent-a1", spoken("/else", january(8), "nullability, later"))
	put("empty", "")
	for query, want := range map[string]string{
		"":                          "parent titled one both",
		"sqlite NULLABILITY":        "parent titled both",
		"a.b":                       "both",
		"GRÖßE":                     "both",
		"sqlite absent":             "",
		"--project else sqlite":     "parent titled",
		"--project .":               "one",
		"--project ../..":           "both",
		"--since 2026-01-07 sqlite": "parent",
		"--since 2026-01-09":        "",
	} {
		equal(t, query, sessionIDs(t, work+"/tool/src", root, strings.Fields(query)...), want)
	}
	equal(t, "rows", sh(t, "/", `acpfs sessions --store "$1"`, root),
		sh(t, "/", `acpfs cat --store "$1" index/sessions.tsv | tail -n +2 | grep -v empty`, root))
	equal(t, "no match", try(t, "/", `acpfs sessions --store "$1" absent`, root).status, 1)
	equal(t, "no project", try(t, "/", `acpfs sessions --store "$1" --project /nowhere`, root).status, 2)

	needs(t, "script")
	shown := sh(t, "/", `TZ=UTC script -qec "acpfs sessions --store $1 --project else later" /dev/null`, root)
	contains(t, shown, "\nparent ", "  else     sqlite\r\n    nullability, later")
}

func TestSinceKeepsAnAgentThatOutlivedItsSession(t *testing.T) {
	root := t.TempDir()
	writeDated(t, root+"/projects/p/new.jsonl", spoken("/p", january(9), "Hi"), january(9))
	writeDated(t, root+"/projects/p/old.jsonl", spoken("/p", january(1), "needle"), january(1))
	writeDated(t, root+"/projects/p/old/subagents/agent-a1.jsonl", spoken("/p", january(8), "needle"), january(8))
	equal(t, "hits", sh(t, "/", `acpfs grep --store "$1" --since 2026-01-05 -l needle`, root),
		"sessions/old/trajectories/a1/pages/1-1.md")
}

func TestAWrappedSessionIsSearchedUnlessItsWrapperHoldsAllOfIt(t *testing.T) {
	needs(t, "rg")
	otherClaude := t.TempDir()
	check(t, os.Mkdir(otherClaude+"/projects", 0o755))
	for name, c := range map[string]struct {
		opening    string
		firstSeq   int
		promptDays []int // the wrapper has a prompt on the 5th and one on the 7th
		middle     string
		extraFile  string
		isSearched bool
	}{
		"whole":               {"created", 1, []int{5, 7}, "status", "", false},
		"adopted":             {"adopted", 1, []int{5, 7}, "status", "", true},
		"with a lost start":   {"status", 40, []int{5, 7}, "status", "", true},
		"begun before":        {"created", 1, []int{4, 7}, "status", "", true},
		"resumed elsewhere":   {"created", 1, []int{5, 8}, "status", "", true},
		"elsewhere and back":  {"created", 1, []int{5, 6, 7}, "status", "", true},
		"at another time":     {"created", 1, []int{5, 6}, "status", "", true},
		"used twice at once":  {"created", 1, []int{5, 5, 7}, "status", "", true},
		"mirrored for a time": {"created", 1, []int{5, 7}, "watch_started", "", true},
		"compacted":           {"created", 1, []int{5, 7}, "status", "compacted.json", true},
	} {
		claude := t.TempDir()
		mux := t.TempDir()
		log := spoken("/p", january(c.promptDays[0]), "Hi")
		log += spoken("/p", january(c.promptDays[1]).Add(time.Second), "OWNWORD")
		for _, day := range c.promptDays[2:] {
			log += spoken("/p", january(day), "Hi")
		}
		writeDated(t, claude+"/projects/p/inner.jsonl", log, january(9))
		agentLog := spoken("/p", january(5), "AGENTWORD")
		writeDated(t, claude+"/projects/p/inner/subagents/agent-a1.jsonl", agentLog, january(9))
		at := january(5).UnixMilli()
		const meta = `{"schema":"acpmux.session.v1","id":"outer","family":"claude","createdAt":%d,"agentSessionId":"inner"}`
		writeDated(t, mux+"/sessions/outer/session.json", fmt.Sprintf(meta, at), january(9))
		const line = `{"seq":%d,"at":%d,"dir":"mux","kind":%q,"msg":{"text":"Hi"}}` + "\n"
		events := fmt.Sprintf(line, c.firstSeq, at, c.opening) + fmt.Sprintf(line, c.firstSeq+1, at, "user_message")
		events += fmt.Sprintf(line, c.firstSeq+2, at, c.middle)
		events += fmt.Sprintf(line, c.firstSeq+3, january(7).UnixMilli(), "user_message")
		writeDated(t, mux+"/sessions/outer/events/000001.ndjson", events, january(9))
		if c.extraFile != "" {
			writeDated(t, mux+"/sessions/outer/events/"+c.extraFile, "{}", january(9))
		}

		// The wrapper shows the agent only if it can find Claude's store.
		for _, claudeDir := range []string{claude, otherClaude} {
			flags := []string{"--store", claude, "--store", mux, "--claude-dir", claudeDir}
			want := "AGENTWORD"
			if c.isSearched {
				want = "AGENTWORD OWNWORD"
			}
			const words = ` | grep -o '[A-Z]*WORD' | sort | xargs`
			equal(t, name+": grep", sh(t, "/", `acpfs grep "$@" 'OWNWORD|AGENTWORD'`+words, flags...), want)
			equal(t, name+": rg", sh(t, start(t, nil, flags...).dir, `rg 'OWNWORD|AGENTWORD' .`+words), want)
		}
	}
}
