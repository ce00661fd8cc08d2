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

// standIn starts a process that only waits, with output as its standard output if it is not "".
func standIn(t *testing.T, output string) *exec.Cmd {
	cmd := exec.Command("sleep", "600")
	if output != "" {
		write(t, output, "listening\n")
		file, err := os.OpenFile(output, os.O_WRONLY|os.O_APPEND, 0)
		check(t, err)
		defer file.Close()
		cmd.Stdout = file
	}
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return cmd
}

// signOf returns where Claude Code would leave its sign of life as this process, and the sign.
func signOf(t *testing.T, root string, client *exec.Cmd) (path, sign string) {
	pid := client.Process.Pid
	ticks := strings.Fields(read(t, fmt.Sprintf("/proc/%d/stat", pid)))[21]
	namespace, err := os.Readlink("/proc/self/ns/pid")
	check(t, err)
	const form = `{"pid":%d,"sessionId":%q,"procStart":%q,"pidDomain":"linux::%s","status":"busy"}`
	return fmt.Sprintf("%s/sessions/%d.json", root, pid), fmt.Sprintf(form, pid, chat, ticks, namespace)
}

// becomes waits for a field of a JSON file to have a value.
func becomes(t *testing.T, path, key, want string) {
	t.Helper()
	within(t, 5*time.Second, key+" is "+want, func() bool {
		return fmt.Sprint(decode[map[string]any](t, read(t, path))[key]) == want
	})
}

func TestAClaudeSessionHasAStatusWhileItsClientLives(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	c.Prompt("Go.")
	c.Close()
	client := standIn(t, "")
	path, sign := signOf(t, root, client)
	write(t, strings.TrimSuffix(path, "json")+"0a1b.key", sign) // which would count if it were read
	m := mountStores(t, root)
	info := m.session(chat, "info.json")
	becomes(t, info, "status", "<nil>")

	write(t, path, strings.Replace(sign, "busy", "idle", 1))
	becomes(t, info, "status", "idle")
	contains(t, read(t, m.path("index/sessions.jsonl")), `"status":"idle"`)
	for _, stale := range []*strings.Replacer{
		strings.NewReplacer(`"procStart":"`, `"procStart":"1`),
		strings.NewReplacer("pid:[", "pid:[1"),
		strings.NewReplacer("linux::", "linux:another-machine:"),
	} {
		write(t, path, sign)
		becomes(t, info, "status", "busy")
		write(t, path, stale.Replace(sign))
		becomes(t, info, "status", "<nil>")
	}

	write(t, path, sign)
	becomes(t, info, "status", "busy")
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))) // as one from before a reboot
	becomes(t, info, "status", "<nil>")

	write(t, path, sign)
	becomes(t, info, "status", "busy")
	check(t, client.Process.Kill()) // and not reaped, so its pid and start still match
	becomes(t, info, "status", "<nil>")
}

func TestAClaudeCommandRunsWhileItHoldsItsOutput(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	tasks := filepath.Join(t.TempDir(), chat, "tasks")
	c.Prompt("Serve.")
	for _, task := range []string{"bserves", "bleft", "bended"} {
		c.Background(task, "serve", tasks+"/"+task+".output")
	}
	c.Ended("bended", "serve", tasks+"/bended.output", 0)
	c.Close()
	server := standIn(t, tasks+"/bserves.output")
	standIn(t, tasks+"/bended.output")
	standIn(t, filepath.Join(t.TempDir(), "another-session/tasks/bleft.output"))
	dir := mountStores(t, root).session(chat, "processes")
	equal(t, "running", sh(t, dir, "ls running; cat running/*/output; grep -c ' running ' ps.txt"),
		"bserves\nlistening\n1")
	becomes(t, dir+"/by-id/bleft/info.json", "state", "unknown")

	check(t, server.Process.Kill())
	becomes(t, dir+"/by-id/bserves/info.json", "state", "unknown")
	equal(t, "still running", len(names(t, dir+"/running")), 0)
}

