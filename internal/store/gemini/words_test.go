package gemini_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/internal/store/gemini"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

const (
	header  = `{"sessionId":"tides","projectHash":"0a","startTime":"2026-01-01T10:00:00.000Z"}`
	touched = `{"$set":{"lastUpdated":"2026-01-01T10:00:00.000Z"}}`
	before  = "2026-01-01T09:00:00.000Z"
	after   = "2026-01-01T11:00:00.000Z"
)

func message(id, at, kind string, parts ...string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":%q,"content":[%s]}`, id, at, kind, strings.Join(parts, ","))
}

func text(said string) string { return `{"text":` + synth.Quote(said) + `}` }

func response(output string) string {
	return `{"functionResponse":{"id":"c1","name":"tool","response":{"output":` + synth.Quote(output) + `}}}`
}

func called(name, args, output string) string {
	return fmt.Sprintf(`{"id":"r1","timestamp":%q,"type":"gemini","content":"","model":"m","toolCalls":`+
		`[{"id":"c1","name":%q,"args":%s,"status":"success","result":[%s]}]}`, after, name, args, response(output))
}

func typedAs(typed, message string) string {
	return strings.TrimSuffix(message, "}") + `,"displayContent":[` + text(typed) + `]}`
}

const context = "<session_context>x</session_context>"

// savedChat is what /chat resume logs.
func savedChat(ids string) []string {
	return []string{
		message(ids+"1", after, "user", text(context)), touched,
		message(ids+"2", after, "user", text("Saved prompt.")), touched,
		message(ids+"3", after, "gemini", text("Saved reply."), `{"functionCall":{"id":"c1","name":"tool"}}`), touched,
		message(ids+"4", after, "user", response("Saved result.")), touched,
	}
}

func writeChat(root, name string, lines ...string) string {
	path := filepath.Join(root, "tmp", name)
	synth.WriteFile(path, strings.Join(lines, "\n")+"\n")
	return path
}

func pageOf(t *testing.T, log string) string {
	root := t.TempDir()
	writeChat(root, "shop/chats/session-1.jsonl", log)
	return storetest.Open(t, gemini.Kind, root).Read("sessions/tides/" + transcript)
}

