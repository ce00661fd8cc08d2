//go:build linux

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"acpfs/internal/synth"
)

func TestProcessesComeOnceEachWhileTheTableChanges(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 256<<10, "")
	defer m.Close()
	for i := range 3000 {
		m.Process(fmt.Sprint("b", i), "make "+m.Words(m.IntN(300)), "running", "")
	}
	m.Flush()
	dir := mountStores(t, root).session(chat, "processes")
	var ids []string
	for cursor := "first"; ; cursor = "after-" + ids[len(ids)-1] {
		text := read(t, dir+"/"+cursor+",bytes=8KiB,limit=100.jsonl")
		if text == "" {
			break
		}
		equal(t, "within the budget", len(text) <= 8<<10, true)
		for _, p := range decodeLines[process](t, text) {
			equal(t, "row", p.ID, fmt.Sprint(chat, "/b", len(ids)))
			equal(t, "state", p.State, map[bool]string{true: "exited", false: "running"}[len(ids) == 2000])
			ids = append(ids, filepath.Base(p.ID))
		}
		if cursor == "first" {
			m.Process("b0", "make", "exited", "")
			m.Process("b2000", "make", "exited", "")
			m.Process("b3000", "make", "running", "")
			m.Flush()
			settle()
		}
	}
	equal(t, "rows", len(ids), 3001)
	equal(t, "listed rows", sh(t, dir, "cat 0*.jsonl | wc -l; ls by-id | wc -l; ls running | wc -l; readlink running/b1; grep -c ' running ' ps.txt"),
		"3001\n3001\n2999\n../by-id/b1\n2999")
	equal(t, "limit is capped", target(t, dir+"/first,limit=5000,bytes=16MiB.jsonl"), "1-1000,limit=5000,bytes=16MiB.jsonl")
	for _, name := range []string{"after-b9999.jsonl", "after-.jsonl", "first,limit=0.jsonl", "first,limit=x.jsonl", "3001-3002.jsonl", "running/b0/command"} {
		failsWith(t, dir+"/"+name, syscall.ENOENT)
	}
	failsWith(t, dir+"/1-1001,bytes=16MiB.jsonl", syscall.EFBIG)
}

func TestARowTooLargeForItsPageKeepsItsIdentity(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 8<<20, "")
	defer m.Close()
	huge := strings.Repeat("x", 16<<20)
	m.Process("small", "make", "running", "")
	m.Process("huge", huge, "running", "")
	m.Process("grows", "make", "running", "")
	m.Flush()
	dir := mountStores(t, root).session(chat, "processes")
	name := names(t, dir)[0]
	rows := decodeLines[process](t, read(t, dir+"/"+name))
	stub := rows[1]
	equal(t, "stub", fmt.Sprintln(stub.ID, stub.SessionID, stub.ToolCallID, stub.TaskID, stub.State,
		stub.StartedAt > 0, stub.Command, stub.Omitted.Reason, stub.Omitted.Bytes > 16<<20),
		fmt.Sprintln(chat+"/huge", chat, "t-huge", "huge", "running", true, "", "too_large", true))
	equal(t, "the command is whole", read(t, dir+"/by-id/huge/command") == huge+"\n", true)

	m.Process("small", strings.Repeat("y", 60<<10), "exited", "")
	m.Process("grows", strings.Repeat("z", 100<<10), "exited", "")
	m.Flush()
	settle()
	rows = decodeLines[process](t, read(t, dir+"/"+name))
	equal(t, "an outgrown range stubs its largest rows",
		fmt.Sprint(rows[0].Omitted == nil, rows[2].Omitted != nil), "true true")
}

func TestTheTableIsFoldedAsAcpmuxFoldsIt(t *testing.T) {
	root, m := newMux(t, 8<<20, "")
	report := func(call, task, rest string) {
		m.Update("background_task_update", fmt.Sprintf(`"toolCallId":%q,"taskId":%q,"command":"run %[1]s",%[3]s`, call, task, rest))
	}
	report("t1", "b", `"state":"running"`)
	report("t1", "b", `"state":"failed","exitCode":3,"summary":"broke"`)
	report("t1", "b", `"state":"completed"`)
	report("t2", "b", `"state":"stopped"`)
	report("t3", "", `"state":"running"`)
	m.UpdateWithMeta("background_task_update", `"toolCallId":"t4","taskId":"c","state":"stopped"`, `"endedBy":"harness_exit"`)
	m.Record("mux", "exited", `{"code":1}`)
	report("t5", "d", `"state":"running"`)
	m.Close()
	dir := mountStores(t, root).session(chat)
	var got []string
	for _, p := range decodeLines[process](t, read(t, dir+"/processes/first.jsonl")) {
		got = append(got, filepath.Base(p.ID)+" "+p.State)
	}
	equal(t, "rows", strings.Join(got, ", "), "b failed, b-2 killed, t3 lost, c lost, d running")
	equal(t, "detail", field(t, dir+"/processes/by-id/b/info.json", "detail"), "broke")
	contains(t, withoutTimes(markdown(t, dir)), "### Process `run t1` is running\n\nIn the background: `processes/by-id/b/info.json`", "### Process `run t1` ended\n\n**Failed**, exit 3")
}

