package markdown

import (
	"fmt"
	"strings"
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

func streamed(events []event.Event) string {
	stream := Layout{}.NewStream(nil, nil)
	for _, e := range events {
		stream.Add(&event.Record{At: 1, Events: []event.Event{e}})
	}
	stream.Close()
	return string(stream.Bytes())
}

func result(text jsonv.Text) event.Event {
	return event.Event{Kind: event.Update, ID: "c", Text: text, Change: event.ReplaceOutput, Status: event.Failed}
}

var bashCall = event.Event{Kind: event.Call, ID: "c", Title: "Bash", Subject: "make"}

func TestEarlyResultJoinsItsCall(t *testing.T) {
	events := []event.Event{result("early"), bashCall}
	const want = "\n### Bash `make` · 00:00:00\n\n**Failed**\n\n  ```text\n  early\n  ```\n"
	for _, got := range []string{string(boundedBlocks(t, Layout{}, events)), streamed(events)} {
		if got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestOtherResultsStayApart(t *testing.T) {
	for _, events := range [][]event.Event{
		{result("early"), {Kind: event.Answer, Text: "late"}, bashCall},
		{result("early"), bashCall, result("late")},
	} {
		for _, got := range []string{string(boundedBlocks(t, Layout{}, events)), streamed(events)} {
			_, after, found := strings.Cut(got, "early")
			if !found || !strings.Contains(after, "late") {
				t.Errorf("a text is lost or out of order in:\n%s", got)
			}
		}
	}
}

func TestResultOfAnOlderCallIsNotEarly(t *testing.T) {
	f := Layout{}.Fold([]*Item{{Event: result("old")}, {Event: bashCall}})
	f.LookAt(&event.Record{Events: []event.Event{{Kind: event.Call, ID: "c", Title: "Read"}}})
	if got := string(Layout{}.AppendBlocks(nil, f)); !strings.Contains(got, "### Result of Read") {
		t.Errorf("got:\n%s", got)
	}
}

func TestLargeFileCostsOnlyItsHunks(t *testing.T) {
	var file jsonv.Text
	for n := 1; n <= 1600; n++ {
		file += jsonv.Text(fmt.Sprintf(`line %d\n`, n))
	}
	changed := jsonv.Text(strings.Replace(string(file), "line 800", "changed", 1))
	diff := event.Diff{Old: file, New: changed, WholeFile: true, MovedTo: "b.go"}
	it := &Item{Event: event.Event{Kind: event.Call, Diffs: []event.Diff{diff}}}
	got := string(boundedBlocks(t, Layout{}, []event.Event{it.Event}))
	if !strings.Contains(got, "Renamed to `b.go`\n\n  ```diff\n  @@ -797,7 +797,7 @@\n") {
		t.Errorf("got:\n%s", got)
	}
	cost := Layout{}.Measure(it)
	if cost.Total(it) > 512 {
		t.Errorf("a bound of %d for %d bytes", cost.Total(it), len(got))
	}
}

func TestHeadingsLoseNothing(t *testing.T) {
	long := jsonv.Text(strings.Repeat("word ", 60) + "end")
	for _, e := range []event.Event{
		{Kind: event.Prompt, Detail: long},
		{Kind: event.Call, Title: long},
		{Kind: event.Notice, Title: long},
		{Kind: event.Notice, Title: "Error", Verb: long},
		{Kind: event.Notice, Title: "Error", Detail: long},
	} {
		if got := string(boundedBlocks(t, Layout{}, []event.Event{e})); !strings.Contains(got, string(long)) {
			t.Errorf("cut in:\n%s", got)
		}
	}
}

func TestOutlineSaysWhoSpokeAndHow(t *testing.T) {
	f := Layout{}.Fold([]*Item{
		{Event: event.Event{Kind: event.Prompt, Text: "Sort a Vec<Tile>", Arrival: event.Blocked}},
		{Event: event.Event{Kind: event.Message, Title: "lane-7", Text: "Stop"}},
	})
	const want = "- **User:** *(blocked)* `Sort a Vec<Tile>`\n- **From `lane-7`:** Stop\n"
	if got := string(Layout{}.Outline("1-2.md", f)); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}
