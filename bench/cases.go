package main

// A case's commands are split at spaces and run in the mount, or for `acpfs` with the
// store. Their variables: $S the session's directory, $STORE, $LOG its newest log file,
// $LOGS all its log files, and $MID a position in the middle.
type benchCase struct {
	name, store string
	// before runs untimed on the fresh mount; during runs again and again beside command.
	before, during string
	command        string
	// baseline is timed in the same run. Its terms are summed, each times its weight.
	baseline []term
	target   float64 // as a ratio to the baseline; 0 for none
	// appends adds a turn to the log after before.
	appends bool
	// patterns chooses what $PATTERN stands for. The slowest is reported.
	patterns func(*runner) ([]pattern, error)
}

type term struct {
	weight  float64
	command string
}

var (
	tail     = []term{{1, "tail -c 131072 $LOG"}}
	wc       = []term{{1, "wc -l $LOGS"}}
	rg       = []term{{1, "rg " + rare + " $STORE"}}
	rgAbsent = []term{{1, "rg quagga_underflow $STORE"}}
	zstd     = []term{{1, "zstd -qt $STORE/sessions/" + id + "/cold.zst"}}
	rgRegexp = []term{{1, "rg " + noLiteral + " $STORE"}}
)

const (
	noLiteral = `[A-Z]{9}[0-9]{7}`
	grep      = "acpfs grep $PATTERN"
)

// ofEach gives one case for each store.
func ofEach(c benchCase, stores ...string) (cases []benchCase) {
	for _, c.store = range stores {
		cases = append(cases, c)
	}
	return cases
}

var large = []string{"claude-270M", "acpmux-60M", "codex-270M"}

