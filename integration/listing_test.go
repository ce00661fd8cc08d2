//go:build linux

package integration

import (
	"fmt"
	"testing"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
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
		"pi":      {func(root string) smallSession { return generate.NewPi(s, root, "/p", s.UUID()) }, 0},
		"cursor":  {func(root string) smallSession { return generate.NewCursor(s, root, "/p", s.UUID()) }, 0},
		"codex":   {func(root string) smallSession { return s.Codex(root, "/p", 0, "") }, 1},
		"gemini":  {func(root string) smallSession { return generate.NewGemini(s, root, "/p", s.UUID()) }, 1},
		"copilot": {func(root string) smallSession { return generate.NewCopilot(s, root, "/p", s.UUID()) }, 1},
	} {
		root := t.TempDir()
		for range count {
			session := c.start(root)
			session.Turn(1000)
			session.Close()
		}
		const index = `acpfs cat --store "$1" index/sessions.tsv`
		equal(t, kind, sh(t, "/", index+" | grep -c "+kind, root), fmt.Sprint(count))
		// A pass leaves the cache out, as reads of that would be counted too.
		for script, readsOfLog := range map[string]int{
			index: 1,
			`acpfs cat --no-cache --store "$1" whole/usage.tsv`:            1,
			`acpfs sessions --no-cache --store "$1" quagga || test $? = 1`: 2, // to describe it, and to search it
		} {
			if calls := readCalls(t, script, root); calls > count*(readsOfLog+c.besides)+count/2 {
				t.Errorf("%s: %s: %d reads for %d logs", kind, script, calls, count)
			}
		}
	}
}
