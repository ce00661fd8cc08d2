//go:build linux

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"acpfs/internal/synth"
)

// liveClaude starts a stand-in for a Claude Code client that has a session open, and returns how to change its status.
func liveClaude(t *testing.T, root, id, status string) (client *exec.Cmd, setStatus func(string)) {
	client = standIn(t, "")
	path, sign := signOf(t, root, client)
	setStatus = func(status string) { write(t, path, strings.NewReplacer(chat, id, "busy", status).Replace(sign)) }
	setStatus(status)
	return client, setStatus
}

// lockHolder starts a process that holds a file's lock until it is killed.
func lockHolder(t *testing.T, path string) *exec.Cmd {
	write(t, path, "")
	lock, err := os.Open(path)
	check(t, err)
	defer lock.Close()
	check(t, unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB))
	holder := exec.Command("sleep", "600")
	holder.ExtraFiles = []*os.File{lock}
	check(t, holder.Start())
	t.Cleanup(func() { reap(holder) })
	return holder
}

func reap(process *exec.Cmd) {
	_ = process.Process.Kill()
	_ = process.Wait()
}

// liveRows returns the title, status, need and call of each live session.
func liveRows(t *testing.T, args ...string) string {
	t.Helper()
	return sh(t, "/", `{ acpfs sessions --live "$@" || test $? = 1; } | cut -f5- | tr '\t' '|'`, args...)
}

// bashCall is a Claude Code line in which the agent runs a command, and bashResult the one in which that ends.
func bashCall(command string) string {
	const line = `{"type":"assistant","uuid":%[1]q,"message":{"role":"assistant","content":` +
		`[{"type":"tool_use","id":%[1]q,"name":"Bash","input":{"command":%[1]q}}]}}` + "\n"
	return fmt.Sprintf(line, command)
}

func bashResult(command string) string {
	const line = `{"type":"user","uuid":"r%s","message":{"role":"user","content":` +
		`[{"type":"tool_result","tool_use_id":%[1]q,"content":"ok"}]}}` + "\n"
	return fmt.Sprintf(line, command)
}

func TestWhoIsWaitingForMe(t *testing.T) {
	t.Parallel()
	needs(t, "rg", "jq")
	root := t.TempDir()
	put := func(id string, day int, title, work string) {
		writeDated(t, root+"/projects/p/"+id+".jsonl", spoken("/p", january(day), title)+work, january(day))
	}
	put("s-000asks", 1, "Clean up", bashCall("ls")+bashResult("ls")+bashCall("rm -r build")+bashCall("make"))
	put("s-000done", 2, "Say hello", bashCall("interrupted"))
	put("s-00works", 3, "Run the tests", bashCall("go test"))
	put("s-0thinks", 4, "Think", bashCall("left open")+spoken("/p", january(5), "Again"))
	put("s-00ended", 6, "Long over", bashCall("never ended"))
	asker, setStatus := liveClaude(t, root, "s-000asks", "waiting")
	liveClaude(t, root, "s-000done", "idle")
	liveClaude(t, root, "s-00works", "busy")
	liveClaude(t, root, "s-0thinks", "busy")

	equal(t, "rows", liveRows(t, "--store", root),
		"Clean up|waiting|answer|Bash rm -r build\nSay hello|idle|prompt|\nThink|busy||\nRun the tests|busy||Bash go test")
	equal(t, "with a word", liveRows(t, "--store", root, "go test"), "Run the tests|busy||Bash go test")
	equal(t, "the recipe", sh(t, "/",
		`acpfs sessions --store "$1" --live --json | jq -r 'select(.waitsFor == "answer") | "\(.title): \(.call)"'`, root),
		"Clean up: Bash rm -r build")
	contains(t, onTerminal(t, 60, "--store", root, "--live"),
		"waiting  p        Clean up\n    waits for your answer: Bash rm -r build\n-000done")

	mnt := mountStores(t, root)
	equal(t, "links", sh(t, mnt.dir, "ls live | xargs"),
		"busy_Run-the-tests_-00works busy_Think_-0thinks idle_Say-hello_-000done waiting_Clean-up_-000asks")
	equal(t, "rg", sh(t, mnt.dir, "rg -Ll 'rm -r build' . | wc -l"), "1")
	equal(t, "find", sh(t, mnt.dir, "find live -type f | wc -l"), "0")
	equal(t, "grep", sh(t, "/", `acpfs grep --store "$1" -l 'Clean up|Long over' live | cut -d/ -f2`, root), "s-000asks")

	lists := func(name string) bool { return strings.Contains(sh(t, mnt.dir, "ls live"), name) }
	setStatus("busy")
	within(t, 5*time.Second, "the status changes", func() bool { return lists("busy_Clean-up") })
	reap(asker)
	within(t, 5*time.Second, "a killed client leaves", func() bool { return !lists("Clean-up") })
	equal(t, "killed", liveRows(t, "--store", root, "clean"), "")
	equal(t, "an old name", sh(t, mnt.dir, "readlink live/waiting_Clean-up_-000asks"), "../sessions/s-000asks")
	equal(t, "nobody's name", try(t, mnt.dir, "test -e live/waiting_Clean-up_12345678").status, 1)
}

