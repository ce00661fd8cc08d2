//go:build linux

package integration

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

var (
	changesSeed  = flag.Uint64("changes.seed", 1, "the seed of the changes that are made to cached stores")
	changesSteps = flag.Int("changes.steps", 9, "how many are made to each store")
)

// changingStore is a store that was written in full and then cut back, so that its files can grow again.
type changingStore struct {
	t      *testing.T
	random *rand.Rand
	root   string
	files  []*changingFile
	edits  int
}

type changingFile struct {
	path  string
	whole string
}

func newChangingStore(t *testing.T, random *rand.Rand, root string) *changingStore {
	s := &changingStore{t: t, random: random, root: root}
	check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			s.files = append(s.files, &changingFile{path, read(t, path)})
		}
		return err
	}))
	for _, f := range s.files {
		if strings.HasSuffix(f.path, ".jsonl") {
			s.cutAtLine(f, len(f.whole)*9/10)
		}
	}
	return s
}

func (s *changingStore) cutAtLine(f *changingFile, near int) {
	end := strings.LastIndexByte(read(s.t, f.path)[:near], '\n') + 1
	check(s.t, os.Truncate(f.path, int64(end)))
}

// pick favours the large files, which have the most sections.
func (s *changingStore) pick() *changingFile {
	a, b := s.files[s.random.IntN(len(s.files))], s.files[s.random.IntN(len(s.files))]
	if len(a.whole) > len(b.whole) {
		return a
	}
	return b
}

// change makes one change, and says what it was.
func (s *changingStore) change() string {
	f := s.pick()
	name := filepath.Base(f.path)
	if !exists(f.path) {
		write(s.t, f.path, f.whole)
		return "restore " + name
	}
	size := int(stat(s.t, f.path).Size)
	switch s.random.IntN(12) {
	case 0, 1, 2:
		s.grow(f, size)
		return "append to " + name
	case 3:
		s.edit(f)
		return "edit " + name
	case 4, 5:
		keepingMtime(s.t, f.path, func() { s.edit(f) })
		return "edit, with its mtime restored, " + name
	case 6:
		s.edit(f)
		s.grow(f, size)
		return "edit and append to " + name
	case 7:
		s.cutAtLine(f, s.random.IntN(size+1))
		return "truncate " + name
	case 8:
		keepingMtime(s.t, f.path, func() {
			synth.WriteFile(f.path, read(s.t, f.path))
			s.edit(f)
		})
		return "replace by an edited copy " + name
	case 9, 10:
		s.move(f)
		return "move " + name
	default:
		check(s.t, os.Remove(f.path))
		return "delete " + name
	}
}

// grow may stop inside a line, as a client that is writing does.
func (s *changingStore) grow(f *changingFile, size int) {
	more := f.whole[size:]
	if s.random.IntN(2) == 0 {
		more = more[:s.random.IntN(len(more)+1)]
	}
	writeAt(s.t, f.path, size, more)
}

// Only a string has a word between spaces, so the JSON stays sound.
var editable = regexp.MustCompile(` [a-z]{4}[a-z]* |"output_tokens":[1-8]`)

func (s *changingStore) edit(f *changingFile) {
	text := read(s.t, f.path)
	from := s.random.IntN(len(text) + 1)
	found := editable.FindStringIndex(text[from:])
	if found == nil {
		return
	}
	s.edits++
	if at := from + found[0]; text[at] == ' ' {
		writeAt(s.t, f.path, at+1, fmt.Sprintf("ZQ%02d", s.edits%100))
	} else {
		writeAt(s.t, f.path, from+found[1]-1, "9")
	}
}

// move renames the folder below the store's own that holds a file: a project, a year or a session.
func (s *changingStore) move(f *changingFile) {
	parts := strings.Split(strings.TrimPrefix(f.path, s.root+"/"), "/")
	from := filepath.Join(s.root, parts[0], parts[1])
	to := from + "0"
	check(s.t, os.Rename(from, to))
	for _, moved := range s.files {
		if rest, isBelow := strings.CutPrefix(moved.path, from+"/"); isBelow {
			moved.path = filepath.Join(to, rest)
		}
	}
}

