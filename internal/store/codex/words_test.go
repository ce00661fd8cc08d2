package codex_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"acpfs/internal/store/codex"
	"acpfs/internal/testkit/storetest"
)

const (
	firstThread  = "01a0c450-0001-7000-8000-000000000001"
	secondThread = "01a0c450-0002-7000-8000-000000000002"
)

// reading is what a log must say, and must not.
type reading struct {
	title string
	// person is in the person's messages, and others in none of them. Both are once in chat.md.
	person, others []string
	once, never    []string // on the pages
	failures       int
}

func (want reading) check(t *testing.T, tree *storetest.Tree, log string) {
	t.Helper()
	page, chat := tree.Read(log+"/latest.md"), tree.Read(log+"/whole/chat.md")
	_, chat, _ = strings.Cut(chat, "\n## ") // the title may repeat a prompt
	events := tree.Read(log + "/events/latest.jsonl")
	var typed string
	for line := range strings.Lines(events) {
		if strings.Contains(line, `"kind":"user_message"`) {
			typed += line
		}
	}
	count := func(where, text string, words []string, times int) {
		t.Helper()
		for _, word := range words {
			if got := strings.Count(text, word); got != times {
				t.Errorf("%q is %d times in %s, want %d:\n%s", word, got, where, times, text)
			}
		}
	}
	count("the person's messages", typed, want.person, 1)
	count("the person's messages", typed, want.others, 0)
	count("chat.md", chat, want.person, 1)
	count("chat.md", chat, want.others, 1)
	count("the page", page, want.once, 1)
	count("the page", page, want.never, 0)
	count("the page", page, []string{"Chunk ID", "Wall time", "Unrecognised"}, 0)
	count("events/", events, []string{`"status":"failed"`}, want.failures)
	if want.title != "" {
		count("info.json", tree.Read(log+"/info.json"), []string{`"title": "` + want.title + `"`}, 1)
	}
}

func texts(list ...string) []string { return list }

// sessionAt returns the directory of the session whose id starts so.
func sessionAt(t *testing.T, tree *storetest.Tree, start string) string {
	t.Helper()
	for _, id := range tree.List("sessions") {
		if strings.HasPrefix(id, start) {
			return "sessions/" + id
		}
	}
	t.Fatalf("no session starts with %s", start)
	return ""
}

func TestWordsAndSpeakers(t *testing.T) {
	features, samples := storetest.Sample(t, "features/codex"), storetest.Sample(t, "codex")
	review := reading{
		person: texts("Look only at rounding."),
		others: texts("Half cents reach the invoice."),
		never:  texts("user_action", `"findings"`),
	}
	cases := []struct {
		name, store, session, agent string
		want                        reading
	}{
		{"question and plan", features, "01a2d62c-ca9f", "", reading{
			person: texts(`Call it a rebate in the shop.`),
			others: texts("How is a discount stored?", "We go with Percent off.", "Store the discount in cents."),
			never:  texts(`"answers"`, "user_note", "proposed_plan"),
		}},
		{"tools", features, "01a2d62c-d50f", "", reading{
			once: texts("depot.reorder", "The supplier is closed.", "The sheet lists blue teapots.", "Counted on Friday.",
				"vat rate for mugs", "reduced vat on tableware", "standard rate", "May I write outside the sandbox?",
				"patch rejected by user"),
			failures: 3,
		}},
		{"review", features, "01a2d62c-ef0c", "", review},
		{"legacy review", features, "01a2d62c-ffb7", "", review},
		{"reviewer", features, "01a2d62c-ef0c", "01a2d62c-f42d-71f1-a54c-074cfc327fc3", reading{
			others: texts("Look only at rounding.", "Half cents reach the invoice."), never: texts(`"findings"`, "## User"),
		}},
		{"goal", features, "01a2d62d-0888", "", reading{
			title:  "Make every price a whole number of cents.",
			person: texts("Make every price a whole number of cents."),
			never:  texts("Result of a call", "codex_internal_context", "threadId"),
		}},
		{"editor and skill", features, "01a2d62d-1340", "", reading{
			title:  "Why is the total wrong?",
			person: texts("Why is the total wrong?", "$notes Draft the release notes."),
			once:   texts("Active file: cart.py"),
			never:  texts("SKILL.md", "past tense", "My request for Codex"),
		}},
		{"mail", samples, "01a2d523-e84e", "", reading{
			others: texts("Review done: the total is never rounded."), never: texts("Payload:", "timed_out"),
		}},
		{"task by mail", samples, "01a2d523-e84e", "01a2d523-e99c-7c11-b2ec-1a8293a9ba02", reading{
			others: texts("Audit AGENTS.md for missing rules."), never: texts("## User", "Interrupted"),
		}},
		{"notification", samples, "01a2d523-d9e1", "", reading{
			others: texts("Spelling done: no typos."), never: texts("subagent_notification", `"completed"`),
		}},
		{"shell escape and steer", samples, "01a2d523-c1ed", "", reading{
			person: texts("Also check the trademark."), once: texts("echo typed by the user", "mid-turn"),
		}},
		{"legacy fork", samples, "01a2d523-d93a", "", reading{once: texts("Copied from session", "copied turns end here")}},
		{"fork with plain turn ids", "testdata/cases/copied-history", secondThread, "", reading{
			once: texts("Copied from session", "copied turns end here"),
		}},
		{"legacy goal", "testdata/cases/goal-dropped", firstThread, "", reading{
			title: "Make the twill draft render without gaps", person: texts("Make the twill draft render without gaps"),
		}},
		{"referenced chat", "testdata/cases/referenced-chat", "11111111", "", reading{
			title: "Which cone suits stoneware?", person: texts("Which cone suits stoneware?"),
			once: texts("priorConversation"), never: texts("My request for Codex"),
		}},
		{"legacy editor", "testdata/cases/ide-title", firstThread, "", reading{
			title: "Why does the selvedge curl?", once: texts("draft.wif"),
		}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			tree := storetest.Open(t, codex.Kind, c.store)
			log := sessionAt(t, tree, c.session)
			if c.agent != "" {
				log += "/trajectories/" + c.agent
			}
			c.want.check(t, tree, log)
		})
	}
}

