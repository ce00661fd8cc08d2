//go:build linux

package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
)

// readCalls returns how often a script's commands read.
func readCalls(t *testing.T, script string, args ...string) (calls int) {
	t.Helper()
	_, err := fmt.Sscanf(sh(t, "/", "{ "+script+"; } >/dev/null; grep syscr /proc/$$/io", args...), "syscr: %d", &calls)
	check(t, err)
	return calls
}

// smallSession is what the writers of all kinds have in common.
type smallSession interface {
	Turn(outputBytes int)
	Close()
}

func TestWhatDescribesEverySessionReadsEachSmallLogInOneCall(t *testing.T) {
	const count = 300
	s := synth.New(1)
	for kind, c := range map[string]struct {
		start func(root string) smallSession
		// besides is the reads of a header or a sidecar.
		besides int
	}{
		"claude":  {func(root string) smallSession { return s.Claude(root, "/p", s.UUID()) }, 0},
		"pi":      {func(root string) smallSession { return s.Pi(root, "/p", s.UUID()) }, 0},
		"cursor":  {func(root string) smallSession { return s.Cursor(root, "/p", s.UUID()) }, 0},
		"codex":   {func(root string) smallSession { return s.Codex(root, "/p", 0, "") }, 1},
		"gemini":  {func(root string) smallSession { return s.Gemini(root, "/p", s.UUID()) }, 1},
		"copilot": {func(root string) smallSession { return s.Copilot(root, "/p", s.UUID()) }, 1},
	} {
		root := t.TempDir()
		for range count {
			session := c.start(root)
			session.Turn(1000)
			session.Close()
		}
		const index = `acpfs cat --store "$1" index/sessions.tsv`
		equal(t, kind, sh(t, "/", index+" | grep -c "+kind, root), fmt.Sprint(count))
		for _, script := range []string{
			index,
			`acpfs cat --store "$1" whole/usage.tsv`,
			`acpfs sessions --store "$1" quagga || test $? = 1`,
		} {
			if calls := readCalls(t, script, root); calls > count*(1+c.besides)+count/2 {
				t.Errorf("%s: %s: %d reads for %d logs", kind, script, calls, count)
			}
		}
	}
}

func TestRecentComparesOnlyTheNewestCopies(t *testing.T) {
	const count = 1000
	roots := []string{t.TempDir(), t.TempDir()}
	for i := range count {
		for _, root := range roots {
			writeDated(t, fmt.Sprintf("%s/projects/p/s%d.jsonl", root, i), spoken("/p", january(i), "Hello"), january(i))
		}
	}
	const script = `acpfs ls -l --store "$1" --store "$2" recent`
	equal(t, "recent", sh(t, "/", script, roots...), sh(t, "/", `acpfs ls -l --store "$1" recent`, roots[0]))
	if calls := readCalls(t, script, roots...); calls > count {
		t.Errorf("%d reads for %d pairs", calls, count)
	}
}

func TestRecentReadsOnlyTheNewestCodexHeaders(t *testing.T) {
	const count = 1000
	root := t.TempDir()
	s := synth.New(1)
	var parent string
	for i := range count {
		s.Now = s.Now.Add(time.Minute)
		c := s.Codex(root, "/p", 0, "")
		c.Prompt(fmt.Sprint("Request ", i))
		c.Close()
		check(t, os.Chtimes(c.Path, s.Now, s.Now))
		parent = c.ID
	}
	agent := s.Codex(root, "/p", 0, `"parent_thread_id":"`+parent+`"`)
	agent.Prompt("A task")
	agent.Close()

	const script = `acpfs ls --store "$1" recent`
	names := strings.Fields(sh(t, "/", script, root))
	equal(t, "the newest", names[0], "01_Request-999")
	if calls := readCalls(t, script, root); calls > count/2 {
		t.Errorf("%d reads for %d logs", calls, count)
	}
}
