//go:build linux

package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"acpfs/internal/synth"
)

// foldCalls folds events as a client does: a field that is there replaces, ids hold
// within a prompt and an owner, and a call keeps the times of its start and its end.
func foldCalls(t failer, text string) string {
	type call struct {
		Fields           map[string]any
		Started, EndedAt int64
	}
	var calls []*call
	open := map[string]*call{}
	for _, l := range decodeLines[line](t, text) {
		switch l.Kind {
		case "user_message", "turn_started":
			clear(open)
		case "tool_call", "tool_call_update":
			update := l.Msg.Params.Update
			key := fmt.Sprint(l.Msg.Params.Meta.Acpmux.Subagent, "/", update["toolCallId"])
			if open[key] == nil || l.Kind == "tool_call" {
				open[key] = &call{Fields: map[string]any{}, Started: l.At}
				calls = append(calls, open[key])
			}
			for name, value := range update {
				if name != "_meta" && name != "sessionUpdate" {
					open[key].Fields[name] = value
				}
			}
			if status := update["status"]; open[key].EndedAt == 0 && (status == "completed" || status == "failed") {
				open[key].EndedAt = l.At
			}
		}
	}
	folded, err := json.Marshal(calls)
	check(t, err)
	return string(folded)
}

func output(id, text string) string { return `"toolCallId":"` + id + `",` + synth.Content(text) }

func TestSupersededOutput(t *testing.T) {
	const update = "tool_call_update"
	updates := func(m *synth.Mux, fields ...string) {
		for _, f := range fields {
			m.Update(update, f)
		}
	}
	// want has each line's seq, with "-" after one that has lost its content and "!" after a stub.
	cases := map[string]struct {
		write      func(m *synth.Mux)
		name, want string
	}{
		"a call keeps only its start and its end": {func(m *synth.Mux) {
			m.Start("a", "make")
			updates(m, output("a", "1"), output("a", "12"))
			m.Finish("a", "123")
		}, "latest", "1 4"},
		"without its start, its oldest update stays, without content": {func(m *synth.Mux) {
			m.Start("a", "make")
			updates(m, output("a", "1"), output("a", "12"), output("a", "123"))
		}, "2-4", "2- 4"},
		"an end stays": {func(m *synth.Mux) {
			m.Start("a", "make")
			m.Finish("a", "1")
			m.Finish("a", "12")
		}, "latest", "1 2- 3"},
		"a status that no newer update has stays": {func(m *synth.Mux) {
			m.Start("a", "make")
			updates(m, `"status":"in_progress",`+output("a", "1"), output("a", "12"))
		}, "latest", "1 2- 3"},
		"updates that carry more than output stay as logged": {func(m *synth.Mux) {
			m.Start("a", "make")
			updates(m, `"title":"t",`+output("a", "1"), `"rawInput":{"a":1},`+output("a", "1"), `"_meta":{"codex":{"subagent":1}},`+output("a", "1"),
				`"toolCallId":"a","content":[{"type":"diff","path":"p","newText":"n"}]`, `"toolCallId":"a","content":[{"type":"image","data":"AA=="}]`)
			m.Finish("a", "12")
		}, "latest", "1 2 3 4 5 6 7"},
		"an id used again after a prompt is another call": {func(m *synth.Mux) {
			updates(m, output("a", "1"))
			m.Prompt("again")
			updates(m, output("a", "2"))
		}, "latest", "1 2 3 4"},
		"even if the page leaves prompts out": {func(m *synth.Mux) {
			updates(m, output("a", "1"), output("a", "12"))
			m.Prompt("again")
			updates(m, output("a", "2"))
		}, "latest,kinds=tool_call_update", "1- 2 5"},
		"null content supersedes": {func(m *synth.Mux) {
			m.Start("a", "make")
			updates(m, output("a", "1"), `"toolCallId":"a","content":null`)
		}, "latest", "1 3"},
		"a subagent's calls are its own": {func(m *synth.Mux) {
			updates(m, output("a", "1"))
			m.Owner = "s/t"
			updates(m, output("a", "2"), output("a", "23"))
		}, "latest", "1 2- 3"},
		"any other params._meta stays": {func(m *synth.Mux) {
			m.UpdateWithMeta(update, output("a", "1"), `"other":1`)
			updates(m, output("a", "12"))
		}, "latest", "1 2"},
		"a stub supersedes nothing": {func(m *synth.Mux) {
			m.Start("a", "make")
			updates(m, output("a", "1"), output("a", strings.Repeat("1", 200_000)))
		}, "latest", "1 2 3!"},
		"forward pages are as logged": {func(m *synth.Mux) {
			m.Start("a", "make")
			updates(m, output("a", "1"), output("a", "12"))
		}, "after-0", "1 2 3"},
	}
	root := t.TempDir()
	logs := map[string]string{}
	for name, c := range cases {
		m := synth.New(1).Mux(root, strings.ReplaceAll(name, " ", "_"), 8<<20, "")
		c.write(m)
		m.Close()
		logs[name] = loggedLines(t, m.Dir)
	}
	mnt := mountStores(t, root)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var got []string
			events := read(t, mnt.session(strings.ReplaceAll(name, " ", "_"), "events", c.name+".jsonl"))
			for text := range strings.Lines(events) {
				l := decode[line](t, text)
				switch logged := strings.SplitAfter(logs[name], "\n")[l.Seq-1]; {
				case l.Msg.Omitted != nil:
					got = append(got, fmt.Sprint(l.Seq, "!"))
				case text == logged:
					got = append(got, fmt.Sprint(l.Seq))
				default:
					removed, _ := json.Marshal(decode[line](t, logged).Msg.Params.Update["content"])
					contains(t, text, fmt.Sprintf(`"_meta":{"acpmux":{"supersededContent":%d}}`, len(removed)))
					equal(t, "content", l.Msg.Params.Update["content"], nil)
					got = append(got, fmt.Sprint(l.Seq, "-"))
				}
			}
			equal(t, "lines", strings.Join(got, " "), c.want)
		})
	}
}