// storeOf returns a store with a rollout for each thread.
func storeOf(t *testing.T, threads map[string][]string) *storetest.Tree {
	t.Helper()
	dir := t.TempDir()
	archive := filepath.Join(dir, "archived_sessions")
	if err := os.Mkdir(archive, 0o700); err != nil {
		t.Fatal(err)
	}
	for id, lines := range threads {
		name := filepath.Join(archive, "rollout-2026-09-21T14-18-20-"+id+".jsonl")
		if err := os.WriteFile(name, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return storetest.Open(t, codex.Kind, dir)
}

func logged(kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"2026-09-21T14:18:20Z","type":%q,"payload":{%s}}`, kind, payload)
}

func headerLine(id, rest string) string {
	return logged("session_meta", fmt.Sprintf(`"id":%q%s`, id, rest))
}

func eventLine(kind, rest string) string {
	return logged("event_msg", fmt.Sprintf(`"type":%q,%s`, kind, rest))
}

func modelLine(model string) string { return logged("turn_context", fmt.Sprintf(`"model":%q`, model)) }

func countLine(total, last int) string {
	const info = `"info":{"total_token_usage":{"output_tokens":%d},"last_token_usage":{"output_tokens":%d}}`
	return eventLine("token_count", fmt.Sprintf(info, total, last))
}

func wrappedLine(text string) string {
	return logged("response_item", fmt.Sprintf(`"type":"message","role":"user","content":[{"text":%q}]`, text))
}

func TestRarerLines(t *testing.T) {
	goal := eventLine("thread_goal_updated", `"goal":{"objective":"Weave it.","status":"active"}`)
	tree := storeOf(t, map[string][]string{firstThread: {
		headerLine(firstThread, ""), modelLine("small"), goal, goal, modelLine("small"), modelLine("large"),
		wrappedLine("<user_shell_command>\n<command>\nuname\n</command>\n<result>\nExit code: 0\nOutput:\nLinux\n</result>"),
		wrappedLine(`<hook_prompt hook_run_id="1">Run the tests &amp; stop.</hook_prompt>`),
		eventLine("entered_review_mode", `"target":{"type":"uncommittedChanges"}`),
		eventLine("user_message", `"message":"Review the current changes."`),
		eventLine("exited_review_mode", `"review_output":{"overall_explanation":"A loose end."}`),
		logged("response_item", `"type":"function_call","call_id":"c","name":"reorder","arguments":"{}"`),
		eventLine("mcp_tool_call_end", `"call_id":"c","result":{"Err":"closed"}`),
		logged("response_item", `"type":"function_call_output","call_id":"c","output":"It is closed."`),
	}})
	reading{
		person:   texts("Weave it."),
		others:   texts("Run the tests & stop.", "Review the current changes.", "A loose end."),
		once:     texts("Model changed to", "`large`", "uname", "Linux", "It is closed."),
		failures: 1,
	}.check(t, tree, "sessions/"+firstThread)
}

func TestACommandSaysWhereItRanIfThatIsElsewhere(t *testing.T) {
	runIn := func(dir string) string {
		arguments, _ := json.Marshal(`{"cmd":"git status","workdir":"` + dir + `"}`)
		return logged("response_item", `"type":"function_call","call_id":"`+dir+`","name":"exec_command","arguments":`+string(arguments))
	}
	tree := storeOf(t, map[string][]string{firstThread: {
		headerLine(firstThread, `,"cwd":"/src/loom"`), runIn("/src/loom"), runIn("/src/loom-fix"),
	}})
	reading{once: texts("In `/src/loom-fix`", "In `")}.check(t, tree, "sessions/"+firstThread)
}

func TestUnknownItemsShow(t *testing.T) {
	tree := storeOf(t, map[string][]string{firstThread: {
		headerLine(firstThread, ""),
		eventLine("item_completed", `"item":{"type":"Hologram","caption":"A new item."}`),
		logged("response_item", `"type":"hologram","caption":"A new response."`),
		eventLine("item_completed", `"item":{"type":"UserMessage","content":[{"type":"ink","note":"A new part."}]}`),
	}})
	page := tree.Read("sessions/" + firstThread + "/latest.md")
	for _, text := range texts("A new item.", "A new response.", "A new part.") {
		if !strings.Contains(page, text) {
			t.Errorf("%q is not on the page:\n%s", text, page)
		}
	}
}

func TestOldSessionHasTheCwdThatTheModelWasTold(t *testing.T) {
	tree := storeOf(t, map[string][]string{firstThread: {
		`{"id":"` + firstThread + `","timestamp":"2025-08-21T14:18:20Z"}`,
		`{"type":"message","role":"user","content":[{"text":"<environment_context>\n<cwd>/src/loom</cwd>"}]}`,
	}})
	if info := tree.Read("sessions/" + firstThread + "/info.json"); !strings.Contains(info, `"cwd": "/src/loom"`) {
		t.Errorf("info.json lacks the directory:\n%s", info)
	}
}

func TestLegacyAgentLeavesOutItsParentsHistory(t *testing.T) {
	inherited := texts(
		headerLine(firstThread, ""),
		eventLine("task_started", `"turn_id":"01a0c450-0001-7000-8000-00000000000a"`),
		eventLine("user_message", `"message":"Design the scarf."`), countLine(100, 100),
	)
	child := texts(headerLine(secondThread, fmt.Sprintf(`,"forked_from_id":%[1]q,"parent_thread_id":%[1]q`, firstThread)))
	child = append(child, inherited...)
	child = append(child,
		eventLine("task_started", `"turn_id":"01a0c450-0003-7000-8000-00000000000a"`),
		eventLine("user_message", `"message":"Pick a colour."`), countLine(130, 30),
	)
	tree := storeOf(t, map[string][]string{firstThread: inherited, secondThread: child})
	agents := "sessions/" + firstThread + "/trajectories/"
	reading{others: texts("Pick a colour."), never: texts("Design the scarf.")}.check(t, tree, agents+secondThread)
	if index := tree.Read(agents + "index.md"); !strings.Contains(index, "Pick a colour.") {
		t.Errorf("the agent is not labelled by its task:\n%s", index)
	}
	checkOutput(t, tree, agents+secondThread, "map[:30]")
}

// checkOutput compares a log's output tokens, by model.
func checkOutput(t *testing.T, tree *storetest.Tree, log, want string) {
	t.Helper()
	var usage struct {
		Models []struct {
			Model        string
			OutputTokens int
		}
	}
	if err := json.Unmarshal([]byte(tree.Read(log+"/whole/usage.json")), &usage); err != nil {
		t.Fatal(err)
	}
	byModel := map[string]int{}
	for _, model := range usage.Models {
		byModel[model.Model] = model.OutputTokens
	}
	if got := fmt.Sprint(byModel); got != want {
		t.Errorf("%s: output tokens %s, want %s", log, got, want)
	}
}

func TestAThreadCountsItsOwnTokens(t *testing.T) {
	samples := storetest.Sample(t, "codex")
	cases := []struct{ store, log, want string }{
		{"testdata/cases/copied-history", secondThread, "map[:30]"},
		{"testdata/cases/counter-reset", firstThread, "map[:940]"},
		{"testdata/cases/inherited-total", firstThread + "/trajectories/" + secondThread, "map[:25]"},
		{samples, "01a2d523-d93a-7bb3-9dbf-ec2108e68ee0", "map[gpt-5.5:50]"},
		{samples, "01a2d523-9ef7-7fa3-a16a-27372741025e", "map[gpt-5.5:100]"},
	}
	for _, c := range cases {
		checkOutput(t, storetest.Open(t, codex.Kind, c.store), "sessions/"+c.log, c.want)
	}
}

func TestEachReplyCountsOnceUnderItsModel(t *testing.T) {
	record := logged("token_usage_record", `"response_id":"r","usage":{"output_tokens":7}`)
	cases := []struct {
		lines []string
		want  string
	}{
		{texts(countLine(10, 10), countLine(10, 10), modelLine("b"), countLine(30, 20)), "map[a:10 b:20]"},
		{texts(countLine(10, 10), countLine(50, 50)), "map[a:60]"}, // a reset to a higher total
		{texts(countLine(10, 10), countLine(50, 15)), "map[a:50]"}, // a count that was not logged
		{texts(countLine(10, 10), record, countLine(10, 10), countLine(17, 7)), "map[a:17]"},
	}
	for _, c := range cases {
		lines := append(texts(headerLine(firstThread, ""), modelLine("a")), c.lines...)
		checkOutput(t, storeOf(t, map[string][]string{firstThread: lines}), "sessions/"+firstThread, c.want)
	}
}
