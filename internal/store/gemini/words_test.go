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

func writeChat(root, name string, lines ...string) string {
	path := filepath.Join(root, "tmp", name)
	synth.WriteFile(path, strings.Join(lines, "\n")+"\n")
	return path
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
		"output that ends like a field": {
			[]string{called("run_shell_command", `{"command":"make"}`,
				"Output: C:\\nExit Code: 9\nError: mine\nProcess Group PGID: 7")},
			map[string]string{`C:\nExit Code: 9`: "### Bash", "Error: mine": "### Bash"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			writeChat(root, "shop/chats/session-1.jsonl", slices.Insert(c.lines, 0, header)...)
			page := storetest.Open(t, gemini.Kind, root).Read("sessions/tides/latest.md")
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
	document := strings.TrimSuffix(header, "}") + `,"messages":[` + prompt + `]}`
	root := t.TempDir()
	sessions := func() []string { return storetest.Open(t, gemini.Kind, root).List("sessions") }

	old := writeChat(root, "0a/chats/session-1.json", document)
	writeChat(root, "shop/chats/session-1.json", document)
	context := message("c", after, "user", text("<session_context>x</session_context>"))
	writeChat(root, "shop/chats/session-2.jsonl", header, context)
	page := storetest.Open(t, gemini.Kind, root).Read("sessions/tides/latest.md")
	if len(sessions()) != 1 || !strings.Contains(page, "Go.") {
		t.Errorf("two equal documents and a stub give %v:\n%s", sessions(), page)
	}

	writeChat(root, "shop/chats/session-1.jsonl", header, prompt, message("v", after, "user", text("On.")))
	if len(sessions()) != 1 {
		t.Errorf("a resumed document gives %v", sessions())
	}

	writeChat(root, "0a/chats/session-1.json", strings.Replace(document, "Go.", "Stay.", 1))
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
