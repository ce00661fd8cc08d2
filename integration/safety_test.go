//go:build linux

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"acpfs/internal/synth"
)

const (
	forbidden     = "FORBIDDEN"
	forbiddenLine = `{"type":"user","sessionId":"` + chat + `","message":{"content":"` + forbidden + `"}}` + "\n"
)

func persisted(c *synth.Claude, path string) {
	c.Result(c.Call("Bash", `{"command":"dump"}`), "<persisted-output>\nOutput too large. Full output saved to: "+path+"\n\nPreview (first 2KB):\nthe preview\n</persisted-output>", false, "{}")
}

func bindMount(t *testing.T, from, to string) {
	check(t, unix.Mount(from, to, "", unix.MS_BIND, ""))
	t.Cleanup(func() { check(t, unix.Unmount(to, unix.MNT_DETACH)) })
}

func TestNothingIsReadThroughALinkAFIFOOrAMount(t *testing.T) {
	needsRoot(t)
	bothWalks(t, func(t *testing.T, wrapper []string) {
		root, c := newClaude(t)
		outside, temp := t.TempDir(), t.TempDir()
		for _, name := range []string{"file", "linked", "agent-x.jsonl", "x.txt", "tasks/x.output", "tasks/mounted.output", "x.output", "subagents/agent-x.jsonl", "tool-results/x.txt"} {
			write(t, filepath.Join(outside, name), forbiddenLine)
		}
		c.Prompt("Go.")
		good := c.Agent("", "good", `{}`)
		good.Prompt("A neighbour.")
		good.Close()
		sh(t, c.Dir, `mkdir -p subagents/workflows/wf_mounted tool-results "$2"/{tasks,other/tasks}
			traps() { ln -s "$1/file" "$2link$3"; ln "$1/linked" "$2hard$3"; mkfifo "$2fifo$3"; mkdir "$2dir$3"; touch "$2bound$3"; }
			traps "$1" subagents/agent- .jsonl; traps "$1" tool-results/ .txt; traps "$1" "$2/tasks/" .output
			ln -s "$1" subagents/workflows/wf_linked; ln -s "$1" ../linkedfolder; ln -s "$1" "$2/linked"; echo fine > "$2/tasks/good.output"
			ln -s "$1/file" ../linked.jsonl; mkfifo ../fifo.jsonl; rm subagents/agent-good.meta.json; mkfifo subagents/agent-good.meta.json`, outside, temp)
		for _, file := range []string{c.Dir + "/subagents/agent-bound.jsonl", c.Dir + "/tool-results/bound.txt", temp + "/tasks/bound.output"} {
			bindMount(t, outside+"/file", file)
		}
		bindMount(t, outside, c.Dir+"/subagents/workflows/wf_mounted")
		bindMount(t, outside+"/tasks", temp+"/other/tasks")
		for _, trap := range []string{"link", "hard", "fifo", "dir", "bound"} {
			persisted(c, c.Dir+"/tool-results/"+trap+".txt")
			c.Background(trap, "make", temp+"/tasks/"+trap+".output")
		}
		for _, path := range []string{outside + "/x.txt", "/a/linkedfolder/tool-results/x.txt", "/a/../tool-results/x.txt", "/a/" + chat + "/tool-results/../x.txt"} {
			persisted(c, path)
		}
		c.Background("x", "a linked folder", temp+"/linked/tasks/x.output")
		c.Background("mounted", "tasks/ is a mount", temp+"/other/tasks/mounted.output")
		c.Background("dots", "make", outside+"/tasks/../tasks/dots.output")
		c.Background("shape", "make", outside+"/x.output")
		c.Background("other", "another task's file", outside+"/tasks/x.output")
		c.Background("relative", "make", "tasks/relative.output")
		c.Background("../../x", "make", outside+"/tasks/x.output")
		c.Background("good", "make", temp+"/tasks/good.output")
		c.Flush()
		mnt := start(t, wrapper, "--store", root)
		c.Background("self", "make", mnt.session(chat, "processes/by-id/self/tasks/self.output"))
		c.Close()

		dir := mnt.session(chat)
		everything := sh(t, mnt.dir, `timeout 60 find . -type f -exec cat {} +`)
		lacks(t, everything, forbidden)
		equal(t, "sessions", fmt.Sprint(names(t, mnt.path("sessions"))), "["+chat+"]")
		equal(t, "trajectories", fmt.Sprint(names(t, dir+"/trajectories")), "[good index.md]")
		equal(t, "outputs", sh(t, dir, "grep . processes/by-id/*/output -H"), "processes/by-id/good/output:fine")
		for _, path := range []string{"link", "hard", "fifo", "dir", "bound", "wf_linked/x", "wf_mounted/x"} {
			equal(t, path+" exists", exists(dir+"/trajectories/"+path), false)
		}
		for id, why := range map[string]string{"link": "symbolic link", "x": "symbolic link", "hard": "hard link", "fifo": "not a regular file", "dir": "not a regular file",
			"bound": "mount point", "mounted": "mount point", "dots": "absolute path", "shape": "absolute path", "other": "absolute path", "self": "acpfs itself"} {
			contains(t, field(t, dir+"/processes/by-id/"+id+"/info.json", "outputUnavailable"), "refused: ", why)
			contains(t, read(t, mnt.log), why)
		}
	})
}

