package whole_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store"
	"acpfs/internal/store/claude"
	"acpfs/internal/store/codex"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

// said is a line of a Claude Code log: a reply's if it has tokens, and else the user's.
type said struct {
	uuid          string
	day, second   int // of March 2026
	input, output int
	callsTool     bool
	// The line is marked as a copy if copiedFrom names a session. formerUUID is its uuid there.
	copiedFrom, formerUUID string
}

// claudeLog chains lines. Every reply has the same id, as behind a proxy.
func claudeLog(session string, lines []said) string {
	var log strings.Builder
	parent := "null"
	for _, l := range lines {
		fmt.Fprintf(&log, `{"parentUuid":%s,"uuid":%q,"sessionId":%q,"cwd":"/w","version":"2.1.0",`, parent, l.uuid, session)
		fmt.Fprintf(&log, `"timestamp":"2026-03-%02dT12:00:%02d.000Z",`, l.day, l.second)
		parent = synth.Quote(l.uuid)
		if l.copiedFrom != "" {
			fmt.Fprintf(&log, `"forkedFrom":{"sessionId":%q,"messageUuid":%q},`, l.copiedFrom, cmp.Or(l.formerUUID, l.uuid))
		}
		if l.input+l.output == 0 {
			log.WriteString(`"type":"user","message":{"role":"user","content":"Go on."}}` + "\n")
			continue
		}
		block := `{"type":"text","text":"A \"tool_use\" block has an id."}`
		if l.callsTool {
			block = fmt.Sprintf(`{"type":"tool_use","id":"call-%s","name":"Bash","input":{"command":"ls"}}`, l.uuid)
		}
		fmt.Fprintf(&log, `"type":"assistant","message":{"id":"chatcmpl-7","role":"assistant","model":"m","content":[%s],`, block)
		fmt.Fprintf(&log, `"usage":{"input_tokens":%d,"output_tokens":%d}}}`+"\n", l.input, l.output)
	}
	return log.String()
}

// usageRows returns the rows of usage.tsv as "session input output", sorted.
func usageRows(t *testing.T, kind store.Kind, root string) []string {
	t.Helper()
	var rows []string
	for row := range strings.Lines(storetest.Open(t, kind, root).Read("whole/usage.tsv")) {
		fields := strings.Split(row, "\t")
		rows = append(rows, strings.Join([]string{fields[3], fields[5], fields[6]}, " "))
	}
	return slices.Sorted(slices.Values(rows[1:]))
}

