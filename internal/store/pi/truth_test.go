package pi_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store/pi"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
	"acpfs/internal/testkit/storetest"
)

const sample = "b1000000-0000-4000-8000-0000000000"

func readJSON[V any](t *testing.T, tree *storetest.Tree, name string) V {
	t.Helper()
	var value V
	if err := json.Unmarshal([]byte(tree.Read(name)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

type facts struct {
	Title, ForkOf string
	// prompts and calls include abandoned and copied ones. OutputTokens leaves out copies.
	prompts, calls, rewinds, OutputTokens int
}

func factsOf(t *testing.T, tree *storetest.Tree, dir string) facts {
	found := readJSON[facts](t, tree, dir+"/info.json")
	found.OutputTokens = readJSON[facts](t, tree, dir+"/whole/usage.json").OutputTokens
	var events string
	for _, page := range tree.List(dir + "/events") {
		events += tree.Read(dir + "/events/" + page)
	}
	found.prompts = strings.Count(events, `"kind":"user_message"`)
	found.calls = strings.Count(events, `"kind":"tool_call"`)
	found.rewinds = strings.Count(events, `"kind":"rewind"`)
	return found
}

func TestSamplesReadAsTheyWereRun(t *testing.T) {
	tree := storetest.Open(t, pi.Kind, storetest.Sample(t, "pi"))
	for dir, want := range map[string]facts{
		sample + "01": {"Add tax to the cart total.", "", 3, 7, 0, 450},
		sample + "02": {"Add tax to the cart total.", sample + "01", 4, 8, 0, 100},
		sample + "03": {"Logo and stock ✨", "", 8, 5, 0, 451 + 100},
		sample + "04": {"Shop naming", "", 2 + 2, 0, 2, 200 + 50},
		sample + "05": {"Plan the work and have the cart reviewed.", "", 1, 4 + 1, 0, 250},
		sample + "07": {"Shop naming", sample + "04", 3 + 2, 0, 2, 50},

		"01a2d628-6fa0-754e-b27a-00b80d25be40": {"Suggest a name for the shop.", sample + "04", 2, 0, 0, 50},
		sample + "05/trajectories/18445f84-1":  {"Review cart.py for rounding.", "", 0, 1, 0, 100},
	} {
		if got := factsOf(t, tree, "sessions/"+dir); got != want {
			t.Errorf("%s: got %+v, want %+v", dir, got, want)
		}
	}
}

func TestAnAgentInAnotherDirectoryPatchesNoFileOfTheSession(t *testing.T) {
	dir, _ := filepath.Abs("testdata/made")
	patch := storetest.Open(t, pi.Kind, dir).Read("sessions/elsewhere/whole/changes.diff")
	if !strings.HasPrefix(patch, "# Left out: edit of a.txt") || strings.Contains(patch, "diff --git") {
		t.Errorf("got %q", patch)
	}
}

func TestALineCutByACrashIsNoRewind(t *testing.T) {
	root := t.TempDir()
	log := generate.NewPi(synth.New(1), root, "/srv/shop", "crashed")
	log.Turn(100)
	log.Raw(`{"type":"message","id":"0000dead","parentId":"` + log.Leaf + `","timest` + "\n\n")
	log.Turn(100)
	log.Close()
	text := storetest.Open(t, pi.Kind, root).Read("sessions/crashed/whole/transcript.md")
	if strings.Contains(text, "Rewound") || !strings.Contains(text, "Damaged") {
		t.Errorf("got %s", text)
	}
}

func TestANameNearTheStartOfALongSession(t *testing.T) {
	root := t.TempDir()
	log := generate.NewPi(synth.New(1), root, "/srv/shop", "long")
	log.Turn(100)
	log.Append("session_info", `"name":"Named early"`)
	for log.Size < 2<<20 {
		log.Turn(4000)
	}
	log.Close()
	info := readJSON[facts](t, storetest.Open(t, pi.Kind, root), "sessions/long/info.json")
	if info.Title != "Named early" {
		t.Errorf("the title is %q", info.Title)
	}
}

func TestADirectoryThatStandsInForSessions(t *testing.T) {
	flat := t.TempDir()
	if err := os.CopyFS(flat, os.DirFS("testdata/made/sessions/--home-dev-made--")); err != nil {
		t.Fatal(err)
	}
	nested, _ := filepath.Abs("testdata/made/sessions")
	for _, dir := range []string{flat, nested} {
		if sessions := storetest.Open(t, pi.Kind, dir).List("sessions"); !slices.Contains(sessions, "branches") {
			t.Errorf("%s has %v", dir, sessions)
		}
	}
}
