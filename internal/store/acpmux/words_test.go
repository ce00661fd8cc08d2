package acpmux_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"acpfs/internal/store/acpmux"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

// The files that the tests read.
const (
	page   = "latest.md"
	chat   = "whole/chat.md"
	events = "events/latest.jsonl"
	usage  = "whole/usage.json"
)

// counts says how often a file must have each text.
type counts map[string]int

func open(t *testing.T, dir string) *storetest.Tree {
	return storetest.Open(t, acpmux.Kind(acpmux.Claude{}), dir)
}

func expect(t *testing.T, tree *storetest.Tree, session, file string, want counts) {
	t.Helper()
	text := tree.Read("sessions/" + session + "/" + file)
	for part, times := range want {
		if got := strings.Count(text, part); got != times {
			t.Errorf("%s/%s has %q %d times, not %d", session, file, part, got, times)
		}
	}
}

func expectUsage(t *testing.T, tree *storetest.Tree, session, want string) {
	t.Helper()
	var got struct {
		InputTokens, CacheReadTokens, OutputTokens int
		Models                                     []struct{ Model string }
	}
	if err := json.Unmarshal([]byte(tree.Read("sessions/"+session+"/"+usage)), &got); err != nil {
		t.Fatal(err)
	}
	if fmt.Sprint(got) != want {
		t.Errorf("%s used %v, not %s", session, got, want)
	}
}

func TestEachAgentsFiveTurns(t *testing.T) {
	tree := open(t, storetest.Sample(t, "acpmux"))
	every := counts{
		"3 tests, 0 failures": 1, "OLD_VAT is deprecated": 1, "T-1 is open": 1, "no ticket has that key": 1,
		"### Bash": 5, "cwd": 0, "working directory": 0, "```console": 0, "````": 0, "Result of": 0,
		"+PRICE_012": 1, "+PRICE_288": 1, "PRICE_150": 0, "### Write `/home/dev/shop/NOTES.md`": 1,
		"### Read `/home/dev/shop/README.md`": 1, "removed 'stale.lock'": 1, "` asked": 2,
		"`rm -v stale.lock` allowed by the user": 1, "`rm -v orders.db` refused by the user": 1,
	}
	allButGemini := counts{
		"**Failed:** exit 3": 1, "### Plan": 2, "Replace the rate": 2, "The rate is 21 % from May.": 1,
	}
	for i, agent := range []struct {
		own   counts
		usage string
	}{
		{
			counts{"### mcp__tickets__lookup": 2, "kept in cents": 1, "### Interrupted": 2},
			"{22000 12000 750 [{gpt-5.5}]}",
		},
		{
			counts{
				"allowed by policy": 7, "Exit code": 0, "want to proceed": 0,
				"successfully": 0, "### Interrupted": 1,
			},
			"{459 45900 850 [{claude-sonnet-4-5}]}",
		},
		{counts{"allowed by policy": 9, "### Interrupted": 1}, "{310500 12000 750 [{gemini-2.5-pro}]}"},
		{
			counts{"todos": 0, "@@ -284,9": 1, "shell_metadata": 0, "successfully": 0, "### Interrupted": 1},
			"{130 13000 200 [{anthropic/claude-sonnet-4-5}]}",
		},
	} {
		session := fmt.Sprint("019b0000-0000-7000-8000-00000000000", i+1)
		expect(t, tree, session, page, every)
		expect(t, tree, session, page, agent.own)
		expectUsage(t, tree, session, agent.usage)
		if isGemini := i == 2; !isGemini { // its log has no exit code, plan or new file
			expect(t, tree, session, page, allButGemini)
			expect(t, tree, session, chat, counts{"`sh lint.sh` **failed**": 1})
		}
	}
}

