package cursor_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/internal/store/cursor"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

type count struct {
	file, text string
	want       int
}

func expectCounts(t *testing.T, tree *storetest.Tree, counts ...count) {
	t.Helper()
	for _, c := range counts {
		text := tree.Read("sessions/" + c.file)
		if got := strings.Count(text, c.text); got != c.want {
			t.Errorf("%s has %q %d times, want %d:\n%s", c.file, c.text, got, c.want, text)
		}
	}
}

func expectSessions(t *testing.T, tree *storetest.Tree, want ...string) {
	t.Helper()
	if got := tree.List("sessions"); !slices.Equal(got, want) {
		t.Errorf("the sessions are %v, want %v", got, want)
	}
}

// expectInOrder wants each text once, and none but in this order.
func expectInOrder(t *testing.T, page string, texts ...string) {
	t.Helper()
	var patterns []string
	for _, text := range texts {
		patterns = append(patterns, regexp.QuoteMeta(text))
	}
	if got := regexp.MustCompile(strings.Join(patterns, "|")).FindAllString(page, -1); !slices.Equal(got, texts) {
		t.Errorf("got %q, want %q, in\n%s", got, texts, page)
	}
}

func TestWhatTheEditorsDatabaseHolds(t *testing.T) {
	dir := t.TempDir()
	writeEditorSample(t, dir+"/User")
	tree := storetest.Open(t, cursor.Kind, dir)
	expectSessions(t, tree, "chunked", "editor", "inline", "orphan")
	expectCounts(t, tree,
		count{"editor/info.json", `"title": "Kiln schedule"`, 1},
		count{"editor/info.json", `"cwd": "/srv/kiln"`, 1},
		count{"editor/info.json", `"branch": "glaze"`, 1},
		count{"editor/info.json", "state.vscdb", 0},
		count{"editor/latest.md", "## User", 1},
		count{"editor/latest.md", "<timestamp>Why</timestamp> is it cold?", 1},
		count{"editor/latest.md", "## From `Cursor`", 1},
		count{"editor/latest.md", "exit 2", 1},
		count{"editor/latest.md", "fresh clay", 1},
		count{"editor/latest.md", "[x] Order gas", 1},
		count{"editor/latest.md", "Messages are missing", 1},
		count{"editor/latest.md", "trajectories/helper", 1},
		count{"editor/whole/changes.diff", "-cone 6\n+cone 7\n", 1},
		count{"editor/whole/changes.diff", " a\r\n-b\r\n+c\r\n", 1},
		count{"editor/whole/changes.diff", "+fresh clay\n", 1},
		count{"editor/whole/changes.diff", "no.txt", 0},
		count{"editor/whole/usage.json", `"made-up-1"`, 1},
		count{"editor/whole/raw.jsonl", `"inputTokens":700,"outputTokens":80`, 1},
		count{"editor/whole/raw.jsonl", secret, 0},
		count{"editor/trajectories/helper/latest.md", "## From `parent`", 1},
		count{"editor/trajectories/helper/info.json", `"explore"`, 1},
		count{"orphan/latest.md", "## From `parent`", 1},
		count{"inline/info.json", `"title": "An old question."`, 1},
		count{"inline/latest.md", "An old answer.", 1},
	)
	expectInOrder(t, tree.Read("sessions/chunked/whole/transcript.md"), "A new question.", "A new answer.")
}

func TestAnOlderChatGetsTheWorkspaceThatHoldsItsFiles(t *testing.T) {
	dir := t.TempDir()
	for id, folder := range map[string]string{"a": "/srv", "b": "/srv/my%20kiln", "c": "/srv/my%20kiln/gl"} {
		synth.WriteFile(dir+"/workspaceStorage/"+id+"/workspace.json", `{"folder":"file://`+folder+`"}`)
	}
	newEditor(t, dir).chat("old", `,"originalFileStates":{"file:///srv/my%20kiln/glaze.txt":{}}`, typed("Hello."))
	expectCounts(t, storetest.Open(t, cursor.Kind, dir), count{"old/info.json", `"cwd": "/srv/my kiln"`, 1})
}