func TestEachReplyCountsOnceUnderTheSessionThatAskedForIt(t *testing.T) {
	prompt := func(uuid string, day int) said { return said{uuid: uuid, day: day} }
	answer := said{uuid: "r", day: 2, second: 1, input: 100, output: 50}
	with := func(line said, change func(*said)) said {
		change(&line)
		return line
	}
	marked := with(answer, func(l *said) { l.copiedFrom = "a" })
	partial := with(answer, func(l *said) { l.output = 1 })
	call := with(answer, func(l *said) { l.callsTool = true })
	next := func(input, output int) said { return said{uuid: "s", day: 2, second: 9, input: input, output: output} }

	type logs = map[string][]said // by the path below the project, with no extension
	for name, test := range map[string]struct {
		logs logs
		want []string
	}{
		"unrelated sessions": {
			logs{"a": {prompt("p", 2), answer}, "b": {prompt("q", 9), {uuid: "s", day: 9, input: 100, output: 70}}},
			[]string{"a 100 50", "b 100 70"},
		},
		"unrelated sessions with the same counts": {
			logs{"a": {prompt("p", 2), answer}, "b": {prompt("q", 2), next(100, 50)}},
			[]string{"a 100 50", "b 100 50"},
		},
		"unrelated sessions in the same instant": {
			logs{"a": {prompt("p", 2), answer}, "b": {prompt("q", 2), with(answer, func(l *said) { l.uuid, l.input = "s", 7 })}},
			[]string{"a 100 50", "b 7 50"},
		},
		"a session and its agent": {
			logs{"a": {prompt("p", 2), answer}, "a/subagents/agent-x": {prompt("q", 2), next(100, 50)}},
			[]string{"a 200 100"},
		},
		"two turns":                    {logs{"a": {prompt("p", 2), answer, prompt("q", 2), next(100, 50)}}, []string{"a 200 100"}},
		"a longer prompt after a call": {logs{"a": {prompt("p", 2), call, prompt("q", 2), next(160, 70)}}, []string{"a 260 120"}},
		"less output after a call":     {logs{"a": {prompt("p", 2), call, prompt("q", 2), next(100, 20)}}, []string{"a 200 70"}},
		"a result within a reply":      {logs{"a": {prompt("p", 2), call, prompt("q", 2), next(100, 70)}}, []string{"a 100 70"}},
		"a first line with no input": {
			logs{"a": {prompt("p", 2), with(call, func(l *said) { l.input = 0 }), prompt("q", 2), next(100, 70)}},
			[]string{"a 100 70"},
		},
		"a first line with an estimate": {logs{"a": {prompt("p", 2), partial, next(120, 70)}}, []string{"a 120 70"}},
		"a line that is logged again": {
			logs{"a": {prompt("p", 2), answer, prompt("q", 2), next(160, 70), prompt("t", 2), answer}},
			[]string{"a 260 120"},
		},
		"a fork": {
			logs{"a": {prompt("p", 2), answer}, "b": {prompt("p", 2), marked, prompt("q", 2), next(160, 70)}},
			[]string{"a 100 50", "b 160 70"},
		},
		"a fork with no mark": {
			logs{"a": {prompt("p", 2), answer}, "b": {prompt("p", 2), answer, prompt("q", 2), next(160, 70)}},
			[]string{"a 100 50", "b 160 70"},
		},
		"a fork with new ids and times": {
			logs{
				"a": {prompt("p", 2), answer},
				"b": {prompt("q", 3), with(marked, func(l *said) { l.uuid, l.formerUUID, l.day = "s", "r", 3 })},
			},
			[]string{"a 100 50"},
		},
		"a fork that seems older than its source": {
			logs{"a": {prompt("p", 2), answer}, "b": {prompt("q", 1), marked}},
			[]string{"a 100 50"},
		},
		"two forks whose source is gone": {
			logs{"b": {prompt("p", 2), marked}, "c": {prompt("q", 1), marked}, "other": {prompt("t", 2), next(100, 50)}},
			[]string{"c 100 50", "other 100 50"},
		},
		"a resumed log with new times": {
			logs{"a": {prompt("p", 2), answer}, "b": {prompt("p", 3), with(answer, func(l *said) { l.day = 3 })}},
			[]string{"a 100 50"},
		},
		"an agent that starts from its parent's last line": {
			logs{
				"a":                   {prompt("p", 2), partial, next(100, 70)},
				"a/subagents/agent-x": {with(next(100, 70), func(l *said) { l.uuid = "t" })},
			},
			[]string{"a 100 70"},
		},
		"a source that ends within a reply": {
			logs{"a": {prompt("p", 1), partial}, "b": {prompt("p", 2), partial, next(100, 70)}},
			[]string{"a 100 70"},
		},
		"a fork that ends within a reply": {
			logs{"a": {prompt("p", 1), partial, next(100, 70)}, "b": {prompt("p", 2), partial}},
			[]string{"a 100 70"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for path, lines := range test.logs {
				session, _, _ := strings.Cut(path, "/")
				synth.WriteFile(root+"/projects/-w/"+path+".jsonl", claudeLog(session, lines))
			}
			if got := usageRows(t, claude.Kind, root); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestCodexRepliesThatShareAnIDCountApart(t *testing.T) {
	record := func(turn string, outputOfTurn int) string {
		return fmt.Sprintf(`{"response_id":"resp_1","turn_id":%q,"model":"m","usage":{"input_tokens":100,"output_tokens":50},`+
			`"turn_token_usage":{"output_tokens":%d}}`, turn, outputOfTurn)
	}
	for name, test := range map[string]struct {
		threads [][]string
		want    []string
	}{
		"two threads":             {[][]string{{record("t1", 50)}, {record("t2", 50)}}, []string{"100 50", "100 50"}},
		"two turns":               {[][]string{{record("t1", 50), record("t2", 50)}}, []string{"200 100"}},
		"one turn":                {[][]string{{record("t1", 50), record("t1", 100)}}, []string{"200 100"}},
		"a record that is copied": {[][]string{{record("t1", 50)}, {record("t1", 50)}}, []string{"100 50"}},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			source := synth.New(1)
			for _, records := range test.threads {
				thread := source.Codex(root, "/w", 0, "")
				thread.Prompt("Go on.")
				for _, payload := range records {
					thread.Append("token_usage_record", payload)
				}
				thread.Close()
			}
			var got []string
			for _, row := range usageRows(t, codex.Kind, root) {
				_, counts, _ := strings.Cut(row, " ")
				got = append(got, counts)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
