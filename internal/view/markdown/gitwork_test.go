package markdown

import (
	"strings"
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

func outlineOf(events ...event.Event) []byte {
	var items []*Item
	for _, e := range events {
		items = append(items, &Item{Event: e})
	}
	return Layout{}.Outline("1-2.md", Layout{}.Fold(items))
}

func commandCall(id, script jsonv.Text) event.Event {
	return event.Event{Kind: event.Call, ID: id, Title: "Bash", Subject: script, IsCommand: true}
}

func callResult(id jsonv.Text, output string) event.Event {
	return event.Event{Kind: event.Update, ID: id, Text: jsonv.Escape(output), Change: event.AppendOutput}
}

func TestOutlineListsCommitsAndPullRequests(t *testing.T) {
	const announced, listed = "[main 1a2b3c4] Fix it", "- Commit `1a2b3c4` on `main`: Fix it\n"
	const url = "https://github.com/tide/almanac/pull/12"
	commit := commandCall("a", "git commit -F msg")
	inBackground := event.Event{Kind: event.Update, ID: "a", Process: "7"}
	poll := func(process jsonv.Text) event.Event {
		return event.Event{Kind: event.Call, ID: "b", Title: "write_stdin", Subject: process}
	}
	notice := func(topic event.Topic, title jsonv.Text) event.Event {
		return event.Event{Kind: event.Notice, Topic: topic, Title: title, Subject: commit.Subject, Text: announced}
	}
	for name, test := range map[string]struct {
		events []event.Event
		want   string
	}{
		"a commit":          {[]event.Event{commit, callResult("a", announced)}, listed},
		"a streamed output": {[]event.Event{commit, callResult("a", announced[:9]), callResult("a", announced[9:])}, listed},
		"a coloured output": {[]event.Event{commit, callResult("a", "\x1b[0m"+announced+"\r\n")}, listed},
		"a pull request":    {[]event.Event{commandCall("a", "gh pr create"), callResult("a", url)}, "- Pull request `" + url + "`\n"},
		"a poll":            {[]event.Event{commit, inBackground, poll("7"), callResult("b", announced)}, listed},
		"another's poll":    {[]event.Event{commit, inBackground, poll("8"), callResult("b", announced)}, ""},
		"a process's end":   {[]event.Event{notice(event.ProcessEnd, "Ended")}, listed},
		"the user's own":    {[]event.Event{notice(event.UserCommand, "User ran")}, "- User ran `git commit -F msg`\n" + listed},
		"a search for one":  {[]event.Event{{Kind: event.Call, ID: "a", Title: "Grep", Subject: commit.Subject}, callResult("a", announced)}, ""},
	} {
		_, got, _ := strings.Cut(string(outlineOf(test.events...)), "\n\n")
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestACommitsWordsStayText(t *testing.T) {
	for _, words := range []string{"<img/src=x>", "![a](b)", "`<b>`<i>", "\u009b31m<u>"} {
		outline := outlineOf(commandCall("a", "git commit"), callResult("a", "["+words+" 1a2b3c4] "+words))
		if !strings.Contains(string(outline), "Commit `1a2b3c4`") {
			t.Errorf("no commit in:\n%s", outline)
		}
		checkPreview(t, outline, 1)
	}
}
