package pi_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store/pi"
	"acpfs/internal/testkit/storetest"
)

// In testdata/cases, the sessions of /home/dev/shop were written by pi 0.30.2 and 0.31.1. The others are made.
const (
	format1     = "b7f117da-ee8c-4b69-b95f-171c116c0ec4"
	format1Fork = "5ff1727c-f974-41a8-8579-4d07c7c930ea"
	format2     = "1846990a-5c5c-4681-8f90-892a84a40d65"
	format2Fork = "797c89c8-0121-4551-8f93-003d0f1295d7"
	skillAlone  = "5c70e06b-adc7-46cb-ba8d-013e8f157d9b"
	scouts      = "57671b8a-0440-4705-880c-22ad2f51768c"
	skillAsked  = "f7cfd01c-e490-4dd4-a1bb-dc8d3a35cfd0"
)

func openCases(t *testing.T) *storetest.Tree {
	t.Helper()
	dir, err := filepath.Abs("testdata/cases")
	if err != nil {
		t.Fatal(err)
	}
	return storetest.Open(t, pi.Kind, dir)
}

func TestOlderFormatsAndSkills(t *testing.T) {
	tree := openCases(t)
	for session, want := range map[string]facts{
		format1:     {"Add tax.", "", 2, 3, 0, 250},
		format1Fork: {"Add tax.", format1, 2, 3, 0, 50},
		format2:     {"Add tax.", "", 3, 3, 1, 300},
		format2Fork: {"Add tax.", format2, 1, 3, 0, 0},
		skillAlone:  {"/skill:stocktake", "", 1, 0, 0, 30},
		skillAsked:  {"/skill:harvest plan the plum week", "", 1, 0, 0, 30},
	} {
		if got := factsOf(t, tree, "sessions/"+session); got != want {
			t.Errorf("%s: got %+v, want %+v", session, got, want)
		}
	}
}

func TestEachFormShowsAsItShould(t *testing.T) {
	tree := openCases(t)
	for _, test := range []struct {
		file, words string
		count       int
	}{
		{"whole/usage.tsv", format1Fork + "\tmodel-a\t0\t50\t", 1},
		{"sessions/" + format1 + "/info.json", "pi --session " + format1, 0},
		{"sessions/" + format1Fork + "/info.json", "pi --session " + format1Fork, 1},
		{"sessions/" + format1Fork + "/whole/transcript.md", "the copied turns end here", 1},
		{"sessions/" + skillAsked + "/whole/transcript.md", "weigh twice", 0},
		{"whole/usage.tsv", scouts + "\tclaude-sonnet-4-5\t8000\t360\t", 1},
		{"sessions/" + scouts + "/whole/transcript.md", "trajectories/7a9bb1eb-run-0/", 1},
		{"sessions/" + scouts + "/trajectories/7a9bb1eb-run-0/whole/transcript.md", "canker", 1},
		{"whole/usage.tsv", "family\tmodel-a\t0\t31\t", 1}, // each log's reply has another power of two
		{"sessions/family/trajectories/forks-twig/whole/transcript.md", "Send them all", 0},
		{"sessions/family/whole/changes.diff", "diff --git", 0}, // the edit was in another directory
		{"sessions/questions/whole/chat.md", "answering a question", 3},
		{"sessions/questions/whole/chat.md", "> - March: Before the buds", 1},
		{"sessions/questions/whole/transcript.md", "In February", 1},
	} {
		if got := strings.Count(tree.Read(test.file), test.words); got != test.count {
			t.Errorf("%s has %q %d times, not %d", test.file, test.words, got, test.count)
		}
	}
}

func TestChildrenAreTrajectoriesOnce(t *testing.T) {
	type agent struct{ ID, Title, Type, Status, Parent string }
	tree := openCases(t)
	var got []agent
	for _, dir := range tree.Logs("family")[1:] {
		got = append(got, readJSON[agent](t, tree, dir+"/info.json"))
	}
	want := []agent{
		{"02580007-1", "Count the crates.", "clerk", "completed", ""},
		{"aa-run-0", "Look north.", "scout", "completed", ""},
		{"aa-run-0-session-bb-run-0", "Climb the oak.", "", "completed", "aa-run-0"},
		{"aa-run-1", "Mend the gate.", "worker", "failed", ""},
		{"forks-twig", "Judge the plan.", "oracle", "completed", ""},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