func claudeWithSideFiles(t *testing.T, size int64) string {
	root, c := newClaude(t)
	for part := int64(1); part <= 2; part++ {
		output := fmt.Sprint(c.Dir, "/tool-results/", part, ".txt")
		write(t, output, c.Words(20_000))
		persisted(c, output)
		c.Background(fmt.Sprint("task", part), "make watch", "/nonexistent/task.output")
		c.Edit("/srv/almanac/tide.go", int(part), c.Words(40), c.Words(40))
		for c.Size < size*part/2 {
			c.Turn(4000)
		}
		c.Ended(fmt.Sprint("task", part), "make watch", "/nonexistent/task.output", 0)
	}
	agent := c.Agent("", "helper", `{"description":"Count the tides in the table"}`)
	agent.Turn(4000)
	agent.Close()
	c.Close()
	return root
}

func codexOfSize(t *testing.T, size int64) string {
	root, c := newCodexThread(t)
	for c.Size < size {
		c.Turn(4000)
	}
	c.Close()
	return root
}

func muxOfSize(t *testing.T, size int64) string {
	root, m := newMux(t, size/3, "")
	for len(synth.Segments(m.Dir)) < 3 || m.Size < size/4 {
		m.Turn(4000)
		m.Flush()
	}
	m.Close()
	return root
}

func TestNoChangeToAStoreLeavesTheCacheStale(t *testing.T) {
	t.Parallel()
	const short, severalSections = 400 << 10, 9 << 20
	tests := map[string]func(*testing.T){}
	for i, store := range []struct {
		kind  string
		write func(*testing.T, int64) string
		size  int64
	}{
		{"claude", claudeWithSideFiles, short}, {"claude", claudeWithSideFiles, short}, {"claude", claudeWithSideFiles, severalSections},
		{"codex", codexOfSize, short}, {"codex", codexOfSize, severalSections},
		{"acpmux", muxOfSize, short}, {"acpmux", muxOfSize, severalSections},
	} {
		tests[fmt.Sprint(i, " ", store.kind)] = func(t *testing.T) {
			random := rand.New(rand.NewPCG(*changesSeed, uint64(i)))
			checkChanges(newChangingStore(t, random, store.write(t, store.size)))
		}
	}
	atOnce(t, tests)
}

// checkChanges asks the same few commands before and after each change, so that their answers are in the cache.
func checkChanges(s *changingStore) {
	a := newAccount(s.t, s.root)
	commands := slices.Clone(everyView)
	for range *changesSteps {
		// Only if the files are old both before and after a change does stat alone have to show it.
		waits := []int{0, 0, 0, 0, 0, 1, 2, 2}[s.random.IntN(8)]
		if waits > 0 {
			s.t.Log("wait")
			waitUntilTrusted()
		}
		s.random.Shuffle(len(commands), func(i, j int) { commands[i], commands[j] = commands[j], commands[i] })
		asked := [][]string{commands[0], {"grep", "ZQ[0-9]"}}
		for _, command := range asked {
			a.run(command...)
		}
		s.t.Log(s.change())
		if waits > 1 {
			s.t.Log("wait")
			waitUntilTrusted()
		}
		for _, command := range asked {
			a.compare(command...)
		}
	}
}

// These changes keep every size and mtime.
func TestTheQuietestEditsAreSeen(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T){}
	seesEdit := func(t *testing.T, root string, age, edit func()) {
		a := newAccount(t, root)
		age()
		contains(t, a.run("grep", "glaze").stdout, "the glaze crazes")
		a.run("cat", "index/sessions.tsv", "sessions/*/whole/outline.md", "sessions/*/whole/transcript.md")
		edit()
		age()
		contains(t, a.compare("grep", "glaze"), "the glaze shines")
		a.compare("cat", "index/sessions.tsv", "sessions/*/whole/outline.md", "sessions/*/whole/transcript.md")
	}
	bothAges(tests, "a closed section", func(t *testing.T, age func()) {
		root, c := newClaude(t)
		for c.Size < 1<<20 {
			c.Turn(4000)
		}
		c.Prompt("Why the glaze crazes")
		for c.Size < 5<<20 {
			c.Turn(4000)
		}
		c.Close()
		seesEdit(t, root, age, func() { overwrite(t, c.Path, "crazes", "shines") })
	})
	bothAges(tests, "a side file", func(t *testing.T, age func()) {
		root, c := newClaude(t)
		output := c.Dir + "/tool-results/kiln.txt"
		write(t, output, c.Words(5000)+"\nthe glaze crazes\n")
		c.Prompt("Fire it.")
		persisted(c, output)
		c.Close()
		seesEdit(t, root, age, func() { overwrite(t, output, "crazes", "shines") })
	})
	bothAges(tests, "a row of OpenCode's", func(t *testing.T, age func()) {
		root := t.TempDir()
		o := generate.NewOpenCode(synth.New(1), root)
		defer o.Close()
		o.Session("ses_1", "/srv/kiln")
		o.Turn(1000)
		o.Prompt("Why the glaze crazes")
		o.Turn(1000)
		seesEdit(t, root, age, func() { o.Exec(`UPDATE part SET data = replace(data, 'crazes', 'shines')`) })
	})
	atOnce(t, tests)
}