func TestWhatTheCLIsDatabaseHolds(t *testing.T) {
	dir := t.TempDir()
	writeCLISample(t, dir)
	tree := storetest.Open(t, cursor.Kind, dir)
	expectSessions(t, tree, "cli")
	expectInOrder(t, tree.Read("sessions/cli/whole/transcript.md"),
		"\n## User", "Fire the kiln.", "Try it.", "+gas on", "exit 7", "no gas left", "The gas was off.",
		"ls pots", "jug", "## From `Cursor`", "Go on.", "It burns.")
	expectCounts(t, tree,
		count{"cli/info.json", `"title": "First firing"`, 1},
		count{"cli/info.json", `"branch": "glaze"`, 1},
		count{"cli/info.json", "cd /srv/kiln && cursor-agent --resume cli", 1},
		count{"cli/info.json", "store.db", 0},
		count{"cli/whole/changes.diff", "-gas off\n+gas on\n", 1},
		count{"cli/whole/raw.jsonl", secret, 0},
		count{"cli/whole/raw.jsonl", "abandoned", 0},
		count{"cli/whole/raw.jsonl", "OS: linux", 0},
		count{"cli/trajectories/weigher/latest.md", "Nine kilos.", 1},
		count{"cli/trajectories/counter/latest.md", "Three.", 1},
	)
}

func TestTheCLIsTitleIsTheOneBesideItsDatabase(t *testing.T) {
	dir := t.TempDir()
	for _, id := range []string{"renamed", "unnamed"} {
		c := newCLI(t, dir, id)
		c.commit(id, `,"name":"New Agent"`, c.messages(asked("Have a look.")))
	}
	synth.WriteFile(dir+"/chats/0/renamed/meta.json", `{"title":"Valve map","cwd":"/srv/orchard"}`)
	expectCounts(t, storetest.Open(t, cursor.Kind, dir),
		count{"renamed/info.json", `"title": "Valve map"`, 1},
		count{"renamed/info.json", `"cwd": "/srv/orchard"`, 1},
		count{"unnamed/info.json", `"title": "Have a look."`, 1},
	)
}

func writeTranscript(root, id string, lines ...string) {
	synth.WriteFile(root+"/projects/srv-kiln/agent-transcripts/"+id+".jsonl", strings.Join(lines, "\n")+"\n")
}

func exportedPrompt(context, query string) string {
	return `{"role":"user","message":{"content":` + quote(context+"<user_query>\n"+query+"\n</user_query>") + `}}`
}

func exportedReply(text string, calls ...string) string {
	blocks := []string{`{"type":"text","text":` + quote(text) + `}`}
	for _, call := range calls {
		blocks = append(blocks, `{"type":"tool_use",`+call+`}`)
	}
	return `{"role":"assistant","message":{"content":[` + strings.Join(blocks, ",") + `]}}`
}

