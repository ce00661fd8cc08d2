//go:build linux

package integration

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func countKinds(lines []line) (prompts, calls, rewinds int) {
	for _, l := range lines {
		switch nested := strings.Contains(fmt.Sprint(l.Msg.Params.Update["_meta"]), "nested"); {
		case l.Kind == "user_message":
			prompts++
		case l.Kind == "tool_call" && !nested:
			calls++
		case l.Kind == "rewind":
			rewinds++
		}
	}
	return prompts, calls, rewinds
}

func TestSampleSessions(t *testing.T) {
	m, _ := mountSamples(t)
	sessions := []struct {
		id                        string
		prompts, abandoned, calls int
		outputTokens, shows       string
	}{
		{"01", 3, 0, 7, "400", "Übersetze „Warenkorb“: 日本語 and emoji 🛒\nSecond line"},
		{"02", 4, 0, 8, "100", "**Saved apart:**"},
		{"03", 4, 0, 9, "800", "### Process `Migrate the database` ended"},
		{"04", 3, 0, 4, "450", "Trajectory: `trajectories/a3e5eda947ea3e75e/latest.md`\n\n> Review done: the total is never rounded.\n"},
		{"05", 1, 0, 1, "150", "Trajectories: `trajectories/wf_79772c9c-dfb/`"},
		{"06", 4, 0, 1, "200", "[Image: image/png, 74 B]"},
		{"07", 5, 1, 1, "301", "· mid-turn\n\nAlso check the trademark."},
		{"08", 3, 0, 0, "50", "Red-hot deals."},
		{"e89ae42f", 1, 0, 1, "100", "Killed: `processes/by-id/b2wid9n3j/output`"},
		{"09", 1, 0, 0, "50", "Say hello to the blog."},
		{"20", 2, 0, 6, "400", "Trajectory: `trajectories/41a585fd/latest.md`"},
		{"10", 1, 0, 6, "350", "Built, counted and stopped."},
		{"433f209b", 2, 0, 6, "50", "Build, serve and count."},

		{"97c3-", 3, 0, 6, "400", "order 01500 shipped"},
		{"9ef7-", 3, 0, 7, "100", "### Edit `/home/dev/shop/cart.py`"},
		{"a1fd-", 3, 0, 6, "450", "**Failed**, exit 2: `processes/by-id/3933/output`"},
		{"c1ed-", 6, 0, 2, "300", "### User ran `echo typed by the user`"},
		{"d7e2-", 2, 1, 0, "150", "Le Petit Panier.\n\n### Rewound"},
		{"d8be-", 1, 0, 2, "150", "### Write `/home/dev/shop/NOTES.md`"},
		{"d93a-", 2, 0, 2, "50", "There are four files."},
		{"d9e1-", 1, 0, 2, "150", "trajectories/01a2d523-da3d-7192-948c-3af324d39bc0/latest.md"},
		{"df6d-", 1, 0, 4, "250", "### Bash `cat nope.txt`"},
		{"e84e-", 2, 0, 4, "300", "Audit done: no rule on rounding."},
		{"f4a5-", 1, 0, 1, "100", "**Failed**, exit -1"},
		{"222c-", 1, 0, 0, "50", "Note the old prices."},
		{"2315-", 1, 0, 1, "100", "Note last year's stock."},
		{"b230-", 1, 0, 2, "150", "**Failed:** exit 3"},
		{"5521a7ba", 1, 0, 2, "null", "## Assistant\n\nThe cart sums the prices."},
	}
	equal(t, "sessions", len(names(t, m.path("sessions"))), len(sessions))
	for _, want := range sessions {
		t.Run(want.id, func(t *testing.T) {
			dir := m.sample(t, want.id)
			prompts, calls, rewinds := countKinds(events(t, dir))
			equal(t, "prompts, calls and rewinds", [3]int{prompts, calls, rewinds},
				[3]int{want.prompts + want.abandoned, want.calls, want.abandoned})
			equal(t, "output tokens", field(t, dir+"/whole/usage.json", "outputTokens"), want.outputTokens)
			for _, text := range []string{
				markdown(t, dir),
				read(t, dir+"/whole/transcript.md"),
				read(t, dir+"/whole/chat.md"),
			} {
				equal(t, "prompts in Markdown", strings.Count(text, "\n## User"), prompts)
				lacks(t, text, "system-reminder", "task-notification", "environment_context", "[text removed]", "Damaged")
			}
			contains(t, markdown(t, dir), want.shows)
			mentioned := regexp.MustCompile("`((?:records|processes|trajectories)/[^`]*)`")
			for _, path := range mentioned.FindAllStringSubmatch(markdown(t, dir), -1) {
				// The resumed 1.0 session copied the Task call, but not the agent's lines.
				if !exists(filepath.Join(dir, path[1])) && want.id != "433f209b" {
					t.Errorf("a page names %s, which is not there", path[1])
				}
			}
		})
	}
}