func TestALostCommandRunsWhileItHoldsItsOutput(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	output := filepath.Join(t.TempDir(), chat, "tasks/bserves.output")
	c.Prompt("Serve.")
	c.Background("bserves", "serve", output)
	const onResume = "<task-notification>\n<task-id>bserves</task-id>\n<status>stopped</status>\n" +
		"<summary>It did not finish.</summary>\n</task-notification>"
	c.Chain("user", `"origin":{"kind":"task-notification"},"message":{"role":"user","content":`+synth.Quote(onResume)+`}`)
	c.Close()
	server := standIn(t, output)
	dir := mountStores(t, root).session(chat, "processes")
	equal(t, "running", sh(t, dir, "ls running"), "bserves")
	info := dir + "/by-id/bserves/info.json"
	for _, ofAnEnd := range []string{"endedAt", "reason", "detail"} {
		becomes(t, info, ofAnEnd, "<nil>")
	}

	check(t, server.Process.Kill())
	becomes(t, info, "state", "lost")
	becomes(t, info, "detail", "It did not finish.")
}

func TestAMonitorRunsWithItsClientUntilItExpires(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	client := standIn(t, "")
	path, sign := signOf(t, root, client)
	write(t, path, sign)
	monitor := func(task string, limit time.Duration) {
		call := c.Call("Monitor", `{"command":"tail -f orders"}`)
		c.Now = c.Now.Add(-time.Minute) // so that the limit below counts from before now
		details := fmt.Sprintf(`{"taskId":%q,"timeoutMs":%d}`, task, limit.Milliseconds())
		c.Result(call, "Monitor started (task "+task+", expires in a while).", false, details)
	}
	monitor("bearlier", 0)
	c.Now = time.Now().UTC()
	monitor("bexpired", time.Second)
	c.Now = time.Now().UTC()
	monitor("bwatches", time.Hour)
	c.Close()
	dir := mountStores(t, root).session(chat, "processes")
	equal(t, "monitors", sh(t, dir, "ls by-id | wc -l; ls running"), "3\nbwatches")
	check(t, client.Process.Kill())
	becomes(t, dir+"/by-id/bwatches/info.json", "state", "unknown")
}

func TestACodexThreadAndItsCommandsRunWhileItsLockIsHeld(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	c := synth.New(1).Codex(root, "/srv/almanac", 0, "")
	leaveRunning := func(id string) {
		c.Append("response_item",
			`{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"serve\"}","call_id":"c`+id+`"}`)
		output := synth.Quote("Wall time: 1 seconds\nProcess running with session ID " + id + "\nOutput:\n")
		c.Append("response_item", `{"type":"function_call_output","call_id":"c`+id+`","output":`+output+`}`)
	}
	path := filepath.Join(root, "thread-writer-locks", c.ID+".lock")
	write(t, path, "")
	check(t, os.Chtimes(path, time.Time{}, c.Now)) // left by the client that started the first command
	c.Prompt("Serve.")
	leaveRunning("11")
	c.Now = time.Now().UTC()
	leaveRunning("22")
	c.Close()
	dir := mountStores(t, root).session(c.ID)
	becomes(t, dir+"/info.json", "status", "<nil>")
	becomes(t, dir+"/processes/by-id/22/info.json", "state", "unknown")

	lock, err := os.Open(path)
	check(t, err)
	defer lock.Close()
	check(t, unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB))
	becomes(t, dir+"/info.json", "status", "running")
	becomes(t, dir+"/processes/by-id/22/info.json", "state", "running")
	equal(t, "running", sh(t, dir, "ls processes/running"), "22")

	check(t, unix.Flock(int(lock.Fd()), unix.LOCK_UN))
	becomes(t, dir+"/info.json", "status", "<nil>")
	becomes(t, dir+"/processes/by-id/22/info.json", "state", "unknown")
}
