package acpmux_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store/acpmux"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

const (
	promptCount = 200
	farTooHigh  = 1_000_000
	// secondSegment is the index of the line that starts it.
	secondSegment = 100
)

type prompt struct{ seq, number int }

// disorders change a log at one line. Those that mend must leave every prompt in every view.
var disorders = []struct {
	name           string
	isMarked, mend bool
	apply          func(log []prompt, at int) []prompt
}{
	{"high", true, true, func(log []prompt, at int) []prompt { return renumber(log, at, farTooHigh) }},
	{"a little high", true, true, func(log []prompt, at int) []prompt { return renumber(log, at, log[at+1].seq+1) }},
	{"low", true, true, func(log []prompt, at int) []prompt { return renumber(log, at+1, 1) }},
	{"as the one before", true, true, func(log []prompt, at int) []prompt { return renumber(log, at+1, log[at].seq) }},
	{"as the one after", true, true, func(log []prompt, at int) []prompt { return renumber(log, at, log[at+1].seq) }},
	{"two high", true, true, func(log []prompt, at int) []prompt {
		return renumber(log, min(at, promptCount-3), farTooHigh, farTooHigh+1)
	}},
	{"repeated line", false, true, func(log []prompt, at int) []prompt { return slices.Insert(log, at+1, log[at]) }},
	{"repeated run", false, true, func(log []prompt, at int) []prompt {
		return slices.Concat(log[:at+1], log[max(at-9, 0):])
	}},
	{"one line too many", true, false, func(log []prompt, at int) []prompt {
		return slices.Insert(log, at+1, prompt{log[at].seq, promptCount})
	}},
}

func renumber(log []prompt, at int, seqs ...int) []prompt {
	for i, seq := range seqs {
		log[at+i].seq = seq
	}
	return log
}

func TestDisorderLosesNoPromptSilently(t *testing.T) {
	// The first read from either end of a segment takes about 40 lines.
	places := []int{0, 1, 38, 39, 40, 41, 59, 60, 97, 98, 99, 100, 101, 102, 108, 159, 160, 197, 198}
	const placesEach = 3 // taken in turn, so that every place meets several disorders
	var turn int
	for _, disorder := range disorders {
		for _, widestStep := range []int{1, 4} {
			var own []int
			for range placesEach {
				own = append(own, places[turn*7%len(places)])
				turn++
			}
			t.Run(fmt.Sprintf("%s, steps to %d", disorder.name, widestStep), func(t *testing.T) {
				t.Parallel()
				for _, at := range own {
					log := disorder.apply(orderedLog(widestStep, uint64(at)), at)
					dir := writeLog(t, log)
					checkListingChangesNoPage(t, dir)
					for name, view := range viewers {
						text, failure := attempt(t, dir, view)
						if failure != "" {
							t.Fatalf("line %d, %s: %s", at, name, failure)
						}
						if isMarked(text) != disorder.isMarked {
							t.Errorf("line %d, %s: marked is %v", at, name, isMarked(text))
						}
						got := promptText.FindAllString(text, -1)
						if disorder.mend && !slices.Equal(got, allPrompts) {
							t.Errorf("line %d, %s: %d prompts, or out of order", at, name, len(got))
						}
					}
				}
			})
		}
	}
}

// checkListingChangesNoPage compares each page as it is read from where a listing found it, and as it is searched for.
func checkListingChangesNoPage(t *testing.T, dir string) {
	store := storetest.Open(t, acpmux.Kind(acpmux.Claude{}), dir)
	listing := store.Fresh(4 << 10)
	searching := store.Fresh(4 << 10)
	for _, pages := range []string{"sessions/s/pages", "sessions/s/events"} {
		for _, name := range listing.List(pages) {
			path := pages + "/" + name
			if got, want := listing.Read(path), searching.Read(path); got != want {
				t.Errorf("after a listing %s is\n%s\nin place of\n%s", path, got, want)
			}
		}
	}
}

