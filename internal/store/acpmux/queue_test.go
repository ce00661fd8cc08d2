package acpmux_test

import (
	"slices"
	"strings"
	"testing"
)

const (
	transcript = "whole/transcript.md"
	outline    = "whole/outline.md"
)

func TestAQueuedPromptShowsOnce(t *testing.T) {
	const (
		start  = `mux user_message {"text":"Start.","promptId":"a"}`
		queued = `mux queued {"text":"WORDS","promptId":"b"}`
		end    = `mux turn_result {"status":"completed"}`
		runs   = `mux user_message {"text":"WORDS","promptId":"b"}`
		steer  = `mux user_message {"text":"WORDS","promptId":"b","steer":true}`
		lane   = `"text":"WORDS","promptId":"b","_meta":{"provenance":{"kind":"lane_report","from":"lane"}}`
	)
	longTurn := slices.Repeat([]string{`mux stderr {"text":"` + strings.Repeat("x", 10<<10) + `"}`}, 100)
	pause := slices.Repeat([]string{`mux status {}`}, 10)
	for name, c := range map[string]struct {
		records      []string
		page, events counts
	}{
		"runs": {
			[]string{start, queued, end, runs},
			counts{"· queued\n\nWORDS": 1, "· queued at 00:00:02\n": 1}, counts{`"user_message"`: 2, `"queued"`: 1},
		},
		"never runs":        {[]string{start, queued}, counts{"· queued\n\nWORDS": 1}, counts{`"user_message"`: 1}},
		"after a long turn": {slices.Concat([]string{start, queued}, longTurn, []string{end, runs}), nil, nil},
		"after a pause": {
			slices.Concat([]string{start, queued}, longTurn, []string{end}, pause,
				[]string{`mux dequeued {"promptId":"b"}`, runs}), nil, nil,
		},
		"without ids": {
			[]string{start, `mux queued {"text":"WORDS"}`, `mux turn_end {}`, `mux user_message {"text":"WORDS"}`}, nil, nil,
		},
		"sent as a steer":  {[]string{start, queued, steer}, counts{"· mid-turn · queued at": 1}, nil},
		"a steer returned": {[]string{start, steer, end, queued, runs}, counts{"· mid-turn\n\nWORDS": 1}, nil},
		"changed": {
			[]string{start, `mux queued {"text":"DRAFT","promptId":"b"}`, `mux queue_updated {"text":"WORDS","promptId":"b"}`, end, runs},
			counts{"DRAFT": 1, "· queued · changed\n\nWORDS": 1}, nil,
		},
		"taken back": {
			[]string{start, queued, `mux queue_removed {"promptId":"b"}`},
			counts{"· taken back": 1}, counts{`"text":"WORDS","arrival":"taken back"`: 1},
		},
		"removed by the daemon": {
			[]string{start, queued, `mux queue_removed {"promptId":"b","reason":"stopped"}`},
			counts{"· never delivered · stopped": 1, "taken back": 0}, nil,
		},
		"another agent's": {
			[]string{start, `mux queued {` + lane + `}`, end, `mux user_message {` + lane + `}`},
			counts{"## From `lane`": 2, "## User": 1}, counts{`"sender":"lane","text":"WORDS"`: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			writeSession(root, "s", `{}`, c.records...)
			tree := open(t, root)
			for _, file := range []string{page, chat, transcript, outline} {
				expect(t, tree, "s", file, counts{"WORDS": 1})
			}
			expect(t, tree, "s", page, c.page)
			expect(t, tree, "s", events, c.events)
		})
	}
}

func TestWordsSaidTwiceShowTwice(t *testing.T) {
	root := t.TempDir()
	const queued, runs = `mux queued {"text":"WORDS"}`, `mux user_message {"text":"WORDS"}`
	writeSession(root, "ran", `{}`, queued, runs, `mux turn_end {}`, runs)
	writeSession(root, "waits", `{}`, queued, queued)
	tree := open(t, root)
	expect(t, tree, "ran", page, counts{"WORDS": 2})
	expect(t, tree, "waits", page, counts{"WORDS": 2})
}

func TestAForkHasTheWordsThatItsParentQueued(t *testing.T) {
	root := t.TempDir()
	writeSession(root, "parent", `{}`,
		`mux queued {"text":"WORDS","promptId":"b"}`, `mux user_message {"text":"WORDS","promptId":"b"}`)
	writeSession(root, "fork", `{"historyFrom":{"session":"parent","throughSeq":2}}`)
	expect(t, open(t, root), "fork", page, counts{"WORDS": 1, "queued": 0})
}
