//go:build linux

package integration

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func target(t *testing.T, path string) string {
	t.Helper()
	target, err := os.Readlink(path)
	check(t, err)
	return target
}

func stat(t *testing.T, path string) *syscall.Stat_t {
	t.Helper()
	var st syscall.Stat_t
	check(t, syscall.Stat(path, &st))
	return &st
}

func TestNamesAndOptions(t *testing.T) {
	root, m := newMux(t, 64<<10, "")
	for range 100 {
		m.Turn(4000)
	}
	m.Close()
	dir := mountStores(t, root).session(chat)
	pages, events := dir+"/pages/", dir+"/events/"
	first := names(t, pages)[0]
	equal(t, "latest.md", target(t, dir+"/latest.md"), "pages/"+first)
	equal(t, "the cursor has no rank", "0001_"+target(t, pages+"latest.md"), first)
	for _, alias := range []string{first[5:], "9999_" + first[5:]} {
		equal(t, "one inode for a page's names", stat(t, pages+alias).Ino, stat(t, pages+first).Ino)
	}
	equal(t, "nlink", stat(t, pages+first).Nlink, 1)
	equal(t, "mtime is the newest record's", stat(t, events+"latest.jsonl").Mtim.Nano(), m.Now.UnixNano())
	if size := len(read(t, dir+"/latest.md")); size < 100<<10 || size > 128<<10 {
		t.Errorf("latest.md has %d bytes", size)
	}

	equal(t, "a forward target", target(t, events+"after-0,limit=3.jsonl"), "1-3,limit=3,fold=off.jsonl")
	equal(t, "limit", len(decodeLines[line](t, read(t, events+"before-5,limit=2.jsonl"))), 2)
	for _, l := range decodeLines[line](t, read(t, events+"latest,kinds=tool_call+plan.jsonl")) {
		equal(t, "kinds", l.Kind, "tool_call")
	}
	chatPage := read(t, pages+"latest,chat,bytes=8KiB.md")
	contains(t, chatPage, "\n- Bash `go test", ",chat,bytes=8KiB.md`")
	lacks(t, chatPage, "```")

	for _, end := range []string{
		pages + "before-1.md",
		pages + fmt.Sprint("after-", m.Seq, ".md"),
		events + "before-0.jsonl",
	} {
		equal(t, end, fmt.Sprint(stat(t, end).Size, stat(t, end).Mode&syscall.S_IFMT == syscall.S_IFREG), "0 true")
	}
	for _, name := range []string{"latest", "latest.jsonl", "newest.md", "before-.md", "before--1.md", "5-4.md", "0-4.md", "latest,.md", "latest,bytes=1KiB.md",
		"latest,bytes=17MiB.md", "latest,limit=0.md", "latest,fold=off.md", "latest,limit=1,limit=2.md", fmt.Sprint("1-", m.Seq+1, ".md")} {
		failsWith(t, pages+name, syscall.ENOENT)
	}
	failsWith(t, pages+fmt.Sprint(m.Seq, "-", m.Seq+1, ".md"), syscall.ENOENT)
	failsWith(t, pages+fmt.Sprint("1-", m.Seq, ".md"), syscall.EFBIG)
	failsWith(t, events+"1-4,limit=3.jsonl", syscall.EFBIG)

	equal(t, "a record as logged", read(t, dir+"/records/5.json"), strings.SplitAfter(loggedLines(t, m.Dir), "\n")[4])
	contains(t, read(t, dir+"/records/4.md"), "### Result of Bash `go test -run")
	failsWith(t, dir+fmt.Sprint("/records/", m.Seq+1, ".md"), syscall.ENOENT)
	for _, err := range []error{
		os.Remove(pages + first),
		os.WriteFile(dir+"/new", nil, 0o600),
		os.Chmod(dir, 0o777),
		os.Truncate(dir+"/info.json", 0),
	} {
		contains(t, fmt.Sprint(err), "read-only file system")
	}
}

func TestTheWholeReaderInTheManual(t *testing.T) {
	root, c := newClaude(t)
	for range 20 {
		c.Turn(2000)
	}
	c.Close()
	dir := mountStores(t, root).session(chat, "events")
	equal(t, "lines", sh(t, dir, `o=,bytes=32KiB; n=latest
		{ while p=$(readlink "$n$o.jsonl"); do cat "$p" || exit; n=before-${p%%-*}; done; cat "$n$o.jsonl"; } | sort | uniq | wc -l`),
		fmt.Sprint(strings.Count(read(t, c.Path), "\n")))
}

func TestARecordTooLargeForAPageIsAStub(t *testing.T) {
	root, m := newMux(t, 8<<20, "")
	m.Prompt("Dump it.")
	m.Start("dump", "dump -all")
	m.Finish("dump", "the head\n"+m.Code(3<<20)+"the tail\n")
	m.Say("Done.", 5)
	m.Close()
	dir := mountStores(t, root).session(chat)
	contains(t, read(t, dir+"/latest.md"), "Dump it.", "### Bash `dump -all`", "MiB, in full at `records/4.md`. Its head and tail:", "  the head\n", "MiB left out …]\n", "  the tail\n", "Done.")
	equal(t, "records", fmt.Sprint(names(t, dir+"/records")), "[4.md]")
	stub := events(t, dir)[3].Msg
	equal(t, "stub", fmt.Sprint(*stub.Omitted, stub.ToolCallID, " ", stub.Status),
		fmt.Sprintf("{too_large records/4.json %d}dump completed", len(read(t, dir+"/records/4.json"))-1))
	for _, whole := range []string{"/records/4.md", "/whole/transcript.md"} {
		equal(t, whole+" has it all", len(read(t, dir+whole)) > 3<<20, true)
	}
}

