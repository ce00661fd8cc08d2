package main

// special is work that is timed only on some stores, with an empty cache.
type special struct {
	feature
	stores []string
}

func on(stores ...string) []string { return stores }

func always(ratio float64) []target { return []target{{"", ratio, ratio}} }

var zstd = []term{{1, "zstd -qt $STORE/sessions/" + id + "/cold.zst"}}

var specials = []special{
	{feature{command: "acpfs --version", baseline: []term{{1, "env true"}}, targets: always(1.6)}, on("claude-1M")},
	{feature{command: mounting, baseline: []term{{1, "true"}}}, on("claude-1M", "claude-2000", "acpmux-1G")},
	{feature{command: "acpfs --store $COPY ls recent", baseline: rg}, on("claude-1M", "claude-2000")},
	{feature{command: "ls -lR projects", baseline: rg}, on("claude-2000")},
	{feature{command: "grep -r " + rare + " $S/events", baseline: wc, mayFindNothing: true}, on("acpmux-60M")},
	{
		feature{name: "rg, again", before: "rg " + rare + " .", command: "rg " + rare + " .", baseline: rg},
		on("claude-270M", "claude-2000"),
	},
	{feature{
		name:     "cat latest.md, beside grep -r",
		during:   "grep -r " + rare + " $S/pages $S/events",
		command:  "cat $S/latest.md",
		baseline: []term{{1, idle}},
		targets:  always(3),
	}, on("claude-270M")},

	{afterAppend("cat $S/latest.md", appendTurn, tail), on("claude-270M", "claude-progress")},
	{afterAppend("ls $S/pages", appendTurn, wc), on("claude-270M")},
	{afterAppend("ls -l $S/whole/transcript.md", appendChunk, wc), on("acpmux-long-message")},

	{feature{command: "cat $S/latest.md", baseline: tail, targets: always(5)}, on("acpmux-resent")},
	{feature{command: "ls $S/pages", baseline: wc, targets: always(7)}, on("acpmux-resent")},
	{feature{command: "ls $S/pages", baseline: wc}, on("claude-orphans")},
	{feature{command: "acpfs cat $S/whole/transcript.md", baseline: wc}, on("claude-long-lines")},
	{feature{command: "cat $S/latest.md", baseline: zstd}, on("acpmux-archive")},
	{feature{command: "cat whole/usage.tsv", baseline: zstd}, on("acpmux-archive")},
	{feature{command: "rg " + rare + " .", baseline: zstd}, on("acpmux-archive")},

	{feature{
		command:  "ls $S/processes/by-id",
		baseline: []term{{4, "wc -l $LOGS"}, {5, "ls $STORE/tasks"}},
		targets:  always(1),
	}, on("claude-jobs")},
	{feature{
		name:     "a page of processes, listed",
		before:   "ls $S/processes",
		command:  "cat $S/processes/after-b00000280.jsonl",
		baseline: tail,
		targets:  always(4),
	}, on("claude-jobs")},
	{feature{
		command: "cat $S/trajectories/index.md",
		baseline: []term{
			{4, "wc -l $LOGS"},
			{5, "ls $STORE/projects/-srv-almanac/" + id + "/subagents/workflows/" + run},
		},
		targets: always(1),
	}, on("claude-run")},
	{feature{
		name:     "cat an agent's latest.md",
		command:  "cat $S/trajectories/" + run + "/a0005/latest.md",
		baseline: tail,
		targets:  always(4),
	}, on("claude-run")},
}

func afterAppend(command string, appends func(store, log string) error, baseline []term) feature {
	f := feature{before: command, appends: appends, command: command, baseline: baseline}
	f.name = f.String() + ", after an append"
	return f
}
