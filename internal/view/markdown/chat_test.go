package markdown

import (
	"fmt"
	"strings"
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

var chatInKiln = Layout{Chat: true, Cwd: "/src/kiln"}

func TestACallsLineHasWhatTellsItApart(t *testing.T) {
	commit := "git commit -m \"$(cat <<'EOF'\nFix the tide table\n\nIt was an hour off.\nEOF\n)\""
	files := strings.Repeat("tide/table.go ", 20)
	for command, want := range map[string]string{
		commit: `git commit -m "$(cat <<'EOF' ↵ Fix the tide table…`,
		"git add " + files + "\\\n  && " + commit: "git add tide/table.go tide/table.go tide/table.go tide/table.go …" +
			`o tide/table.go tide/table.go \ ↵ && git commit -m "$(cat <<'EOF' ↵ Fix the tide table…`,
		"set -e\n\n  make\n":                     "set -e ↵ make",
		"jq . <<<x\nmake":                        "jq . <<<x ↵ make",
		"cd /src/kiln && make":                   "make",
		"cd /src/kiln/web && cat /src/kiln/a":    "cd …/web && cat …/a",
		`/src/kiln/run --in="/src/kiln"`:         `…/run --in="…/"`,
		"diff /src/kiln-2/a /old/src/kiln/a":     "diff /src/kiln-2/a /old/src/kiln/a",
		"cd /src/kiln-2 && cp a /src/kiln/src/a": "cd /src/kiln-2 && cp a …/src/a",
	} {
		call := event.Event{Kind: event.Call, Title: "Bash", Subject: jsonv.Escape(command), IsCommand: true}
		checkChat(t, []event.Event{call}, "\n- Bash `"+want+"`\n")
	}
	for path, want := range map[string]string{
		"/src/kiln/my notes/a.md": "my notes/a.md",
		"/src/kiln":               "…/",
		"/src/kilns/a.md":         "/src/kilns/a.md",
	} {
		checkChat(t, []event.Event{{Kind: event.Call, Title: "Read", Subject: jsonv.Escape(path)}}, "\n- Read `"+want+"`\n")
	}
}

func checkChat(t *testing.T, events []event.Event, want string) {
	t.Helper()
	if got := string(boundedBlocks(t, chatInKiln, events)); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAChatHasWhatASubagentConcluded(t *testing.T) {
	checkChat(t, []event.Event{
		{Kind: event.Call, ID: "a", Title: "Agent", Subject: "Review"},
		{Kind: event.Call, ID: "b", Title: "Bash", Subject: "make"},
		{Kind: event.Update, ID: "b", Change: event.ReplaceOutput, Text: "built"},
		{Kind: event.Update, ID: "a", Change: event.ReplaceOutput, Text: "It never rounds.", IsReport: true},
	}, "\n- Agent `Review`\n\n> *Report:* It never rounds.\n\n- Bash `make`\n")
}

func TestAChatShowsARevisedPlanAsItsChanges(t *testing.T) {
	planOf := func(verb string) (plan jsonv.Text) {
		for step := range 100 {
			plan += jsonv.Text(fmt.Sprintf(`%s tile %d.\n`, verb, step))
		}
		return plan
	}
	first := planOf("Glaze")
	revised := jsonv.Text(strings.Replace(string(first), "Glaze tile 50.", "Drop tile 50.", 1))
	var events []event.Event
	for i, text := range []jsonv.Text{first, "Which glaze?", revised, revised, planOf("Fire")} {
		id := jsonv.Text(fmt.Sprint(i))
		events = append(events, event.Event{Kind: event.Call, ID: id, AsksPerson: true, Body: text, BodyStyle: event.Quoted})
	}
	got := string(boundedBlocks(t, chatInKiln, events))
	for part, want := range map[string]int{
		"Glaze tile 7.": 1, "Fire tile 7.": 1, "Which glaze?": 1, "**Revised:**": 1, "The same as above": 1,
		"  -Glaze tile 50.\n  +Drop tile 50.\n": 1,
	} {
		if count := strings.Count(got, part); count != want {
			t.Errorf("%q shows %d times, want %d", part, count, want)
		}
	}
}