func TestALiveCodexThreadWaitsOnceItsTurnHasEnded(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	thread := func(seed uint64, title string, at time.Time, hasEnded bool) *exec.Cmd {
		c := synth.New(seed).Codex(root, "/srv/almanac", 0, "")
		c.Now = at
		c.Prompt(title)
		c.Append("response_item",
			`{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"make\"}","call_id":"c1"}`)
		if hasEnded {
			c.Append("event_msg", `{"type":"task_complete"}`)
		}
		c.Close()
		return lockHolder(t, filepath.Join(root, "thread-writer-locks", c.ID+".lock"))
	}
	now := time.Now().UTC()
	thread(1, "Works", now.Add(2*time.Minute), false)
	thread(2, "Done", now.Add(time.Minute), true)
	thread(3, "Resumed", now.Add(-time.Hour), false)
	reap(thread(4, "Killed", now, false))
	equal(t, "rows", liveRows(t, "--store", root),
		"Done|running|prompt|\nResumed|running|prompt|\nWorks|running||Bash make")
}

func TestAnAcpmuxSessionIsLiveOnlyWhileItsDaemonIs(t *testing.T) {
	t.Parallel()
	root, claude := t.TempDir(), t.TempDir()
	writeDated(t, claude+"/projects/p/inner.jsonl", spoken("/p", january(1), "Inner"), january(1))
	liveClaude(t, claude, "inner", "busy")
	source := synth.New(1)
	for _, status := range []string{"waiting", "ready", "running", "idle", "disconnected", "closed"} {
		meta := fmt.Sprintf(`"status":%q,"title":"Chat"`, status)
		if status == "running" {
			meta += `,"agentSessionId":"inner"`
		}
		m := source.Mux(root, status, 1<<20, meta)
		m.Prompt("Go.")
		m.Start("c1", "make")
		if status == "waiting" {
			m.Start("c2", "rm -r build")
			m.Record("mux", "permission_request",
				`{"permissionId":"q1","request":{"toolCall":{"toolCallId":"c2","title":"rm -r build"},"options":[]}}`)
		}
		m.Close()
	}
	stores := []string{"--store", root, "--store", claude}
	const alone = "Inner|busy||"
	equal(t, "no daemon", liveRows(t, stores...), alone)

	daemon := lockHolder(t, root+"/daemon.lock")
	const working = "Chat|ready|prompt|\nChat|running||Bash make"
	equal(t, "a daemon", liveRows(t, stores...), "Chat|waiting|answer|rm -r build\n"+working)
	equal(t, "links", sh(t, "/", `acpfs ls "$@" live | xargs`, stores...),
		"ready_Chat_ready running_Chat_running waiting_Chat_waiting")

	check(t, os.Chtimes(root+"/sessions/waiting/session.json", time.Time{}, january(1)))
	equal(t, "an earlier daemon's status", liveRows(t, stores...), working)
	reap(daemon)
	equal(t, "a dead daemon", liveRows(t, stores...), alone)
}

func TestListingLiveSessionsReadsOnlyTheEndsOfALog(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("Begin.")
	for c.Size < 30<<20 { // all in one turn
		c.Result(c.Call("Bash", `{"command":"make"}`), strings.Repeat("ok\n", 2000), false, "{}")
	}
	c.Close()
	liveClaude(t, root, chat, "busy")
	for _, command := range []string{"ls live", "sessions --live"} {
		if read := bytesRead(t, `acpfs --store "$1" `+command+` | grep busy`, root); read > c.Size/8 {
			t.Errorf("%s read %d bytes of %d", command, read, c.Size)
		}
	}
}
