//go:build linux

package integration

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"acpfs/internal/synth"
)

func TestAnAppendShowsWithinASecondAndListedNamesKeepTheirBytes(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	defer c.Close()
	mnt := start(t, nil, "--store", root, "--page-bytes", "16KiB")
	dir := mnt.session(chat)
	equal(t, "an empty session", read(t, dir+"/latest.md"), "")
	seen := map[string]string{}
	for round := range 3 {
		c.Turn(2000)
		c.Call("Bash", `{"command":"sleep 9"}`) // its result never comes
		c.Title(fmt.Sprint("Round ", round))
		c.Answer(fmt.Sprint("End of round ", round))
		c.Flush()
		settle()
		for _, file := range []string{"latest.md", "events/latest.jsonl", "whole/chat.md", "whole/transcript.md", "whole/raw.jsonl"} {
			contains(t, read(t, dir+"/"+file), fmt.Sprint("End of round ", round))
		}
		equal(t, "recent/", fmt.Sprint(names(t, mnt.path("recent"))), fmt.Sprintf("[01_Round-%d]", round))
		for _, name := range names(t, dir+"/pages") {
			seen[name] = read(t, dir+"/pages/"+name)
		}
	}
	fresh := start(t, nil, "--store", root, "--page-bytes", "16KiB") // which has nothing cached
	for name, text := range seen {
		equal(t, name, read(t, dir+"/pages/"+name), text)
		equal(t, name+" on another mount", read(t, fresh.session(chat, "pages", name)), text)
	}
}

func TestALineBeingWrittenAppearsOnceItIsWhole(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	defer c.Close()
	c.Prompt("First.")
	c.Raw(`{"type":"user","uuid":"u","message":{"content":"Sec`)
	c.Flush()
	dir := mountStores(t, root).session(chat)
	before := read(t, dir+"/whole/transcript.md")
	lacks(t, before+read(t, dir+"/latest.md"), "Sec", "Damaged")
	for _, rest := range []string{`ond."}}`, "\n"} {
		c.Raw(rest)
		c.Flush()
		settle()
		equal(t, "transcript.md", read(t, dir+"/whole/transcript.md"), before+"\n## User\n\nSecond.\n")
	}
}

func TestTailFollowsAGrowingTranscriptExactly(t *testing.T) {
	t.Parallel()
	claudeRoot, c := newClaude(t)
	muxRoot := t.TempDir()
	m := synth.New(2).Mux(muxRoot, "mux", 300<<10, "")
	for c.Size < 4<<20-200<<10 { // so that it grows past a mark
		c.Turn(4000)
	}
	c.Flush()
	mnt := mountStores(t, claudeRoot, muxRoot)
	files := []string{mnt.session(chat, "whole/transcript.md"), mnt.session("mux", "whole/transcript.md"), mnt.session("mux", "whole/raw.jsonl")}
	var outputs []string
	for _, file := range files {
		out, err := os.Create(filepath.Join(t.TempDir(), "out"))
		check(t, err)
		defer out.Close()
		tail := exec.CommandContext(t.Context(), "tail", "-c", "+1", "-s", "0.01", "-f", file)
		tail.Stdout = out
		tail.Stderr = out
		outputs = append(outputs, out.Name())
		check(t, tail.Start())
		t.Cleanup(func() { _ = tail.Wait() })
	}
	for i := range 400 {
		c.Bash("make", c.Code(1000), 0)
		m.Say(m.Words(50), 7)
		if i%10 == 9 {
			m.ResendingTurn("again", 16, 4000)
		}
		c.Flush()
		m.Flush()
		time.Sleep(10 * time.Millisecond)
	}
	c.Close()
	m.Close()
	settle()
	fresh := mountStores(t, claudeRoot, muxRoot)
	for i, file := range files {
		want := read(t, strings.Replace(file, mnt.dir, fresh.dir, 1))
		within(t, 10*time.Second, "tail has caught up", func() bool { return len(read(t, outputs[i])) >= len(want) })
		equal(t, "tail printed the final "+file, read(t, outputs[i]) == want && len(want) > 100_000, true)
	}
}

func TestReplacedFilesAreNeverTorn(t *testing.T) {
	t.Parallel()
	needs(t, "jq")
	root, c := newClaude(t)
	c.Prompt("Start.")
	c.Flush()
	mnt := mountStores(t, root)
	var writer sync.WaitGroup
	writer.Go(func() {
		defer c.Close()
		for i := range 300 {
			c.Title(strings.Repeat("x", 1+i*37%190))
			c.Answer("More.")
			c.Flush()
			time.Sleep(10 * time.Millisecond)
		}
	})
	defer writer.Wait()
	versions := sh(t, mnt.session(chat), `while [ $SECONDS -lt 3 ]; do cat info.json ../../index/sessions.jsonl whole/usage.json | jq -s '.[0].title'; done | sort -u | wc -l`)
	if versions == "1" {
		t.Error("the file never changed")
	}
}

