//go:build linux

package integration

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"acpfs/internal/synth"
)

func open(t *testing.T, path string) *os.File {
	t.Helper()
	file, err := os.Open(path)
	check(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

// rest reads a descriptor up to the next end of file.
func rest(t *testing.T, file *os.File) string {
	t.Helper()
	text, err := io.ReadAll(file)
	check(t, err)
	return string(text)
}

func statSize(t *testing.T, file *os.File) int64 {
	t.Helper()
	info, err := file.Stat()
	check(t, err)
	return info.Size()
}

func touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

// withOutput returns a store whose session has a background command, b1, and that one's output.
func withOutput(t *testing.T) (root string, c *synth.Claude, output *synth.Log) {
	root, c = newClaude(t)
	output = synth.NewLog(t.TempDir() + "/tasks/b1.output")
	t.Cleanup(c.Close)
	t.Cleanup(output.Close)
	output.Raw(strings.Repeat("an earlier hit on crazing\n", 4000))
	output.Flush()
	c.Background("b1", "make", output.Path)
	c.Flush()
	return root, c, output
}

func TestADescriptorMeetsTheEndOnceAndStatKeepsUpWithIt(t *testing.T) {
	t.Parallel()
	root, c, output := withOutput(t)
	mnt := mountStores(t, root)
	for _, name := range []string{"whole/transcript.md", "whole/raw.jsonl", "processes/by-id/b1/output"} {
		file := open(t, mnt.session(chat, name))
		opened := statSize(t, file)
		seeker := open(t, mnt.session(chat, name))
		mapper := open(t, mnt.session(chat, name))
		c.Prompt("Later " + name)
		c.Flush()
		output.Line("Later %s", name)
		output.Flush()
		time.Sleep(250 * time.Millisecond) // less than the kernel keeps other attributes
		equal(t, "the first end of "+name, int64(len(rest(t, file))), opened)
		var more string
		within(t, 5*time.Second, "the append is read", func() bool {
			more = rest(t, file)
			return more != ""
		})
		contains(t, more, "Later "+name)
		size := statSize(t, file)
		equal(t, "the size of "+name, size, opened+int64(len(more)))

		// tail seeks by the size that it is given, and a mapping has no end to meet.
		last := make([]byte, len(more))
		_, err := seeker.ReadAt(last, opened)
		check(t, err)
		equal(t, "after a seek", string(last), more)
		mapped, err := syscall.Mmap(int(mapper.Fd()), 0, int(size), syscall.PROT_READ, syscall.MAP_PRIVATE)
		check(t, err)
		equal(t, "in a mapping", string(mapped[opened:]), more)
		check(t, syscall.Munmap(mapped))
	}
}

func TestAGrepThatTheMountShowsAsAJobEnds(t *testing.T) {
	t.Parallel()
	root, _, output := withOutput(t)
	sh(t, mountStores(t, root).dir, `ulimit -f 16384; grep -r crazing . >> "$1"`, output.Path)
	if size := sizeOf(output.Path); size < 200_000 || size > 4<<20 {
		t.Errorf("the output has %d bytes", size)
	}
}

// followed is a session whose log is kept in some new way, and a way to add to it after that.
type followed struct {
	root, id string
	change   func()
	add      func(prompt string)
}

func followedClaude(t *testing.T, change func(path string) (now string)) followed {
	root, c := newClaude(t)
	for range 10 {
		c.Turn(3000)
	}
	c.Close()
	reopen := func() { *c.Log = *synth.NewLog(change(c.Path)) }
	return followed{root, chat, reopen, func(prompt string) {
		c.Prompt(prompt)
		c.Close()
	}}
}

func followedCodex(t *testing.T, change func(root, path string)) followed {
	root := t.TempDir()
	c := synth.New(1).Codex(root, "/srv/shop", 0, "")
	for range 10 {
		c.Turn(3000)
	}
	c.Close()
	return followed{root: root, id: c.ID, change: func() { change(root, c.Path) }}
}

func followedMux(t *testing.T, change func(dir string)) followed {
	root, m := newMux(t, 20_000, "")
	for range 10 {
		m.Turn(3000)
	}
	m.Roll()
	m.Close()
	write(t, m.Dir+"/log-stamp", "2")
	return followed{root: root, id: chat, change: func() { change(m.Dir) }}
}

func TestALogWithTheSameBytesIsTheSameLog(t *testing.T) {
	t.Parallel()
	sessions := map[string]followed{
		"touched": followedClaude(t, func(path string) string {
			touch(path)
			return path
		}),
		"moved": followedClaude(t, func(path string) string {
			sh(t, filepath.Dir(path), `mkdir ../moved; mv "$1" ../moved`, path)
			return filepath.Join(path, "../../moved", filepath.Base(path))
		}),
		"copied": followedClaude(t, func(path string) string {
			synth.WriteFile(path, read(t, path))
			return path
		}),
		"archived by Codex": followedCodex(t, func(root, path string) {
			sh(t, root, `mkdir archived_sessions; mv "$1" archived_sessions`, path)
		}),
		"compressed by Codex":  followedCodex(t, func(_, path string) { compressFile(t, path) }),
		"a segment compressed": followedMux(t, func(dir string) { compressFile(t, synth.Segments(dir)[0]) }),
		"a segment frozen":     followedMux(t, func(dir string) { freeze(t, synth.Segments(dir)[0]) }),
		"archived by acpmux":   followedMux(t, synth.Archive),
	}
	for name, s := range sessions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mnt := start(t, nil, "--store", s.root, "--page-bytes", "8KiB")
			dir := mnt.session(s.id)
			listed := names(t, dir+"/pages")
			follower := open(t, dir+"/whole/transcript.md")
			text := rest(t, follower)
			raw := open(t, dir+"/whole/raw.jsonl")
			logged := read(t, dir+"/whole/raw.jsonl")
			printed := synth.NewLog(t.TempDir() + "/out")
			printed.Close()
			tail := exec.CommandContext(t.Context(), "bash", "-c", `exec tail -c +1 -s 0.01 -f "$0" &> "$1"`,
				follower.Name(), printed.Path)
			check(t, tail.Start())
			t.Cleanup(func() { _ = tail.Wait() })
			within(t, 10*time.Second, "tail has started", func() bool { return read(t, printed.Path) == text })

			s.change()
			equal(t, "raw.jsonl, at once", rest(t, raw), logged)
			settle()
			equal(t, "the pages", fmt.Sprint(names(t, dir+"/pages")), fmt.Sprint(listed))
			for _, page := range listed {
				read(t, dir+"/pages/"+page)
			}
			equal(t, "what the change added", rest(t, follower), "")
			if s.add != nil {
				s.add("Still there?")
				settle()
				more := rest(t, follower)
				contains(t, more, "Still there?")
				text += more
			}
			equal(t, "transcript.md", read(t, dir+"/whole/transcript.md"), text)
			within(t, 10*time.Second, "tail printed just that", func() bool { return read(t, printed.Path) == text })
		})
	}
}

