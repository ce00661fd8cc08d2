package claude_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"acpfs/internal/store/claude"
	"acpfs/internal/testkit/storetest"
)

// wording is what a session must and must not show.
type wording struct {
	// said has, for words, how the heading above them starts once its time is taken out. They
	// are in chat.md and on the pages, once each.
	said   map[string]string
	chat   []string // also in chat.md
	shown  []string // on the pages, once each
	hidden []string
}

var headingTime = regexp.MustCompile(` · [\d:Z -]{8,20}( |$)`)

func headingAbove(text, words string) string {
	before, _, _ := strings.Cut(text, words)
	heading, _, _ := strings.Cut(before[strings.LastIndex(before, "\n## ")+1:], "\n")
	return strings.TrimSpace(headingTime.ReplaceAllString(heading, " "))
}

func (w wording) check(t *testing.T, tree *storetest.Tree, session string) {
	t.Helper()
	body := func(file string) string {
		text := tree.Read("sessions/" + session + "/whole/" + file)
		return text[max(strings.Index(text, "\n##"), 0):] // less the title
	}
	pages := body("transcript.md")
	chat := body("chat.md")
	for words, want := range w.said {
		for _, text := range []string{pages, chat} {
			if got := headingAbove(text, words); got != "## "+want || strings.Count(text, words) != 1 {
				t.Errorf("%q shows %d times, under %q; want once, under %q",
					words, strings.Count(text, words), got, want)
			}
		}
	}
	for _, words := range w.chat {
		if !strings.Contains(chat, words) {
			t.Errorf("chat.md lacks %q", words)
		}
	}
	unindented := strings.ReplaceAll(pages, "\n  ", "\n") // as code blocks are indented
	for _, words := range w.shown {
		if n := strings.Count(unindented, words); n != 1 {
			t.Errorf("%q shows %d times, want once", words, n)
		}
	}
	for _, words := range w.hidden {
		if strings.Contains(pages+chat, words) {
			t.Errorf("%q shows", words)
		}
	}
	if t.Failed() {
		t.Log(pages)
	}
}

type (
	said = map[string]string
	list = []string
)

const (
	refusing  = "User · refusing a call"
	approving = "User · approving a call"
	midTurn   = "User · mid-turn"
)

func TestWordsOfTheFeatureSamples(t *testing.T) {
	const id = "fea70000-0000-4000-8000-0000000000"
	tree := storetest.Open(t, claude.Kind, storetest.Sample(t, "features/claude"))
	for session, want := range map[string]wording{
		id + "01": {
			said: said{
				"No percentages, we keep everything in cents.": refusing,
				"Fine, but leave the tests alone.":             approving,
			},
			chat:   list{"Store the discount in percent.", "Store the discount in cents.", "Plan approved"},
			hidden: list{"want to proceed", "You can now start coding", "Approved Plan"},
		},
		id + "09": {chat: list{"Give every voucher a serial number."}},
		"bd8ff0a9-00ed-4495-a2ec-5dc50f56ff93": {
			said:   said{"Give every voucher a serial number.": "User"},
			hidden: list{"If you need specific details"},
		},
		id + "02": {
			said: said{
				"Never touch the cache on a Friday.":    refusing,
				"And keep it out of git.":               approving,
				"Then use bankers rounding everywhere.": approving,
				"\nDollar only\n":                       "User · answering a question · Which currency do we show?",
				"Customers collect it themselves.":      "User · answering a question · Which carrier do we use?",
			},
			chat:   list{"We go with Euro only.", "We go with Bike courier."},
			hidden: list{"want to proceed", "Read the answers carefully", "completed with no output"},
		},
		id + "03": {
			said: said{
				"Deploy to production right now.": "User · blocked",
				"Deploys are frozen this week.":   "From `hook` · UserPromptSubmit",
				"Wiping is not allowed here.":     "From `hook` · mid-turn · PreToolUse:Bash",
				"The linter wants a docstring.":   "From `hook` · mid-turn · PostToolUse:Write",
				"Run the tests before you stop.":  "From `hook` · mid-turn · Stop",
			},
			hidden: list{"The sprint ends on Tuesday."},
		},
		id + "04": {
			said: said{
				"First line of the pasted log": "User", "Last line of the pasted log": "User",
				"Also empty the bin.": midTurn,
			},
			chat:   list{"SHOP-7 the total is negative", "taken back · queued at 11:34:01"},
			hidden: list{"pasted_content", "past tense", "house checklist", "Launching skill"},
		},
		id + "05": {
			said: said{"Order nine was refunded": "From `monitor` · Order feed"},
			shown: list{
				"Twelve red mugs", "blue teapots", "[Image: image/png", "note: Counted on Friday.",
				"The supplier is closed.", "### Process `Order feed` ended", "### TaskUpdate `1`",
			},
			hidden: list{"task-id", "<event>", `{"note"`},
		},
		id + "06": {
			said:   said{"Two prices are out of date.": "From `pricer` · Prices"},
			hidden: list{"teammate-message", "idle_notification", "This came from another", "internal metadata"},
		},
		id + "06/trajectories/apricer-2d0ae6fa1877b00d": {
			said:   said{"Check the prices and report to the lead.": "From `team-lead` · Price check"},
			hidden: list{"## User", `"success"`},
		},
		id + "10": {
			said: said{
				"Leave room for the mugs.": "From `driver` · mid-turn",
				"The van leaves at noon.":  "From `driver`",
			},
			hidden: list{"cross-session-message", "This came from another"},
		},
		id + "07": {chat: list{"## From `timer`", "a scheduled prompt\n\nCheck whether the build is green."}},
	} {
		t.Run(session, func(t *testing.T) { want.check(t, tree, session) })
	}
}