func TestPagesFoldToTheSameCallsAsTheWholeLog(t *testing.T) {
	root, m := newMux(t, 1<<20, "")
	m.Close()
	mnt := start(t, nil, "--store", root, "--page-bytes", "4KiB")
	count := 0
	property(t, 100, func(t *rapid.T) {
		count++
		m := synth.New(1).Mux(root, fmt.Sprint("random-", count), rapid.Int64Range(1, 20_000).Draw(t, "segment"), "")
		for i := range rapid.IntRange(1, 120).Draw(t, "records") {
			id := rapid.SampledFrom([]string{"a", "a", "b"}).Draw(t, "id")
			m.Owner = rapid.SampledFrom([]string{"", "", "s/t"}).Draw(t, "owner")
			switch step := rapid.IntRange(0, 19).Draw(t, "step"); step {
			case 0:
				m.Prompt("next")
			case 1:
				m.Start(id, "make")
			default:
				m.Update("tool_call_update", `"toolCallId":"`+id+`"`+
					rapid.SampledFrom([]string{"", "", `,"status":"in_progress"`, `,"status":"completed"`, fmt.Sprintf(`,"title":"t%d"`, i)}).Draw(t, "field")+
					rapid.SampledFrom([]string{
						"",
						`,"content":null`,
						"," + synth.Content(m.Code(1+m.IntN(1500))),
					}).Draw(t, "content"))
			}
		}
		m.Close()
		log := loggedLines(t, m.Dir)
		dir := mnt.session(m.ID, "events")
		equal(t, "listing", foldCalls(t, joined(listed(t, dir))), foldCalls(t, log))
		equal(t, "forward pages", joined(chain(t, dir, ".jsonl", true)), log)
		pages := chain(t, dir, ".jsonl", false)
		equal(t, "before chain", foldCalls(t, joined(pages)), foldCalls(t, log))
		newest := pages[len(pages)-1]
		equal(t, "a page that starts inside a call", foldCalls(t, newest.text),
			foldCalls(t, strings.Join(strings.SplitAfter(log, "\n")[newest.first-1:], "")))
	})
}

func TestACodexStyleChatShowsItsPromptsInAFewPages(t *testing.T) {
	root, m := newMux(t, 8<<20, "")
	for i := range 20 {
		m.ResendingTurn(fmt.Sprint("prompt ", i, "."), 400, 34_000)
	}
	m.Close()
	short := synth.New(2).Mux(root, "short", 8<<20, "")
	for range 5 {
		short.ResendingTurn("prompt", 200, 10_000)
	}
	short.Prompt("prompt")
	short.Start("running", "make")
	for i := range 100 {
		short.Update("tool_call_update", output("running", strings.Repeat("line\n", 20*i)))
	}
	short.Close()
	mnt := mountStores(t, root)
	for dir, suffix := range map[string]string{"events": ".jsonl", "pages": ".md"} {
		pages := chain(t, mnt.session(chat, dir), suffix, false)
		contains(t, joined(pages[len(pages)-4:]), "prompt 10.", "prompt 19.")
	}
	equal(t, "pages going forward", len(chain(t, mnt.session(chat, "pages"), ".md", true)) <= 8, true)
	unfolded := joined(chain(t, mnt.session(chat, "events"), ",fold=off,bytes=16MiB.jsonl", false))
	_, lastTen, _ := strings.Cut(unfolded, "prompt 10.")
	equal(t, "unfolded, they are about 10 MB", len(lastTen) > 9<<20, true)

	opened := read(t, mnt.session("short", "events", "latest.jsonl"))
	equal(t, "prompts on the newest page", strings.Count(opened, `"user_message"`), 6)
	equal(t, "calls, the running one included", foldCalls(t, opened), foldCalls(t, loggedLines(t, short.Dir)))
}
