package opencode

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
	"acpfs/internal/testkit/storetest"
)

// truth is what was done in a session. Undone turns count too: they show, and their tokens were
// spent. A fork's copied tokens do not.
type truth struct {
	title                          string
	prompts, calls, output, agents int
	shows                          string
}

func TestTheSamplesHoldWhatWasDone(t *testing.T) {
	checkTruths(t, "opencode", map[string]truth{
		"ses_d29ce7cbaffenyBestGuzNlfkS": {"Adding VAT", 3, 9, 550, 0, "order 00001 shipped"},
		"ses_d29ce598bffeyF7mvOWHsfQJCk": {"Adding VAT (fork #1)", 2, 7, 100, 0, "Forked"},
		"ses_d29ce5112ffeE3TcpJXHgMToYf": {"Review by agents", 3, 3, 350, 2, "There is no licence section."},
		"ses_d29ce3d1bffeaBEdK435QhCRuv": {"Logo and domain", 6, 2, 300, 0, "Also check the trademark."},
		"ses_d29ce1c31ffePVD2eCcZT5Io77": {"Shop naming ✨", 3, 1, 200, 0, "Make it French."},
		"ses_d29ce19edffevGgQtwVjVhtRJC": {"Opening hours", 2, 0, 100, 0, "Rewound"},
		"ses_d29ce0173ffeIjJXVnTVh70P7J": {"Background jobs", 2, 3, 150, 0, "Watch the assets."},
		"ses_d29ce16c1ffejaKr9GLx6trZaO": {"List the shop's files.", 1, 1, 100, 0, "test_cart.py"},
		"ses_d29ce087fffeizultSoY0aUFhN": {"Blog greeting", 1, 0, 50, 0, ""},
		"ses_d29ce05e3ffeh9NRfqinEDNYWV": {"", 0, 0, 0, 0, ""},
		"ses_d29ce961fffe7jyFvjtZgTPJFB": {"Old VAT question", 2, 1, 150, 0, "grep -c VAT cart.py"},
		"ses_d29ce9e22ffebJbjrPOZmqnVM6": {"Counting the cart", 1, 1, 100, 1, "cart.py has 2 lines."},
		"ses_d29ce900affedc5W5sh8M8jzrT": {"Readme heading", 1, 2, 150, 0, "# Old shop"},
	})
}

// Words that come with a refusal or an answer count as prompts here, and so does one that was never delivered.
func TestRelease2sSamplesHoldWhatWasDone(t *testing.T) {
	checkTruths(t, "opencode2", map[string]truth{
		"ses_d1efb4524ffeVEGtsFv20eC3ij": {"Bread and roll prices", 2, 3, 200, 0, "exit 2"},
		"ses_d1efb361affeO7K7qH85xtj2Ke": {"Oven notes", 3, 1, 200, 1, "User ran `echo typed in release 1`"},
		"ses_d1efabc21ffeiIS9wTbJNA52FQ": {"Back in release 1", 1, 0, 50, 0, "It does."},
		"ses_d1efb1db4ffeiR8LtSur3Bxpso": {"Adding a discount", 3, 7, 450, 0, "order 00001 baked"},
		"ses_d1efb16f8ffehsAytSgfhuyTem": {"Adding a discount (fork #1)", 2, 5, 100, 0, "Forked"},
		"ses_d1efb134effeZIeQGsjbwz6c3o": {"Menu patch", 3, 2, 250, 0, "Model changed to `gpt-5`"},
		"ses_d1efb0cf3ffeYvMUMXbBpHSyno": {"Review by agents", 3, 3, 350, 2, "> There is no allergen section."},
		"ses_d1efafb40ffePgdrBVZdctcat4": {"Asking first", 6, 4, 300, 0, "refusing a call\n\nKeep it, the printer"},
		"ses_d1efaf092ffetv6eUKFy4vYon1": {"Logo and domain", 6, 2, 300, 0, "mid-turn\n\nAlso check the trademark."},
		"ses_d1efad88effeoFRUfvPw7v6TSN": {"Naming the bakery", 3, 0, 150, 0, "abandons the last 1 turn"},
		"ses_d1efad05fffeGO6NSUyA4BshLs": {"Blog greeting", 2, 1, 150, 0, "Moved to"},
		"ses_d1efac8d3ffeYKtbWJw6bQ8L2r": {"", 0, 0, 0, 0, ""},
		"ses_d1efaae54ffed6jCSpJX1vbAdB": {"Background jobs", 3, 5, 250, 0, "never delivered\n\nThen turn it off."},
	})
}