func TestSampleDescriptions(t *testing.T) {
	m, stores := mountSamples(t)
	for _, want := range [][3]string{
		{"03", "title", "Background jobs"}, {"07", "title", "Shop naming ✨"}, {"e89ae42f", "title", "Shop naming ✨"},
		{"10", "title", "Build, serve and count."}, {"a1fd-", "title", "Background jobs ✨"}, {"f4a5-", "title", "Opening hours"},
		{"02", "forkOf", "c1a0de00-0000-4000-8000-000000000001"}, {"01", "forkOf", "null"}, {"9ef7-", "forkOf", "01a2d523-97c3-7602-85dc-f7936c183ec6"},
		{"2315-", "status", "archived"}, {"5521a7ba", "cwd", "null"}, {"01", "branch", "main"}, {"01", "updatedAt", "2027-01-02T06:40:20.108Z"},
		{"09", "resume", "cd '/home/dev/my_blog.v2 (é)' && claude --resume c1a0de00-0000-4000-8000-000000000009"},
		{"d7e2-", "resume", "cd /home/dev/shop && codex resume 01a2d523-d7e2-7aa3-a74d-f8ff8f72d264"},
	} {
		equal(t, want[0]+" "+want[1], field(t, m.sample(t, want[0])+"/info.json", want[1]), want[2])
	}
	equal(t, "projects", strings.Join(names(t, m.path("projects")), "|"), "my_blog.v2 (é)|no-project|oldshop|shop")
	equal(t, "cost", field(t, m.sample(t, "01")+"/whole/usage.json", "costUsd"), "0.019648")
	contains(t, field(t, m.sample(t, "9ef7-")+"/info.json", "sourcePaths"), stores+"/codex/sessions/2027/01/02/rollout-2027-01-02T06-43-29-01a2d523-97c3")
	for _, id := range []string{"01", "02"} { // the fork's output lies under its source
		records := m.sample(t, id) + "/records/"
		equal(t, "listed records", len(names(t, records)), 1)
		contains(t, read(t, records+names(t, records)[0]), "  order 00001 shipped\n", "  order 03000 shipped\n")
	}
}

type process struct {
	ID, SessionID, ToolCallID, TaskID, Command, State, SubagentSessionID string
	ExitCode, OutputBytes                                                *int64
	StartedAt                                                            int64
	Omitted                                                              *struct {
		Reason string
		Bytes  int64
	}
}