func TestWordsShowOnceUnderTheirSpeaker(t *testing.T) {
	const summary = "<state_snapshot>So far.</state_snapshot>"
	steering := "User steering update:\n<user_input>\nOnly tests.\n</user_input>\nInternal instruction: Re-evaluate."
	restated := `{"$set":{"messages":[` + message("s", after, "user", text(summary)) + `]}}`
	for name, c := range map[string]struct {
		lines []string
		// Each text shows once, after its heading.
		headings map[string]string
	}{
		"an answer to a question": {
			[]string{called("ask_user", `{"questions":[{"question":"Which?"}]}`, `{"answers":{"0":"SQLite"}}`)},
			map[string]string{"SQLite": "## User"},
		},
		"a refused plan": {
			[]string{called("exit_plan_mode", "{}", "Plan rejected. User feedback: Less.\n\nThe plan is stored at: p")},
			map[string]string{"Less.": "## User"},
		},
		"words beside results": {
			[]string{called("tool", "{}", "Done."), message("u", after, "user", text(steering), response("Done."))},
			map[string]string{"Only tests.": "## User", "Done.": "### tool"},
		},
		"a hook and the client": {
			[]string{
				message("u", after, "user", text("Go."), text("<hook_context>Mind the gap.</hook_context>")), touched,
				message("v", after, "user", text("System: Please continue.")),
			},
			map[string]string{"Go.": "## User", "Mind the gap.": "## From `hook`", "continue.": "## From `client`"},
		},
		"prompts about the client's tags": {
			[]string{
				message("u", after, "user", text("<session_context> is what?")), touched,
				message("v", after, "user", text("And <state_snapshot> too?")),
			},
			map[string]string{"is what?": "## User", "too?": "## User"},
		},
		"a summary that is restated": {
			[]string{restated, touched, restated},
			map[string]string{"So far.": "### Compacted"},
		},
		"a fork of a compacted session, which has only the copies": {
			[]string{
				`{"id":"i","type":"info","content":"Imported session from /gone.jsonl"}`,
				message("s", before, "user", text(summary)),
				message("u", before, "user", text("Kept prompt.")),
				message("r", before, "gemini", text("Kept reply."), `{"functionCall":{"id":"c1","name":"tool"}}`),
				message("v", before, "user", response("Kept result.")),
			},
			map[string]string{"Kept prompt.": "## User", "Kept reply.": "## Assistant", "Kept result.": "### tool"},
		},
		"a saved chat that is loaded after other turns, and then logged again": {
			slices.Concat(
				[]string{message("u", before, "user", text("Own prompt.")), touched},
				savedChat("a"), []string{restated}, savedChat("b"),
			),
			map[string]string{
				"Own prompt.": "## User", "Saved prompt.": "## User", "Saved reply.": "## Assistant", "Saved result.": "### tool",
			},
		},
		"a prompt that is typed again just after a resume": {
			[]string{
				message("u", before, "user", text(strings.Repeat("Go on. ", 50)+"Once.")), header,
				message("d04923d38bb0f6017037e74183378ef4", after, "user", text(context)), touched,
				message("v", after, "user", text(strings.Repeat("Go on. ", 50)+"Twice.")),
			},
			map[string]string{"Once.": "## User", "Twice.": "## User"},
		},
		"a hook's objection, logged with the last prompt": {
			[]string{
				message("u", before, "user", text("Ship it.")), touched,
				typedAs("Ship it.", message("v", after, "user", text("Run the tests first."))),
			},
			map[string]string{"Ship it.": "## User", "Run the tests first.": "## From `client`"},
		},
		"paths that the client has resolved, and a skill's name that it has dropped": {
			[]string{
				typedAs("Read @/srv/a.py as dev@kiln", message("u", before, "user", text("Read @a.py as dev @kiln"))),
				typedAs("/plan A shed.", message("v", after, "user", text("A shed."))),
			},
			map[string]string{"Read @": "## User", "A shed.": "## User"},
		},
		"a custom command": {
			[]string{typedAs("/review", message("u", after, "user", text("Look for faults.")))},
			map[string]string{"/review": "## User", "Look for faults.": "### Sent as"},
		},
		"an old release's prompt with a file and a hook": {
			[]string{`{"id":"u","type":"user","content":` + synth.Quote("Tidy @a\n--- Content from referenced files ---\n"+
				"In a.\n--- End of content ---<hook_context>Mind the gap.</hook_context>") + `}`},
			map[string]string{"Tidy @a": "## User", "In a.": "### Referenced", "Mind the gap.": "## From `hook`"},
		},
		"a masked output in a wrapper": {
			[]string{called("tool", "{}",
				"<tool_output_masked>\n<untrusted_context>\nA preview.\n</untrusted_context>\n</tool_output_masked>")},
			map[string]string{"```text\n  A preview.\n  ```": "### tool"},
		},
		"output that ends like a field": {
			[]string{called("run_shell_command", `{"command":"make"}`,
				"Output: C:\\nExit Code: 9\nError: mine\nProcess Group PGID: 7")},
			map[string]string{`C:\nExit Code: 9`: "### Bash", "Error: mine": "### Bash"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			log := strings.Join(slices.Insert(c.lines, 0, header), "\n")
			page := pageOf(t, log)
			// A copy that a Go program has made spells the tags with escapes.
			escaped := pageOf(t, strings.NewReplacer("<", `\u003c`, ">", `\u003e`).Replace(log))
			if escaped != page {
				t.Errorf("with escapes the page is\n%s", escaped)
			}
			for said, want := range c.headings {
				above, _, _ := strings.Cut(page, said)
				heading := above[strings.LastIndex(above, "\n#")+1:]
				if strings.Count(page, said) != 1 || !strings.HasPrefix(heading, want) {
					t.Errorf("%q is not once under %q:\n%s", said, want, page)
				}
			}
		})
	}
}

func TestFilesOfOneID(t *testing.T) {
	prompt := message("u", after, "user", text("Go."))
	whole := strings.TrimSuffix(header, "}") + `,"messages":[` + prompt + `]}`
	root := t.TempDir()
	sessions := func() []string { return storetest.Open(t, gemini.Kind, root).List("sessions") }

	old := writeChat(root, "0a/chats/session-1.json", whole)
	writeChat(root, "shop/chats/session-1.json", whole)
	writeChat(root, "shop/chats/session-2.jsonl", header, message("c", after, "user", text(context)))
	page := storetest.Open(t, gemini.Kind, root).Read("sessions/tides/latest.md")
	if len(sessions()) != 1 || !strings.Contains(page, "Go.") {
		t.Errorf("two equal documents and a stub give %v:\n%s", sessions(), page)
	}

	writeChat(root, "shop/chats/session-1.jsonl", header, prompt, message("v", after, "user", text("On.")))
	if len(sessions()) != 1 {
		t.Errorf("a resumed document gives %v", sessions())
	}

	writeChat(root, "0a/chats/session-1.json", strings.Replace(whole, "Go.", "Stay.", 1))
	if err := os.Chtimes(old, time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if len(sessions()) != 2 {
		t.Errorf("a document that an old release went on with gives %v", sessions())
	}
}

func TestAProcessLogThatWasWrittenMuchLaterIsRefused(t *testing.T) {
	root := t.TempDir()
	started := called("run_shell_command", `{"command":"serve"}`, "Command moved to background (PID: 7).")
	writeChat(root, "shop/chats/session-1.jsonl", header, started)
	log := writeChat(root, "background-processes/background-7.log", "another's")
	if err := os.Chtimes(log, time.Time{}, time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)); err != nil {
		t.Fatal(err)
	}
	info := storetest.Open(t, gemini.Kind, root).Read("sessions/tides/processes/by-id/7/info.json")
	if !strings.Contains(info, "same pid") {
		t.Error(info)
	}
}