func TestAChatAndItsTranscriptShowAllOfBothOnce(t *testing.T) {
	dir := t.TempDir()
	newEditor(t, dir).chat("both", `,"name":"Named"`,
		`{"type":1,"text":"Fix the kiln.","context":{"selections":[{"text":"hold 10 min"}]}}`,
		`{"type":2,"thinking":{"text":"Hmm, gas.\n\nOr a draught."}}`, answered("Looking."),
		called("read_file_v2", "completed", "", `{"targetFile":"valve.py"}`, `{"contents":"valve is shut"}`),
		called("mcp_shop_order", "completed", `{"item":"propane"}`, "", `{"result":"ordered it"}`),
		typed("Again."), answered("Done."),
		typed("Only typed here."), answered("Only answered here."))
	writeTranscript(dir, "both/both",
		exportedPrompt("", "Again."), exportedReply("An early reply."),
		exportedPrompt("<timestamp>Monday, Mar 2, 2026, 9:05 AM (UTC)</timestamp>"+
			"<attached_files>hold 10 min, then cool</attached_files>", "Fix  the kiln."),
		exportedReply("Looking.\n\nHmm, gas.\n\nOr a draught.\n\n[REDACTED]",
			`"name":"Read","input":{"path":"/srv/kiln/valve.py"}`,
			`"name":"CallDynamicTool","input":{"namespace":"shop","toolName":"order","arguments":{"name":"propane"}}`),
		exportedReply("A lost bubble.", `"name":"Shell","input":{"command":"make lost"}`),
		`{"type":"turn_ended","status":"error","error":"Over capacity"}`,
		exportedPrompt("", "Again."), exportedReply("Done."),
		exportedPrompt("", "Again."), exportedReply("Done."))
	writeTranscript(dir, "both/subagents/exported", exportedPrompt("", "Sweep up."))

	tree := storetest.Open(t, cursor.Kind, dir)
	expectSessions(t, tree, "both")
	expectInOrder(t, tree.Read("sessions/both/whole/transcript.md"),
		"Again.", "An early reply.", "2026-03-02 09:05:00Z", "Fix the kiln.", "hold 10 min", "then cool",
		"Hmm, gas.", "Or a draught.", "Looking.", "valve.py", "valve is shut", "propane", "ordered it",
		"A lost bubble.", "make lost", "Over capacity",
		"Again.", "Done.", "Again.", "Done.", "Only typed here.", "Only answered here.")
	expectCounts(t, tree,
		count{"both/info.json", `"title": "Named"`, 1},
		count{"both/info.json", `"cwd": "/srv/kiln"`, 1},
		count{"both/info.json", "both/both.jsonl", 1},
		count{"both/trajectories/exported/latest.md", "Sweep up.", 1},
	)
}

func TestASubagentInBothFormsIsOne(t *testing.T) {
	dir := t.TempDir()
	writeCLISample(t, dir)
	writeTranscript(dir, "cli/cli", exportedPrompt("", "Fire the kiln."))
	writeTranscript(dir, "cli/subagents/counter",
		exportedPrompt("", "Count the shelves."), exportedReply("Three."), exportedReply("No, four."))
	tree := storetest.Open(t, cursor.Kind, dir)
	expectSessions(t, tree, "cli")
	page := tree.Read("sessions/cli/trajectories/counter/whole/transcript.md")
	expectInOrder(t, page, "Count the shelves.", "Three.", "No, four.")
}

func TestAChatFollowsBothItsForms(t *testing.T) {
	dir := t.TempDir()
	e := newEditor(t, dir)
	e.chat("live", "", typed("Go."), called("run_terminal_cmd", "loading", `{"command":"make"}`, "", ""))
	writeTranscript(dir, "live/live", exportedPrompt("", "Go."))
	tree := storetest.Open(t, cursor.Kind, dir)
	last := tree.Read("sessions/live/whole/raw.jsonl")
	expectGrowth := func(text string) {
		t.Helper()
		time.Sleep(3 * cache.Lifetime)
		now := tree.Read("sessions/live/whole/raw.jsonl")
		if added, hasGrown := strings.CutPrefix(now, last); !hasGrown || !strings.Contains(added, text) {
			t.Errorf("want %q after\n%s\ngot\n%s", text, last, now)
		}
		last = now
	}
	e.set("bubbleId:live:b998", called("run_terminal_cmd", "completed", `{"command":"make"}`, "", `{"output":"built"}`))
	expectGrowth("built")
	writeTranscript(dir, "live/live", exportedPrompt("", "Go."), exportedReply("It is made."))
	expectGrowth("It is made.")
}

func TestATranscriptOutlivesItsDamagedDatabase(t *testing.T) {
	dir := t.TempDir()
	synth.WriteFile(dir+"/chats/0/kept/store.db", strings.Repeat("not a database ", 100))
	writeTranscript(dir, "kept/kept", exportedPrompt("", "Still here."))
	tree := storetest.Open(t, cursor.Kind, dir)
	expectCounts(t, tree, count{"kept/latest.md", "Still here.", 1})
	if names := tree.List("sessions"); len(names) != 2 {
		t.Errorf("got %v, want the database too, so that reading it says why it fails", names)
	}
	synth.Must(os.Remove(dir + "/chats/0/kept/store.db"))
	expectSessions(t, storetest.Open(t, cursor.Kind, dir), "kept")
}