func TestLongDisorderIsNeverSilent(t *testing.T) {
	t.Parallel()
	for _, at := range []int{0, 36, 57, 96, 100, 150, 190} {
		sixHigh := orderedLog(1, 0)
		for i := range 6 {
			sixHigh[at+i].seq = farTooHigh + i
		}
		checkNotSilent(t, fmt.Sprint("six high seqs from line ", at), sixHigh)

		log := orderedLog(1, 0)
		oldRun := slices.Insert(slices.Clone(log), at+5, log[at/2:at/2+at/4]...)
		checkNotSilent(t, fmt.Sprint("an old run repeated after line ", at), oldRun)
	}
}

func checkNotSilent(t *testing.T, what string, log []prompt) {
	dir := writeLog(t, log)
	for name, view := range viewers {
		text, failure := attempt(t, dir, view)
		got := promptText.FindAllString(text, -1)
		isLoud := failure != "" || strings.Contains(text, "out of order")
		if !isLoud && !slices.Equal(got, allPrompts) {
			t.Errorf("%s, %s: %d prompts and no mark", what, name, len(got))
		}
	}
}

func orderedLog(widestStep int, seed uint64) []prompt {
	random := rand.New(rand.NewPCG(seed, 1))
	log := make([]prompt, promptCount)
	seq := 0
	for i := range log {
		seq += 1 + random.IntN(widestStep)
		log[i] = prompt{seq, i}
	}
	return log
}

// writeLog returns the directory of a store with one session.
func writeLog(t *testing.T, log []prompt) string {
	dir := t.TempDir()
	for i, segment := range [][]prompt{log[:secondSegment], log[secondSegment:]} {
		var text strings.Builder
		for _, p := range segment {
			fmt.Fprintf(&text, `{"seq":%d,"at":1790000000000,"dir":"mux","kind":"user_message",`, p.seq)
			fmt.Fprintf(&text, `"msg":{"text":"prompt%03d %s"}}`+"\n", p.number, strings.Repeat("x", 110))
		}
		synth.WriteFile(filepath.Join(dir, fmt.Sprintf("sessions/s/events/%06d.ndjson", i+1)), text.String())
	}
	return dir
}

var (
	promptText = regexp.MustCompile(`prompt\d{3}`)
	allPrompts = func() []string {
		var all []string
		for i := range promptCount {
			all = append(all, fmt.Sprintf("prompt%03d", i))
		}
		return all
	}()
)

func isMarked(text string) bool { return strings.Contains(text, "Damaged") }

type viewer func(tree *storetest.Tree) string

var viewers = func() map[string]viewer {
	all := map[string]viewer{
		"transcript.md": func(tree *storetest.Tree) string { return tree.Read("sessions/s/whole/transcript.md") },
	}
	for dir, extension := range map[string]string{"pages": ".md", "events": ".jsonl"} {
		path := "sessions/s/" + dir
		all[dir+" listing"] = func(tree *storetest.Tree) string { return listed(tree, path) }
		all[dir+" before chain"] = func(tree *storetest.Tree) string { return tree.BeforeChain(path, extension) }
		all[dir+" after chain"] = func(tree *storetest.Tree) string { return tree.AfterChain(path, extension) }
	}
	return all
}()

func listed(tree *storetest.Tree, dir string) string {
	var text strings.Builder
	for _, name := range slices.Backward(tree.List(dir)) {
		text.WriteString(tree.Read(dir + "/" + name))
	}
	return text.String()
}

// failureCatcher keeps the error that a tree would end the test with.
type failureCatcher struct {
	testing.TB
	failure string
}

func (c *failureCatcher) Fatalf(format string, args ...any) {
	c.failure = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

// attempt returns a view of a store with small pages, or why it cannot be read.
func attempt(t *testing.T, dir string, view viewer) (text, failure string) {
	catcher := &failureCatcher{TB: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		text = view(storetest.Open(catcher, acpmux.Kind(acpmux.Claude{}), dir).Fresh(4 << 10))
	}()
	<-done
	return text, catcher.failure
}