func TestSampleProcesses(t *testing.T) {
	m, _ := mountSamples(t)
	const building, listening = " exited 0 echo building;", " killed - echo listening;"
	for id, want := range map[string][]string{
		"03": {"beie28je7" + building, "bjzoglhpd failed 2 sleep 4;", "benxv43mb killed - echo listening", "b3w9unu7y exited 0 sleep 1;",
			"bt37cmy8f exited 0 echo slow", "b8w70x6xq unknown - echo watching;"},
		"e89ae42f": {"b2wid9n3j killed - echo ticking;"},
		"20":       {"852c84" + building, "606fbc" + listening},
		"10":       {"bash_1" + building, "bash_2" + listening},
		"a1fd-":    {"23580" + building, "3933 failed 2 sleep 2;", "67033 failed 1 echo listening", "58895 unknown - echo watching;"},
		"df6d-":    {"48527 exited 0 echo packing;"},
		"f4a5-":    {"31590 failed -1 echo ticking;"},
		"97c3-":    nil,
	} {
		var got []string
		for _, p := range decodeLines[process](t, read(t, m.sample(t, id)+"/processes/first.jsonl")) {
			exit := "-"
			if p.ExitCode != nil {
				exit = fmt.Sprint(*p.ExitCode)
			}
			fields := append([]string{filepath.Base(p.ID), p.State, exit}, strings.Fields(p.Command)[:2]...)
			got = append(got, strings.Join(fields, " "))
		}
		equal(t, id, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	contains(t, read(t, m.sample(t, "03")+"/processes/by-id/bjzoglhpd/output"), "migration broke")
	contains(t, read(t, m.sample(t, "e89ae42f")+"/processes/by-id/b2wid9n3j/output"), "[killed]")
	equal(t, "output from the log", read(t, m.sample(t, "a1fd-")+"/processes/by-id/3933/output"), "migration broke\n")
	contains(t, field(t, m.sample(t, "20")+"/processes/by-id/852c84/info.json", "outputUnavailable"), "no output file")
	equal(t, "unknown is not running", len(names(t, m.sample(t, "03")+"/processes/running")), 0)
}

func TestSampleAgents(t *testing.T) {
	m, _ := mountSamples(t)
	type agent struct {
		dir                 string
		calls               int
		task, answer, index string
	}
	for id, agents := range map[string][]agent{
		"04": {
			{"a3e5eda947ea3e75e", 2, "Review cart.py for rounding bugs.", "Review done: the total is never rounded.", "| 1 | Review cart | completed |  |"},
			{"aefa9fe5c5963a781", 1, "Count the lines of cart.py.", "cart.py has 2 lines.", "| 2 | Count lines | completed | 1 |"},
			{"ac55212feb91aa230", 1, "Audit README.md for missing sections.", "There is no licence section.", "| 3 | Audit README |"},
		},
		"05": {
			{"wf_79772c9c-dfb/af6460e3e71f5547f", 1, "Scan cart.py for TODO notes.", "cart.py: no TODO notes.", "| scan cart.py | completed |  | Scan |"},
			{"wf_79772c9c-dfb/aefdfb00b2e0df7e7", 1, "Scan README.md for TODO notes.", "README.md: no TODO notes.", "| Scan |"},
			{"wf_79772c9c-dfb/a1810f5bfbd17efb7", 0, "Merge these findings: cart.py: no TODO notes. README.md: no TODO notes.", "Merged: the project has no TODO notes.", "| Merge |"},
		},
		"06":    nil,
		"20":    {{"41a585fd", 1, "Count the lines of cart.py.", "cart.py has 2 lines.", "| 1 |"}},
		"10":    {{"toolu_f02af035a8da4e7090d183b5", 1, "Count the lines of cart.py.", "cart.py has 2 lines.", "| Count lines |"}},
		"d9e1-": {{"01a2d523-da3d-7192-948c-3af324d39bc0", 1, "Check the spelling of AGENTS.md.", "Spelling done: no typos.", "Raman"}},
		"e84e-": {
			{"01a2d523-e891-71a2-8c1c-42591fe11c8e", 2, "Review cart.py for rounding bugs.", "Review done: the total is never rounded.", "Galileo: review"},
			{"01a2d523-e8c4-7cb1-825f-49b54a8915fb", 1, "Count the lines of cart.py.", "cart.py has 2 lines.", "Boole: review/count | completed | 1 |"},
			{"01a2d523-e99c-7c11-b2ec-1a8293a9ba02", 0, "Audit AGENTS.md for missing rules.", "Audit done: no rule on rounding.", "Kepler: audit"},
		},
	} {
		trajectories := m.sample(t, id) + "/trajectories/"
		index := read(t, trajectories+"index.md")
		equal(t, id+": agents", strings.Count(index, "`trajectories/"), len(agents))
		for _, want := range agents {
			lines := events(t, trajectories+want.dir)
			_, calls, _ := countKinds(lines)
			equal(t, want.dir+": calls", calls, want.calls)
			equal(t, want.dir+": task", lines[0].words(), want.task)
			contains(t, index, want.index, "`trajectories/"+want.dir+"/` | "+want.answer+" |")
			contains(t, read(t, trajectories+want.dir+"/latest.md"), want.answer)
			equal(t, "listed",
				slices.Contains(names(t, filepath.Dir(trajectories+want.dir)), filepath.Base(want.dir)), true)
		}
	}
	lacks(t, markdown(t, m.sample(t, "10")), "wc -l cart.py")
	contains(t, sh(t, m.sample(t, "04"), "cat trajectories/ac5*/records/*"), "audit row 02000 checked")
}

// One jq program reads every store.
func TestEventsHaveOneShape(t *testing.T) {
	needs(t, "jq")
	m := start(t, nil, "--demo")
	equal(t, "commands", sh(t, m.dir, `for s in recent/0[123]_*; do
		jq -r 'select(.kind == "tool_call") | .msg.params.update | select(.kind == "execute") | .rawInput.command' "$s"/events/* | sed -n 1p; done`),
		"go test ./tide -run TestSpringForward\nmake watch\ngo run ./cmd/berths")
	equal(t, "an edit", sh(t, m.dir, `jq -c 'select(.msg.params.update.kind == "edit") | .msg.params.update | [.locations[0].path, .content[0].newText]' recent/01_*/events/*`),
		`["/srv/almanac/tide/table.go","\treturn t.In(s.Zone)"]`)
}