var cases = [][]benchCase{
	ofEach(benchCase{name: "cat latest.md", command: "cat $S/latest.md", baseline: tail, target: 4},
		"claude-1M", "claude-270M", "claude-1G", "claude-2000", "acpmux-1M", "acpmux-1G", "codex-270M", "codex-2000"),
	ofEach(benchCase{name: "cat latest.md", command: "cat $S/latest.md", baseline: tail}, "acpmux-resent", realStore),
	ofEach(benchCase{name: "cat pages/before-P.md", command: "cat $S/pages/before-$MID.md", baseline: tail, target: 4},
		"claude-1M", "claude-1G", "acpmux-1M", "acpmux-1G"),
	ofEach(benchCase{name: "cat events/latest.jsonl", command: "cat $S/events/latest.jsonl", baseline: tail}, large...),
	ofEach(benchCase{name: "acpfs cat latest.md", command: "acpfs cat $S/latest.md", baseline: tail},
		"claude-1G", "acpmux-1G"),
	ofEach(benchCase{
		name:     "cat latest.md, after an append",
		before:   "cat $S/latest.md",
		appends:  true,
		command:  "cat $S/latest.md",
		baseline: tail,
	}, "claude-270M"),
	ofEach(benchCase{
		name:     "cat latest.md, beside grep -r",
		during:   "grep -r " + rare + " $S/pages $S/events",
		command:  "cat $S/latest.md",
		baseline: []term{{1, "idle"}},
		target:   3,
	}, "claude-270M"),

	ofEach(benchCase{name: "ls pages/", command: "ls $S/pages", baseline: wc, target: 4}, "claude-270M"),
	ofEach(benchCase{name: "ls pages/", command: "ls $S/pages", baseline: wc},
		"acpmux-60M", "acpmux-resent", "codex-270M"),
	ofEach(benchCase{
		name:     "ls pages/, after an append",
		before:   "ls $S/pages",
		appends:  true,
		command:  "ls $S/pages",
		baseline: wc,
	}, "claude-270M"),
	ofEach(benchCase{name: "ls events/", command: "ls $S/events", baseline: wc}, large...),
	ofEach(benchCase{name: "acpfs ls pages/", command: "acpfs ls $S/pages", baseline: wc}, "claude-270M"),
	ofEach(benchCase{name: "cat whole/transcript.md", command: "cat $S/whole/transcript.md", baseline: wc, target: 10},
		"claude-270M"),
	ofEach(benchCase{name: "cat whole/transcript.md", command: "cat $S/whole/transcript.md", baseline: wc},
		"acpmux-60M", "codex-270M"),
	ofEach(benchCase{name: "acpfs cat whole/transcript.md", command: "acpfs cat $S/whole/transcript.md", baseline: wc},
		"claude-270M"),
	ofEach(benchCase{name: "cat whole/outline.md", command: "cat $S/whole/outline.md", baseline: wc}, "claude-270M"),
	ofEach(benchCase{name: "cat whole/chat.md", command: "cat $S/whole/chat.md", baseline: wc}, "claude-270M"),
	ofEach(benchCase{name: "cat whole/usage.json", command: "cat $S/whole/usage.json", baseline: wc}, "claude-270M"),
	ofEach(benchCase{name: "cat whole/raw.jsonl", command: "cat $S/whole/raw.jsonl", baseline: wc}, "claude-270M"),

	ofEach(benchCase{name: "acpfs grep, few hits", command: grep, patterns: withFewHits, baseline: rgAbsent, target: 2.5},
		"claude-270M", "claude-2000", "codex-270M", "codex-2000", realStore),
	ofEach(benchCase{name: "acpfs grep, few hits", command: grep, patterns: withFewHits, baseline: rgAbsent, target: 6},
		"acpmux-60M"),
	ofEach(benchCase{
		name:     "acpfs grep, first 50 hits",
		command:  grep + " | head -n 50",
		patterns: commonWord,
		baseline: rgAbsent,
		target:   2,
	}, "claude-270M", "claude-2000", realStore),
	ofEach(benchCase{name: "acpfs grep, all hits", command: grep, patterns: commonWord, baseline: rgAbsent, target: 12},
		"claude-270M", realStore),
	ofEach(benchCase{name: "acpfs grep, no literal", command: "acpfs grep " + noLiteral, baseline: rgRegexp},
		"claude-270M"),
	ofEach(benchCase{name: "rg", command: "rg " + rare + " .", baseline: rg, target: 12}, "claude-270M"),
	ofEach(benchCase{
		name:     "rg, again",
		before:   "rg " + rare + " .",
		command:  "rg " + rare + " .",
		baseline: rg,
		target:   1.5,
	}, "claude-270M"),
	ofEach(benchCase{name: "rg", command: "rg " + rare + " .", baseline: rg},
		"claude-1G", "acpmux-1G", "claude-2000", realStore),
	ofEach(benchCase{name: "rg, again", before: "rg " + rare + " .", command: "rg " + rare + " .", baseline: rg},
		"claude-2000"),
	ofEach(benchCase{name: "find", command: "find sessions", baseline: rg}, "claude-2000"),

	ofEach(benchCase{name: "cat index/sessions.tsv", command: "cat index/sessions.tsv", baseline: rg, target: 3},
		"claude-2000"),
	ofEach(benchCase{name: "cat index/sessions.tsv", command: "cat index/sessions.tsv", baseline: rg},
		"codex-2000", realStore),
	ofEach(benchCase{name: "ls -l recent/", command: "ls -l recent", baseline: rg}, "claude-2000", realStore),
	ofEach(benchCase{name: "ls -lR projects/", command: "ls -lR projects", baseline: rg}, "claude-2000"),

	ofEach(benchCase{
		name:     "ls processes/by-id/",
		command:  "ls $S/processes/by-id",
		baseline: []term{{4, "wc -l $LOGS"}, {5, "ls $STORE/tasks"}},
		target:   1,
	}, "claude-jobs"),
	ofEach(benchCase{
		name:     "a page of processes, listed",
		before:   "ls $S/processes",
		command:  "cat $S/processes/after-b00028000.jsonl",
		baseline: tail,
		target:   4,
	}, "claude-jobs"),
	ofEach(benchCase{name: "ls processes/", command: "ls $S/processes", baseline: wc}, large...),
	ofEach(benchCase{
		name:    "cat trajectories/index.md",
		command: "cat $S/trajectories/index.md",
		baseline: []term{
			{4, "wc -l $LOGS"},
			{5, "ls $STORE/projects/-srv-almanac/" + id + "/subagents/workflows/" + run},
		},
		target: 1,
	}, "claude-run"),
	ofEach(benchCase{
		name:     "cat an agent's latest.md",
		command:  "cat $S/trajectories/" + run + "/a0500/latest.md",
		baseline: tail,
		target:   4,
	}, "claude-run"),

	ofEach(benchCase{name: "cat latest.md", command: "cat $S/latest.md", baseline: zstd}, "acpmux-archive"),
	ofEach(benchCase{name: "rg", command: "rg " + rare + " .", baseline: zstd}, "acpmux-archive"),
	ofEach(benchCase{name: "mount", command: "mount", baseline: []term{{1, "true"}}},
		"claude-1M", "claude-2000", "acpmux-1G"),
}