func TestAResultReadsTheSameWithoutItsCall(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("Check it.")
	c.Bash("go vet ./...", "table.go:88: unreachable code", 1)
	c.Edit("/srv/table.go", 88, "old", "new")
	c.Close()
	dir := mountStores(t, root).session(chat)
	together := read(t, dir+"/latest.md")
	apart := chain(t, dir+"/pages", ",limit=1.md", true)
	for i, heading := range map[int]string{2: "### Result of Bash `go vet ./...`", 4: "### Result of Edit `/srv/table.go`"} {
		_, result, found := strings.Cut(apart[i].text, " · called on an older page\n")
		contains(t, apart[i].text, heading)
		result, _, _ = strings.Cut(result, "\n---\n")
		equal(t, "marked as called earlier", found && len(result) > 20, true)
		contains(t, together, result)
	}
}

func TestEachToolHasItsForm(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("Go.")
	for _, call := range [][2]string{
		{"Read", `{"file_path":"/a.go","offset":10,"limit":5}`},
		{"Write", `{"file_path":"/b.py","content":"print(1)\n"}`},
		{"Edit", `{"file_path":"/c.go","old_string":"a\nb\nc","new_string":"a\nB\nc"}`},
		{"Grep", `{"pattern":"fo+","path":"src","glob":"*.go"}`},
		{"Glob", `{"pattern":"**/*.md"}`},
		{"Bash", `{"command":"cat <<E\nhello\nE","description":"Say hello"}`},
		{"TodoWrite", `{"todos":[{"content":"One","status":"completed"},{"content":"Two","status":"in_progress"}]}`},
		{"mcp__db__query", `{"query":"select 1","limit": [1, 2],"note":"two\nlines"}`},
	} {
		c.Call(call[0], call[1])
	}
	c.Close()
	text := markdown(t, mountStores(t, root).session(chat))
	contains(t, withoutTimes(text), "### Read `/a.go`\n\nLines 10 to 14\n", "### Write `/b.py`\n\n  ```py\n  print(1)\n  ```\n",
		"### Edit `/c.go`\n\n  ```diff\n   a\n  -b\n  +B\n   c\n  ```\n", "### Grep `fo+`\n\nIn `src`, `*.go`\n", "### Glob `**/*.md`\n",
		"### Bash `cat <<E…`\n\n  ```sh\n  cat <<E\n  hello\n  E\n  ```\n\n*Say hello*\n", "### Plan\n\n- [x] One\n- [ ] Two *(in progress)*\n",
		"### mcp__db__query `select 1`\n\n  ```text\n  limit: [1,2]\n  note:\n  two\n  lines\n  ```\n")
}

func TestAcpmuxEventsThatAReaderSees(t *testing.T) {
	root, m := newMux(t, 8<<20, `"title":"Plans","sessionEnv":{"TOKEN":"s3cret"},"composerDraft":"s3cret","harnessArgv":["s3cret"],"totals":{"costUsd":1.5,"outputTokens":7}`)
	m.Prompt("Plan it.")
	m.Update("agent_thought_chunk", `"content":{"type":"text","text":"Hmm."}`)
	m.Update("agent_message_chunk.replay", `"content":{"type":"text","text":"REPLAYED"}`)
	m.Update("plan", `"entries":[{"content":"Look","status":"pending"}]`)
	m.Update("tool_call", `"toolCallId":"e","title":"Edit","kind":"edit","rawInput":{}`)
	m.Record("mux", "permission_request", `{"permissionId":"p","request":{"toolCall":{"title":"Edit a.go"}}}`)
	m.Record("mux", "permission_decision", `{"permissionId":"p","outcome":{"outcome":"selected","optionId":"allow"}}`)
	m.Update("tool_call_update", `"toolCallId":"e","status":"completed","content":[{"type":"diff","path":"/a.go","oldText":"x","newText":"y"}],"rawInput":{"file_path":"/a.go"}`)
	m.Update("tool_call", `"toolCallId":"p","kind":"execute","rawInput":{"command":["ls","a b"]}`)
	m.Update("tool_call_update", `"toolCallId":"p","_meta":{"terminal_output":{"data":"in"}}`)
	m.Update("tool_call_update", `"toolCallId":"p","status":"failed","_meta":{"terminal_output":{"data":"crements"},"terminal_exit":{"exit_code":2}}`)
	m.Say("First try.", 4)
	m.Record("mux", "message_superseded", `{"oldMessageId":"m","newMessageId":"n"}`)
	m.Update("compaction", `"state":"completed"`)
	m.Record("mux", "turn_error", `{"error":"out of credit"}`)
	m.Record("mux", "turn_result", `{"status":"failed","errorText":"out of credit"}`)
	m.Close()
	dir := mountStores(t, root).session(chat)
	for _, file := range []string{"/latest.md", "/whole/transcript.md"} {
		text := withoutTimes(read(t, dir+file))
		contains(t, text, "> *Thinking:* Hmm.", "### Plan\n\n- [ ] Look", "Edit `/a.go`", "  -x\n  +y\n", "### Permission `Edit a.go` asked", "### Permission `Edit a.go` answered by the user · allow",
			"### Bash `ls 'a b'`\n\n**Failed:** exit 2\n\n  ```text\n  increments\n", "First try.\n\n### Superseded", "### Compacted")
		equal(t, "errors", strings.Count(text, "out of credit"), 1)
		lacks(t, text, "REPLAYED")
	}
	equal(t, "cost", field(t, dir+"/whole/usage.json", "costUsd"), "1.5")
	equal(t, "private fields", try(t, dir+"/../..", "grep -r s3cret .").status, 1)
}

func withoutTimes(text string) string { return timePattern.ReplaceAllString(text, "") }

var timePattern = regexp.MustCompile(` · (\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\dZ?`)