func TestWordsOfEachSpeaker(t *testing.T) {
	tree := storetest.Open(t, claude.Kind, "testdata/speakers")
	for session, want := range map[string]wording{
		"advisor-result": {shown: list{"Cool below 573 degrees slowly"}},
		"answers": {
			said: said{"Eight, and hold it for an hour": "User · answering a question · Which cone?"},
			chat: list{"the usual"}, hidden: list{"You can now continue"},
		},
		"channel-prompt": {
			said:   said{"Has the kiln cooled": "User · through a channel · plugin:telegram:telegram someone"},
			hidden: list{"<channel"},
		},
		"document": {
			said:  said{"Bisque to 1000 degrees": "User"},
			shown: list{"[Document: manual.pdf, application/pdf"}, hidden: list{"[Image"},
		},
		"hook-block":      {said: said{"glaze.py has a tab.": "From `hook` · mid-turn · PostToolUse:Write"}},
		"nudge":           {said: said{"had no visible output": "From `Claude Code`"}},
		"peer-message":    {said: said{"The glaze table is migrated": "From `helper`"}, hidden: list{"cross-session"}},
		"queue-only":      {said: said{"Use the small kiln for this one.": midTurn}},
		"rejection-words": {said: said{"Move the old recipes": refusing}, hidden: list{"want to proceed"}},
		"replay":          {said: said{"What next?": "User", "Wedge the clay": "Assistant"}, hidden: list{"Rewound"}},
		"synthetic-reply": {hidden: list{"No response requested."}},
		"teammate":        {said: said{"All twelve tiles": "From `tester` · Report"}, hidden: list{"<teammate"}},
	} {
		t.Run(session, func(t *testing.T) { want.check(t, tree, session) })
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(encoded))
}

// The lines of a made log are the members that matter, with no braces.

func user(text string, more ...string) string {
	return strings.Join(append(more, `"type":"user","message":{"content":`+quoted(text)+`}`), ",")
}

func reply(block string) string {
	return `"type":"assistant","message":{"id":"m","model":"first-model","content":[` + block + `]}`
}

func call(name, input string) string {
	return reply(`{"type":"tool_use","id":"t","name":"` + name + `","input":` + input + `}`)
}

func result(text string, failed bool, more ...string) string {
	block := fmt.Sprintf(`{"type":"tool_result","tool_use_id":"t","is_error":%t,"content":%s}`, failed, quoted(text))
	return strings.Join(append(more, `"type":"user","message":{"content":[`+block+`]}`), ",")
}

func queued(operation, text string) string {
	if text == "" {
		return `"type":"queue-operation","operation":"` + operation + `"`
	}
	return queued(operation, "") + `,"content":` + quoted(text)
}