// claudeWithSecret has secretWord far from both ends of a log.
func claudeWithSecret(t *testing.T) (root string, c *synth.Claude) {
	root, c = newClaude(t)
	t.Cleanup(c.Close)
	for turn := range 40 {
		c.Turn(4000)
		if turn == 20 {
			c.Prompt("My key is " + secretWord)
		}
	}
	c.Flush()
	return root, c
}

func TestTextThatLeavesAStoreLeavesTheCache(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T){}
	listing := []string{"cat", "index/sessions.tsv"}
	search := []string{"grep", "-c", "e"}
	leaves := func(t *testing.T, root string, age, remove func(), next []string) {
		a := newAccount(t, root)
		age()
		contains(t, a.run("grep", secretWord).stdout, secretWord)
		a.run("cat", "index/sessions.tsv", "sessions/*/whole/outline.md", "sessions/*/whole/chat.md")
		equal(t, "the cache has the word at first", a.cacheHoldsSecret(), true)
		remove()
		equal(t, "status", a.run(next...).status, 0)
		equal(t, "the cache still has the word", a.cacheHoldsSecret(), false)
	}
	blank := strings.Repeat("x", len(secretWord))
	removals := map[string]func(t *testing.T, c *synth.Claude){
		"deleted":   func(t *testing.T, c *synth.Claude) { check(t, os.Remove(c.Path)) },
		"truncated": func(t *testing.T, c *synth.Claude) { check(t, os.Truncate(c.Path, 0)) },
		"edited":    func(t *testing.T, c *synth.Claude) { overwrite(t, c.Path, secretWord, blank) },
		"replaced": func(t *testing.T, c *synth.Claude) {
			synth.WriteFile(c.Path, strings.ReplaceAll(read(t, c.Path), secretWord, "[removed by its owner]"))
		},
	}
	for name, remove := range removals {
		bothAges(tests, name, func(t *testing.T, age func()) {
			root, c := claudeWithSecret(t)
			leaves(t, root, age, func() { remove(t, c) }, listing)
		})
	}
	// A listing reads only a log's ends, so it takes a search to notice these two.
	bothAges(tests, "edited and appended to", func(t *testing.T, age func()) {
		root, c := claudeWithSecret(t)
		leaves(t, root, age, func() {
			overwrite(t, c.Path, secretWord, blank)
			c.Turn(100)
			c.Flush()
		}, search)
	})
	tests["a deleted side file"] = func(t *testing.T) {
		root, c := newClaude(t)
		output := c.Dir + "/tool-results/env.txt"
		write(t, output, "KEY="+secretWord+"\n")
		c.Prompt("Show it.")
		persisted(c, output)
		c.Close()
		leaves(t, root, waitUntilTrusted, func() { check(t, os.Remove(output)) }, search)
	}
	bothAges(tests, "a deleted session of OpenCode's", func(t *testing.T, age func()) {
		root := t.TempDir()
		o := generate.NewOpenCode(synth.New(1), root)
		defer o.Close()
		o.Session("ses_kept", "/srv/kiln")
		o.Turn(100)
		o.Session("ses_gone", "/srv/kiln")
		o.Prompt("My key is " + secretWord)
		o.Answer("Noted.")
		leaves(t, root, age, func() { o.Exec(`DELETE FROM session WHERE id = 'ses_gone'`) }, listing)
	})
	atOnce(t, tests)
}