func TestCommandsThatSubagentsStartAreInTheTable(t *testing.T) {
	root, c := newClaude(t)
	output := filepath.Join(t.TempDir(), "tasks", "sub.output")
	write(t, output, "from the agent\n")
	c.Prompt("Go.")
	agent := c.Agent("", "a1", `{}`)
	agent.Prompt("Serve.")
	agent.Background("sub", "serve", output)
	agent.Bash("cat notes", "Command running in background with ID: quoted. And so on.\nMore notes.", 0)
	agent.Close()
	c.Background("own", "build", "/nowhere/tasks/own.output")
	c.Ended("sub", "Serve", output, 4)
	c.Close()
	dir := mountStores(t, root).session(chat, "processes")
	rows := decodeLines[process](t, read(t, dir+"/first.jsonl"))
	equal(t, "rows", fmt.Sprintln(len(rows), rows[0].Command, rows[0].SubagentSessionID,
		rows[0].State, *rows[0].ExitCode, *rows[0].OutputBytes, rows[1].State),
		"2 serve a1 failed 4 15 unknown\n")
	equal(t, "why", field(t, dir+"/by-id/own/info.json", "outputUnavailable"), "the output file is gone")
	equal(t, "no output", fmt.Sprint(names(t, dir+"/by-id/own")), "[command info.json]")
}

func TestAnAgentsCommandMayEndFarIntoALongLog(t *testing.T) {
	root, c := newClaude(t)
	c.Background("first", "build", "/nowhere/tasks/first.output")
	for c.Size < 18<<20 { // more than is read before changes are applied
		c.Turn(40_000)
	}
	agent := c.Agent("", "a1", `{}`)
	agent.Background("sub", "serve", "/nowhere/tasks/sub.output")
	agent.Close()
	c.Background("last", "test", "/nowhere/tasks/last.output")
	c.Ended("sub", "Serve", "/nowhere/tasks/sub.output", 4)
	c.Ended("first", "Build", "/nowhere/tasks/first.output", 0)
	c.Close()
	var got []string
	for _, row := range decodeLines[process](t, read(t, mountStores(t, root).session(chat, "processes/first.jsonl"))) {
		got = append(got, row.Command+" "+row.State)
	}
	equal(t, "rows", strings.Join(got, ", "), "build exited, serve failed, test unknown")
}

func TestOutputIsReadByRangeAndFollowed(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 8<<20, "")
	tasks := filepath.Join(t.TempDir(), "tasks")
	growing := synth.NewLog(tasks + "/grows.output")
	defer growing.Close()
	sh(t, tasks, "truncate -s 400G huge.output; echo the end >> huge.output")
	m.Process("huge", "yes", "running", tasks+"/huge.output")
	m.Process("grows", "make", "running", growing.Path)
	m.Close()
	mnt := mountStores(t, root)
	dir := mnt.session(chat, "processes", "running")
	mnt.readsAtMost(t, 4<<20, "the end of 400 GB", func() {
		equal(t, "tail", sh(t, dir, "tail -c 8 huge/output"), "the end")
	})
	mnt.staysUnder(t, 40)

	tail := exec.CommandContext(t.Context(), "bash", "-c", `head -n 100 < <(exec tail -s 0.01 --pid $$ -f "$0")`, dir+"/grows/output")
	var got, want strings.Builder
	tail.Stdout = &got
	tail.WaitDelay = time.Second
	check(t, tail.Start())
	time.Sleep(300 * time.Millisecond)
	for i := range 100 {
		fmt.Fprintln(&want, "line", i)
		growing.Line("line %d", i)
		growing.Flush()
		time.Sleep(10 * time.Millisecond)
	}
	check(t, tail.Wait())
	equal(t, "followed", got.String(), want.String())
}

func TestOnePageExaminesOnlyItsOwnOutputFiles(t *testing.T) {
	root, m := newMux(t, 8<<20, "")
	tasks := filepath.Join(t.TempDir(), "tasks")
	for i := range 500 {
		write(t, fmt.Sprint(tasks, "/b", i, ".output"), "x")
		m.Process(fmt.Sprint("b", i), "make", "exited", fmt.Sprint(tasks, "/b", i, ".output"))
	}
	m.Close()
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	check(t, err)
	watcher := os.NewFile(uintptr(watch), "inotify")
	defer watcher.Close()
	_, err = unix.InotifyAddWatch(watch, tasks, unix.IN_OPEN)
	check(t, err)
	sh(t, mountStores(t, root).session(chat, "processes"), "ls . by-id; cat ps.txt after-b99,limit=3.jsonl")
	buffer := make([]byte, 1<<20)
	n, err := watcher.Read(buffer)
	check(t, err)
	var opened []string
	for rest := buffer[:n]; len(rest) > 0; {
		size := unix.SizeofInotifyEvent + int((*unix.InotifyEvent)(unsafe.Pointer(&rest[0])).Len)
		opened = append(opened, strings.TrimRight(string(rest[unix.SizeofInotifyEvent:size]), "\x00"))
		rest = rest[size:]
	}
	equal(t, "opened", fmt.Sprint(opened), "[b100.output b101.output b102.output]")
}

func TestReadingPagesKeepsALargeProcessTable(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	for i := range 4000 {
		c.Background(fmt.Sprint("b", i), "make", "")
	}
	c.Close()
	other := synth.New(2).Claude(root, "/srv/almanac", "other")
	for range 100 {
		other.Turn(4000)
	}
	other.Close()
	settings := filepath.Join(t.TempDir(), "config.toml")
	write(t, settings, "[cache]\ntables = \"1 MiB\"\n") // less than the table
	mnt := start(t, nil, "--store", root, "--config", settings)
	equal(t, "rows", len(names(t, mnt.session(chat, "processes/by-id"))), 4000)
	for i, page := range names(t, mnt.session("other", "pages")) {
		read(t, mnt.session("other", "pages", page))
		if i == 1 {
			time.Sleep(time.Second) // until the session is looked at afresh
		}
		mnt.readsAtMost(t, 64<<10, "a row after a page", func() {
			equal(t, "command", read(t, mnt.session(chat, fmt.Sprint("processes/by-id/b", i, "/command"))), "make\n")
		})
	}
}