func TestSwappingInALinkNeverLeaks(t *testing.T) {
	bothWalks(t, func(t *testing.T, wrapper []string) {
		t.Parallel()
		root, c := newClaude(t)
		outside, temp := t.TempDir(), t.TempDir()
		for _, name := range []string{"file", "agent-a.jsonl", "tasks/b.output"} {
			write(t, filepath.Join(outside, name), forbiddenLine)
		}
		var swapped [][2]string
		for _, run := range []string{"", "wf_r"} {
			agent := c.Agent(run, "a", `{}`)
			agent.Prompt("allowed")
			agent.Close()
		}
		write(t, temp+"/one/tasks/a.output", "allowed")
		write(t, temp+"/two/tasks/b.output", "allowed")
		c.Background("a", "make", temp+"/one/tasks/a.output")
		c.Background("b", "make", temp+"/two/tasks/b.output")
		c.Close()
		for path, to := range map[string]string{c.Dir + "/subagents/agent-a.jsonl": "file", c.Dir + "/subagents/workflows/wf_r": "", temp + "/one/tasks/a.output": "file", temp + "/two": ""} {
			check(t, os.Symlink(filepath.Join(outside, to), path+".link"))
			swapped = append(swapped, [2]string{path, path + ".link"})
		}
		dir := start(t, wrapper, "--store", root).session(chat)
		var swaps, reads atomic.Int64
		var stop atomic.Bool
		var swapper sync.WaitGroup
		defer swapper.Wait()
		defer stop.Store(true)
		swapper.Go(func() {
			for ; !stop.Load(); time.Sleep(20 * time.Microsecond) {
				pair := swapped[swaps.Add(1)%4]
				_ = unix.Renameat2(unix.AT_FDCWD, pair[0], unix.AT_FDCWD, pair[1], unix.RENAME_EXCHANGE)
			}
		})
		within(t, 2*time.Minute, "enough has been read", func() bool {
			for range 20 {
				// These are read afresh each time, not from the kernel's cache.
				for _, file := range []string{"trajectories/a/whole/raw.jsonl", "trajectories/wf_r/a/whole/raw.jsonl", "processes/by-id/a/output", "processes/by-id/b/output"} {
					text, _ := os.ReadFile(dir + "/" + file)
					lacks(t, string(text), forbidden)
					if strings.Contains(string(text), "allowed") {
						reads.Add(1)
					}
				}
			}
			return swaps.Load() > 5000 && reads.Load() > 500
		})
	})
}

func TestALinkedProjectIsFollowedAndListedOnce(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("Here.")
	c.Close()
	elsewhere := synth.New(1).Claude(t.TempDir(), "/srv/the-real.name", "linked")
	elsewhere.Prompt("Elsewhere.")
	elsewhere.Close()
	sh(t, root+"/projects", `ln -s -- -srv-almanac again; ln -s "$1" first; ln -s "$1" second; ln -s nowhere dangling; ln -s loop loop; touch stray; ln -s "$1" ./-srv-almanac/deeper`, filepath.Dir(elsewhere.Path))
	mnt := mountStores(t, root)
	equal(t, "sessions", fmt.Sprint(names(t, mnt.path("sessions")), names(t, mnt.path("projects"))), "["+chat+" linked] [almanac the-real.name]")
}