func TestTheDaemonsRecords(t *testing.T) {
	tree := open(t, storetest.Sample(t, "cases/acpmux"))
	deltas := counts{"DELTA0": 1, "DELTA1": 1, "DELTA2": 1, "DELTA3": 1}
	notices := counts{
		"REFUSED": 1, "HOSTNOTICE": 1, "RECAP": 1, "FORKFAILED": 1, "UNENFORCED": 1, "MODELCHANGE": 1,
		"bypassPermissions": 1, "RETRYING": 1, "CODEXERROR": 1, "approved": 1, "declined": 1,
	}
	const task = "processes/by-id/bg-00000000000"
	for _, c := range []struct {
		session, file string
		want          counts
	}{
		{"diff-two-hunks", page, counts{"\n  -": 2, "\n  +": 2, "\n  @@": 2}},
		{"diff-big-file", page, counts{"\n  -": 1, "\n  +": 1, "Too large": 0}},
		{"deltas", page, deltas},
		{"deltas", events, deltas},
		{"deltas-and-content", page, deltas},
		{"steer", page, counts{"Result of": 0, "timed out": 1, "mid-turn": 1}},
		{"steer", chat, counts{"`make deploy` **failed**": 1}},
		{"steer-rerun", chat, counts{"also this": 1, "· mid-turn": 1, "· sent mid-turn at": 1}},
		{"senders", page, counts{
			"## User": 0, "From `lane-7`": 1, "staging table": 1, "to `s2`": 1, "From `acpmux`": 1,
		}},
		{"senders", events, counts{"user_message": 0, `"sender":"lane-7"`: 1, `"sender":"acpmux"`: 1}},
		{"questions", chat, counts{"Which database?": 1, "Postgres": 1, "\nSQLite\n": 1, "\n7001, please\n": 1}},
		{"questions", events, counts{`"text":"SQLite"`: 1, `"text":"7001, please"`: 1, "permission_decision": 2}},
		{"questions", page, counts{
			"build` refused by policy": 1, "dist` refused by policy": 1, "cache` allowed by policy": 1,
			"asked": 0, "option-1": 0, "allow_once": 0,
		}},
		{"todo", page, counts{"Write tests": 1, "modified": 0, "Result of": 0}},
		{"kinds", page, notices},
		{"kinds", page, counts{"`apt install x` approved": 1, "as root": 2, "`TOKEN` declined": 1}},
		{"kinds", chat, counts{"· queued\n\nQUEUEDTEXT": 1, "QUEUEDTEXT": 1, "never delivered · REFUSED": 1}},
		{"kinds", events, counts{
			"REFUSED": 2, "QUEUEDTEXT": 2, "HOSTNOTICE": 1, "RECAP": 1, "FORKFAILED": 1,
			"UNENFORCED": 1, "MODELCHANGE": 1, "bypassPermissions": 1, "RETRYING": 1, "CODEXERROR": 1,
			"approved": 1, "declined": 1, "TOKEN": 1, `"apt"`: 1,
		}},
		{"own-root", page, counts{"EARLIER ROOT'S ANSWER": 1, "CHAT'S OWN ANSWER": 1, "CHILD'S": 0}},
		{"own-root", "trajectories/index.md", counts{"trajectories/child/": 1, "root0": 0, "root1": 0}},
		{"daemon-task", "processes/running/bg-00000000000a/output", counts{"GET": 65, "00060": 1, "00124": 1}},
		{"daemon-task", task + "b/output", counts{"BUILDFAILED": 1}},
		{"daemon-task", task + "b/info.json", counts{`"failed"`: 1, `"exitCode": 2`: 1}},
		{"daemon-task", task + "c/info.json", counts{"refused: the task id": 1, `"outputBytes": null`: 1}},
	} {
		expect(t, tree, c.session, c.file, c.want)
	}
	expectUsage(t, tree, "usage", "{4000 96000 50 [{gpt-x}]}")
	if got := tree.List("sessions/daemon-task/" + task + "c"); fmt.Sprint(got) != "[command info.json]" {
		t.Errorf("a task whose id leads to another session has %v", got)
	}
}

func TestASubagentsTaskIsItsParents(t *testing.T) {
	tree := open(t, "testdata/made")
	expect(t, tree, "subagent", "trajectories/t/"+page, counts{"## User": 0, "## From `parent`": 1, "Count them.": 1})
}

// writeSession takes each record as "DIR KIND MESSAGE". The Nth is at N seconds.
func writeSession(root, id, meta string, records ...string) {
	var log strings.Builder
	for i, record := range records {
		parts := strings.SplitN(record, " ", 3)
		fmt.Fprintf(&log, `{"seq":%d,"at":%[1]d000,"dir":%q,"kind":%q,"msg":%s}`+"\n",
			i+1, parts[0], parts[1], parts[2])
	}
	synth.WriteFile(filepath.Join(root, "sessions", id, "session.json"), meta)
	synth.WriteFile(filepath.Join(root, "sessions", id, "events/000001.ndjson"), log.String())
}

func TestTokensCountOnce(t *testing.T) {
	root := t.TempDir()
	const first = `mux turn_result {"turnId":"a","model":"m","inputTokens":100,"cacheReadTokens":60,"outputTokens":1}`
	const second = `mux turn_result {"turnId":"b","model":"m","inputTokens":7,"outputTokens":2}`
	const totals = `"totals":{"inputTokens":100,"cacheReadTokens":60,"outputTokens":1}`
	writeSession(root, "parent", `{"harness":"codex",`+totals+`}`, first)
	writeSession(root, "fork", `{"historyFrom":{"session":"parent","throughSeq":1}}`, `mux created {}`, second)
	writeSession(root, "copy", `{"parentId":"parent","createdAt":1500}`, first, second)
	writeSession(root, "gemini", `{"harness":"gemini",`+totals+`}`, `mux turn_result {}`)
	writeSession(root, "claude", `{"harness":"claude",`+totals+`}`, `mux turn_result {}`)
	tree := open(t, root)
	expectUsage(t, tree, "parent", "{40 60 1 [{m}]}")
	expectUsage(t, tree, "fork", "{7 0 2 [{m}]}")
	expectUsage(t, tree, "copy", "{7 0 2 [{m}]}")
	expectUsage(t, tree, "gemini", "{40 60 1 []}")
	expectUsage(t, tree, "claude", "{100 60 1 []}")
}

func TestWhatIsOnNoListShows(t *testing.T) {
	root := t.TempDir()
	writeSession(root, "s", `{}`,
		`in forecast {"method":"session/update","params":{"update":{"sky":"RAIN"}}}`,
		`in agent_message_chunk {"params":{"update":{"content":{"type":"poem","verse":"ROSES"}}}}`,
		`mux queue_raced {"winner":"HARE"}`)
	want := counts{"### Unrecognised": 3, "RAIN": 1, "ROSES": 1, "HARE": 1, "records/2.json": 1}
	expect(t, open(t, root), "s", page, want)
}

func TestADeletedSessionsTaskHasNoOutput(t *testing.T) {
	root := t.TempDir()
	writeSession(root, "s", `{}`, `mux process_update {"process":{"id":"s/a","taskId":"a","origin":"daemon_task"}}`)
	synth.WriteFile(root+"/bg/s/.generation", "new")
	synth.WriteFile(root+"/bg/s/a.json", `{"generation":"old"}`)
	synth.WriteFile(root+"/bg/s/a.out.0", "theirs")
	expect(t, open(t, root), "s", "processes/by-id/a/info.json", counts{"a deleted session's": 1})
}