func TestOneChangedByteIsARewrite(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"in place":      `printf X | dd of="$1" bs=1 seek="$2" conv=notrunc status=none`,
		"in a new file": `sed -i s/secret/Xecret/ "$1"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, c := newClaude(t)
			c.Bash("make", c.Code(300_000), 0)
			c.Prompt("A secret.")
			c.Bash("make", c.Code(300_000), 0)
			c.Close()
			path := mountStores(t, root).session(chat, "whole/transcript.md")
			follower := open(t, path)
			contains(t, rest(t, follower), "A secret.")
			sh(t, root, script, c.Path, fmt.Sprint(strings.Index(read(t, c.Path), "secret")))
			settle()
			contains(t, read(t, path), "A Xecret.")
			_, err := io.ReadAll(follower)
			contains(t, fmt.Sprint(err), syscall.ESTALE.Error())
		})
	}
}

// withSideFiles returns a session of several sections, the first of which has two side files.
func withSideFiles(t *testing.T) (root string, c *synth.Claude, sideFiles []string) {
	root, c = newClaude(t)
	for _, name := range []string{"one", "two"} {
		path := strings.TrimSuffix(c.Path, ".jsonl") + "/tool-results/" + name + ".txt"
		write(t, path, strings.Repeat("all of "+name+"\n", 1000))
		preview := "<persisted-output>\nFull output saved to: " + path + "\n\nPreview (2KB):\nall\n</persisted-output>"
		c.Result(c.Call("Bash", `{"command":"make"}`), preview, false, "{}")
		sideFiles = append(sideFiles, path)
	}
	for c.Size < 4<<20+100<<10 {
		c.Turn(20_000)
	}
	c.Flush()
	t.Cleanup(c.Close)
	return root, c, sideFiles
}

func TestAnOpenTranscriptKeepsItsSideFiles(t *testing.T) {
	t.Parallel()
	root, c, sideFiles := withSideFiles(t)
	path := mountStores(t, root).session(chat, "whole/transcript.md")
	before := read(t, path)
	contains(t, before, "all of one", "all of two")
	follower := open(t, path)
	check(t, os.Remove(sideFiles[0]))
	write(t, sideFiles[1], strings.Repeat("ALL OF TWO\n", 1000))
	c.Prompt("Later.")
	c.Flush()
	settle()
	equal(t, "what was there", rest(t, follower), before)
	contains(t, rest(t, follower), "Later.")
	check(t, follower.Close())
	within(t, 10*time.Second, "a new reader sees the change", func() bool {
		now := read(t, path)
		return strings.Contains(now, "one.txt, which is gone") && strings.Contains(now, "ALL OF TWO")
	})
}

func TestDescriptorsReadToTheirEndAfterASessionIsDeleted(t *testing.T) {
	t.Parallel()
	claude, _, _ := withSideFiles(t)
	for name, root := range map[string]string{"claude": claude, "acpmux": followedMux(t, nil).root} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other := mountStores(t, root).session(chat)
			mnt := mountStores(t, root)
			descriptors := func() (count int) {
				dir := fmt.Sprintf("/proc/%d/fd/", mnt.process.Pid)
				for _, name := range names(t, dir) {
					// The cache's index and notes stay open from their first use.
					if file, _ := os.Readlink(dir + name); !strings.Contains(file, "/.cache/acpfs/") {
						count++
					}
				}
				return count
			}
			idle := descriptors()
			pages := names(t, mnt.session(chat, "pages"))
			wanted := map[*os.File]string{}
			for _, name := range []string{
				"whole/transcript.md", "whole/raw.jsonl", "whole/chat.md", "records/1.json", "records/1.md",
				"pages/" + pages[len(pages)-1], "latest.md",
			} {
				wanted[open(t, mnt.session(chat, name))] = read(t, other+"/"+name)
			}
			sh(t, root, "rm -r ./*/*")
			settle()
			failsWith(t, mnt.session(chat, "whole/transcript.md"), syscall.ENOENT)
			for file, text := range wanted {
				equal(t, "the size of "+file.Name(), statSize(t, file), int64(len(text)))
				equal(t, file.Name(), rest(t, file), text)
				check(t, file.Close())
			}
			within(t, 10*time.Second, "nothing is held", func() bool { return descriptors() <= idle })
		})
	}
}

func TestOpenFilesLeaveDescriptorsForReading(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 1<<20, "")
	for i := range 400 {
		m.Roll()
		m.Prompt(fmt.Sprint("Prompt ", i))
	}
	m.Close()
	mnt := start(t, []string{"bash", "-c", `ulimit -n 256; exec "$@"`, "-"}, "--store", root)
	file := open(t, mnt.session(chat, "whole/transcript.md"))
	equal(t, "prompts", strings.Count(rest(t, file), "Prompt "), 400)
	contains(t, read(t, mnt.session(chat, "whole/raw.jsonl")), "Prompt 0", "Prompt 399")
}