func attached(text string) string {
	return `"type":"attachment","attachment":{"type":"queued_command","prompt":` + quoted(text) + `}`
}

func checkMade(t *testing.T, lines []string, want wording) {
	t.Helper()
	want.check(t, openMade(t, lines), "made")
}

func openMade(t *testing.T, lines []string) *storetest.Tree {
	t.Helper()
	var log strings.Builder
	for i, members := range append([]string{user("Begin.")}, lines...) {
		fmt.Fprintf(&log, `{"sessionId":"made","uuid":"u%d","timestamp":"2026-03-14T09:00:%02d.000Z",%s}`+"\n",
			i, i, members)
	}
	dir := t.TempDir()
	project := filepath.Join(dir, "projects", "p")
	if err := os.MkdirAll(project, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(project, "made.jsonl"), []byte(log.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return storetest.Open(t, claude.Kind, dir)
}

func TestACommandThatBeganBeforeAClearHasARow(t *testing.T) {
	const ended = "<task-notification><task-id>b1</task-id><status>failed</status>" +
		`<summary>Background command "Fire" failed with exit code 2</summary></task-notification>`
	tree := openMade(t, list{queued("enqueue", ended), queued("dequeue", ""), user(ended)})
	holdsOnce(t, tree, "sessions/made/processes/ps.txt", "\nb1", "failed  2", "Fire")
}

func TestPromptThatStartsLikeAWrapper(t *testing.T) {
	for _, start := range []string{
		"<task-notification>", "<task-notification><status>x</status></task-notification>", "<system-reminder>",
		"<command-name>", "<command-name>/x</command-name>", "<local-command-stdout>", "<bash-input>ls</bash-input>",
		"<teammate-message>", "<channel>x</channel>", "[Request interrupted by user]", "Stop hook feedback:",
		"Another Claude session sent a message:", "Continue from where you left off.", `<pasted_content id="1">`,
	} {
		t.Run(start, func(t *testing.T) {
			checkMade(t, list{user(start + " means what?")}, wording{said: said{"means what?": "User"}})
		})
	}
	for _, whole := range []string{"<system-reminder>Mine</system-reminder>", "Stop hook feedback:\nMine"} {
		checkMade(t, list{user(whole, `"promptSource":"typed"`)}, wording{said: said{"Mine": "User"}})
	}
}

func TestWordsInOtherForms(t *testing.T) {
	const plan = `{"plan":"Fire twice."}`
	for name, test := range map[string]struct {
		lines []string
		want  wording
	}{
		"denied permission": {
			list{call("Bash", `{}`), result("Permission for this tool use was denied. The user said:\nNot now.", true)},
			wording{said: said{"Not now.": refusing}, hidden: list{"Permission for"}},
		},
		"command that prints an answer": {
			list{call("Bash", `{}`), result(`User has answered your questions: "A"="B".`, false)},
			wording{shown: list{"User has answered"}, hidden: list{"answering a question"}},
		},
		"plan as proposed": {
			list{
				call("ExitPlanMode", plan),
				result("User has approved your plan.\n## Approved Plan:\nFire twice.", false),
			},
			wording{shown: list{"Fire twice."}},
		},
		"plan as edited": {
			list{
				call("ExitPlanMode", plan),
				result("User has approved your plan.", false, `"toolUseResult":{"plan":"Fire once."}`),
			},
			wording{chat: list{"Fire twice.", "Fire once."}},
		},
		"removal, then attachment": {
			list{queued("enqueue", "Hurry."), queued("remove", "Hurry."), attached("Hurry.")},
			wording{said: said{"Hurry.": midTurn}},
		},
		"attachment, then bare removal": {
			list{queued("enqueue", "Hurry."), attached("Hurry."), queued("remove", "")},
			wording{said: said{"Hurry.": midTurn}},
		},
		"queued path": {
			list{queued("enqueue", "/src/a.go is wrong"), queued("remove", "")},
			wording{said: said{"/src/a.go is wrong": midTurn}},
		},
		"agent notification": {
			list{user("<agent-notification>\n<agent-id>a1</agent-id>\n<status>failed</status>\n" +
				"<summary>Agent \"Scan\" failed: no disk</summary>\n</agent-notification>")},
			wording{shown: list{"### Agent `Scan` ended", "no disk"}, hidden: list{"agent-id"}},
		},
		"recap": {
			list{`"type":"system","subtype":"away_summary","content":"We were glazing."`},
			wording{shown: list{"### Recap", "We were glazing."}},
		},
		"retry": {
			list{`"type":"system","subtype":"api_error","error":{"message":"Busy"},"retryAttempt":2,"maxRetries":9`},
			wording{shown: list{"retry 2 of 9", "Busy"}},
		},
		"model change": {
			list{
				reply(`{"type":"text","text":"Yes."}`),
				`"type":"attachment","attachment":{"type":"model","identity":{"modelId":"first-model[1m]"}}`,
				`"type":"attachment","attachment":{"type":"model","identity":{"modelId":"second-model"}}`,
			},
			wording{shown: list{"Model changed", "second-model"}},
		},
		"unknown block and origin": {
			list{
				reply(`{"type":"hologram","caption":"A vase"}`),
				user("Wake up.", `"isMeta":true,"origin":{"kind":"pager"}`),
			},
			wording{said: said{"Wake up.": "From `pager`"}, shown: list{"Unrecognised `hologram`", "A vase"}},
		},
		"web search": {
			list{
				call("WebSearch", `{"query":"cone six"}`),
				result("Web search results for query: \"cone six\"\n\n"+
					`Links: [{"title":"Cones","url":"u"}]`, false),
			},
			wording{shown: list{"cone six", "Cones: u"}},
		},
		"a typed answer that is its own note": {
			list{
				call("AskUserQuestion", `{"questions":[{"question":"Which?"}]}`),
				result("User has answered your questions: ", false,
					`"toolUseResult":{"answers":{"Which?":"Neither."},"annotations":{"Which?":{"notes":"Neither."}}}`),
			},
			wording{said: said{"Neither.": "User · answering a question · Which?"}},
		},
		"an agent's output": {
			list{
				call("TaskOutput", `{"task_id":"a1"}`),
				result("<retrieval_status>success</retrieval_status>\n<task_type>local_agent</task_type>\n"+
					"<status>completed</status>\n<output>\nIt never rounds.\n</output>", false),
			},
			wording{chat: list{"> It never rounds."}},
		},
		"task output": {
			list{
				call("TaskOutput", `{"task_id":"b1"}`),
				result("<retrieval_status>x</retrieval_status>\n"+
					"<status>running</status>\n<output>\n<b>\n</output>", false),
			},
			wording{shown: list{"status: running\n<b>\n"}, hidden: list{"<output>"}},
		},
	} {
		t.Run(name, func(t *testing.T) { checkMade(t, test.lines, test.want) })
	}
}

func TestDiffsHaveTheirTabs(t *testing.T) {
	const (
		file  = `"originalFile":"top\n\tkeep\n\told\n\told\n",`
		edit  = `"oldString":"\told","newString":"\tnew",`
		start = `"structuredPatch":[{"oldStart":2,"oldLines":3,"newStart":2,"newLines":3,"lines":["   keep",`
		once  = start + `"-  old","+  new","   old"]}]`
		twice = start + `"-  old","-  old","+  new","+  new"]}]`
	)
	for name, test := range map[string]struct{ details, want string }{
		"once":        {file + edit + once, "@@ -2,3 +2,3 @@\n \tkeep\n-\told\n+\tnew\n \told\n"},
		"everywhere":  {file + edit + `"replaceAll":true,` + twice, " \tkeep\n-\told\n-\told\n+\tnew\n+\tnew\n"},
		"overwritten": {file + `"content":"top\n  keep\n\tnew\n\told\n",` + once, "-\tkeep\n+  keep\n-\told\n+\tnew\n"},
		"no file":     {`"originalFile":null,` + edit + once, "-\told\n+\tnew\n"},
	} {
		t.Run(name, func(t *testing.T) {
			checkMade(t, list{
				call("Edit", `{"file_path":"/a.go","old_string":"\told","new_string":"\tnew"}`),
				result("", false, `"toolUseResult":{"filePath":"/a.go",`+test.details+`}`),
			}, wording{shown: list{test.want}})
		})
	}
}