func checkTruths(t *testing.T, sample string, truths map[string]truth) {
	tree := storetest.Open(t, Kind, storetest.Sample(t, sample))
	if listed := tree.List("sessions"); len(listed) != len(truths) {
		t.Errorf("the sessions are %v", listed)
	}
	for id, want := range truths {
		dir := "sessions/" + id
		var files struct {
			Title        string
			OutputTokens int
		}
		check(t, json.Unmarshal([]byte(tree.Read(dir+"/info.json")), &files))
		check(t, json.Unmarshal([]byte(tree.Read(dir+"/whole/usage.json")), &files))
		text := tree.Read(dir + "/whole/transcript.md")
		got := want
		got.title = files.Title
		got.output = files.OutputTokens
		got.prompts = strings.Count(text, "\n## User")
		got.calls = strings.Count(tree.Read(dir+"/whole/raw.jsonl"), `{"type":"call"`)
		got.agents = len(tree.Logs(id)) - 1
		if got != want || !strings.Contains(text, want.shows) {
			t.Errorf("%s: got %+v, want %+v", id, got, want)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadingLeavesTheStoreAsItIs(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(storetest.Sample(t, "opencode"))))
	check(t, os.Remove(filepath.Join(dir, "opencode.db-shm")))
	contents := func() map[string]string {
		entries, err := os.ReadDir(dir)
		check(t, err)
		byName := map[string]string{}
		for _, entry := range entries {
			data, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // a directory has none
			byName[entry.Name()] = string(data)
		}
		return byName
	}
	before := contents()
	tree := storetest.Open(t, Kind, dir)
	for _, id := range tree.List("sessions") {
		tree.Read("sessions/" + id + "/whole/transcript.md")
	}
	if !maps.Equal(before, contents()) {
		t.Error("the store has changed")
	}
}

func TestLinesOnlyGrowWhileAReplyIsWritten(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	defer o.Close()
	o.Now = time.Now().Add(-30 * time.Minute) // settled, and not abandoned
	o.Session("ses_1", "/srv")
	var lines string
	look := func(step string) {
		now := storetest.Open(t, Kind, dir).Read("sessions/ses_1/whole/raw.jsonl")
		if !strings.HasPrefix(now, lines) {
			t.Fatalf("%s turns\n%s\ninto\n%s", step, lines, now)
		}
		lines = now
	}
	call := func(id, status, times string) string {
		return fmt.Sprintf(`{"type":"tool","tool":"bash","callID":%q,"state":{"status":%q,"input":{"command":"make"},`+
			`"output":"%[1]s is %s","time":{%s}}}`, id, status, times)
	}
	o.Prompt("Build it.")
	reply := o.Message("assistant")
	text := o.Part(reply, `{"type":"text","text":""}`)
	look("an empty text")
	o.Rewrite(text, fmt.Sprintf(`{"type":"text","text":"Building.","time":{"end":%d}}`, o.NextMilli()))
	slow := o.Part(reply, call("slow", "pending", ""))
	look("a pending call")
	start := fmt.Sprintf(`"start":%d`, o.NextMilli())
	o.Rewrite(slow, call("slow", "running", start))
	quick := o.Part(reply, call("quick", "running", start))
	look("two running calls")
	o.Rewrite(quick, call("quick", "completed", fmt.Sprintf(`%s,"end":%d`, start, o.NextMilli())))
	look("the later call's end")
	o.Prompt("And test it.")
	look("a prompt mid-turn")
	if !strings.Contains(lines, "quick is completed") || !strings.Contains(lines, "And test it.") {
		t.Errorf("a running call holds back what follows it:\n%s", lines)
	}
	ended := fmt.Sprintf(`%s,"end":%d`, start, o.NextMilli())
	o.Rewrite(slow, call("slow", "completed", ended))
	look("the earlier call's end")
	o.Complete(reply, "tool-calls")
	look("the reply's end")
	o.Answer("Done.")
	o.Rewrite(slow, call("slow", "completed", ended+`,"compacted":1`))
	o.Exec(`UPDATE message SET data = json_set(data, '$.summary', json('{"diffs":[]}')) WHERE data ->> 'role' = 'user'`)
	look("later changes to finished rows")
	if got := strings.Count(lines, "\n"); got != 12 {
		t.Errorf("there are %d lines:\n%s", got, lines)
	}
}

func TestRepliesToCallsAreThePersonsAndHeadersStayOut(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	o.Session("ses_1", "/srv")
	reply := o.Message("assistant")
	o.Part(reply, `{"type":"tool","tool":"bash","callID":"a","state":{"status":"error","input":{"command":"rm x"},`+
		`"error":"Error: `+refusalNote+`Keep that file."}}`)
	o.Part(reply, `{"type":"tool","tool":"question","callID":"b","state":{"status":"completed",`+
		`"input":{"questions":[{"question":"Which colour?"}]},"metadata":{"answers":[["Teal"]]}}}`)
	o.Part(reply, `{"type":"tool","tool":"edit","callID":"c","state":{"status":"completed",`+
		`"input":{"filePath":"/srv/a.py","oldString":"x","newString":"y"},`+
		`"metadata":{"diff":"Index: a.py\n@@ -7,1 +7,1 @@\n-x\n+y\n"}}}`)
	const failure = `{"name":"APIError","data":{"message":"Overloaded","responseHeaders":{"set-cookie":"crumb"}}}`
	o.Part(reply, `{"type":"retry","error":`+failure+`}`)
	o.Part(reply, `{"type":"text","text":"cut sho`)
	o.Complete(reply, "stop")
	o.Exec(`UPDATE message SET data = json_set(data, '$.error', json(?))`, failure)
	o.Close()

	tree := storetest.Open(t, Kind, dir)
	text := tree.Read("sessions/ses_1/whole/transcript.md")
	for _, want := range []string{"Keep that file.", "Which colour?", "Teal", "Overloaded", "cut sho"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
	if got := strings.Count(text, "\n## User"); got != 2 {
		t.Errorf("the person speaks %d times in\n%s", got, text)
	}
	if strings.Contains(tree.Read("sessions/ses_1/whole/raw.jsonl"), "crumb") {
		t.Error("a response header is served")
	}
	if patch := tree.Read("sessions/ses_1/whole/changes.diff"); strings.Contains(patch, "@@") || patch == "" {
		t.Errorf("a diff that may have lost its indentation gives %q", patch)
	}
}