func TestLogsThatChangeUnderTheMount(t *testing.T) {
	t.Parallel()
	replace := func(t *testing.T, path, old, now string) { write(t, path, strings.ReplaceAll(read(t, path), old, now)) }
	for name, c := range map[string]struct {
		change func(t *testing.T, m *synth.Mux)
		want   string
	}{
		"compaction by rename": {func(_ *testing.T, m *synth.Mux) {
			for _, segment := range synth.Segments(m.Dir) {
				text, _ := os.ReadFile(segment)
				synth.WriteFile(segment, strings.ReplaceAll(string(text), "long output", "cut"))
			}
		}, "one cut two cut"},
		"a rewrite in place to the same size": {func(t *testing.T, m *synth.Mux) { replace(t, synth.Segments(m.Dir)[0], "one", "uno") }, "uno long output two long output"},
		"a tail cut, with its seqs used again": {func(t *testing.T, m *synth.Mux) {
			last := synth.Segments(m.Dir)[1]
			replace(t, last, "two", "a longer two")
		}, "one long output a longer two long output"},
		"a segment removed": {
			func(t *testing.T, m *synth.Mux) { check(t, os.Remove(synth.Segments(m.Dir)[1])) },
			"one long output",
		},
		"an unfinished cut": {func(t *testing.T, m *synth.Mux) { write(t, m.Dir+"/events/cut.json", `{"after":6}`) }, "one long output two"},
		"archiving": {
			func(_ *testing.T, m *synth.Mux) { synth.Archive(m.Dir) },
			"one long output two long output",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, m := newMux(t, 1<<20, "")
			for _, prompt := range []string{"one", "two"} {
				if prompt == "two" {
					m.Roll()
				}
				m.Prompt(prompt)
				m.Start("a", "make")
				m.Finish("a", "long output")
			}
			m.Close()
			dir := mountStores(t, root).session(chat)
			olds := map[*os.File]string{}
			for _, file := range []string{"latest.md", "whole/transcript.md", "whole/raw.jsonl", "whole/chat.md"} {
				opened, err := os.Open(dir + "/" + file)
				check(t, err)
				defer opened.Close()
				olds[opened] = read(t, dir+"/"+file)
			}
			c.change(t, m)
			settle()
			for _, text := range []string{markdown(t, dir), read(t, dir+"/whole/transcript.md")} {
				equal(t, "texts", loggedTexts(text), c.want)
			}
			for opened, old := range olds {
				text, err := io.ReadAll(opened)
				unchanged := err == nil && string(text) == old
				if !unchanged && !errors.Is(err, syscall.ESTALE) {
					t.Errorf("an open %s gave %v and:\n%s", opened.Name(), err, text)
				}
			}
		})
	}
}

// loggedTexts returns the lines of Markdown that are not acpfs's own, joined by spaces.
func loggedTexts(text string) string {
	var kept []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.ContainsAny(line[:1], "#`-") && !strings.Contains(line, "lder") {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, " ")
}

func TestSessionsThatMoveAppearAndGo(t *testing.T) {
	t.Parallel()
	mnt, stores := mountSamples(t)
	claude := mnt.sample(t, "04")
	codex := mnt.sample(t, "a1fd-")
	before := [3]string{markdown(t, claude), read(t, claude+"/trajectories/index.md"), markdown(t, codex)}
	deleted := mnt.sample(t, "09")
	read(t, deleted+"/latest.md")
	sh(t, stores, `mkdir claude/projects/moved; mv claude/projects/*-shop/*04* claude/projects/moved; rm claude/projects/*/*09.jsonl
		mv codex/sessions/*/*/*/*a1fd-* codex/archived_sessions`)
	settle()
	after := [3]string{markdown(t, claude), read(t, claude+"/trajectories/index.md"), markdown(t, codex)}
	equal(t, "after the move", after, before)
	equal(t, "status", field(t, codex+"/info.json", "status"), "archived")
	failsWith(t, deleted+"/latest.md", syscall.ENOENT)
	lacks(t, read(t, mnt.path("index/sessions.tsv")), filepath.Base(deleted))
}

func TestTwoFilesWithOneIDGetDistinctStableNames(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	add := func(cwd string) {
		c := synth.New(1).Claude(root, cwd, chat)
		c.Prompt("In " + cwd)
		c.Close()
	}
	add("/m")
	add("/z")
	mnt := mountStores(t, root)
	before := names(t, mnt.path("sessions"))
	equal(t, "names", fmt.Sprint(len(before), before[0]), fmt.Sprint(2, chat))
	equal(t, "on another mount", fmt.Sprint(names(t, mountStores(t, root).path("sessions"))), fmt.Sprint(before))
	add("/a")
	settle()
	equal(t, "sessions", len(names(t, mnt.path("sessions"))), 3)
	owner := read(t, mountStores(t, root).session(chat, "latest.md"))
	equal(t, "the id's owner on another mount", read(t, mnt.session(chat, "latest.md")), owner)
	contains(t, read(t, mnt.session(before[1], "latest.md")), "In /z")
	contains(t, read(t, mountStores(t, root).session(before[1], "latest.md")), "In /z")
}
