package main

import (
	"slices"
	"strings"
)

// A case's commands are split at spaces and run in the mount, or for `acpfs` with the
// store. Their variables: $S the session's directory, $STORE, $LOG its newest log file,
// $LOGS all its log files, $MID a position in the middle, and $COPY a copy of the store.
type benchCase struct {
	name, store string
	cache       cacheState
	// before runs untimed on the fresh mount; during runs again and again beside command.
	before, during string
	command        string
	// baseline is timed in the same run. Its terms are summed, each times its weight.
	baseline []term
	target   float64 // as a ratio to the baseline; 0 for none
	// appends adds to the session's log, after before.
	appends func(store, log string) error
	// patterns chooses what $PATTERN stands for. The slowest is reported.
	patterns func(*runner) ([]pattern, error)
}

type term struct {
	weight  float64
	command string
}

var (
	tail     = []term{{1, "tail -c 131072 $LOG"}}
	envTail  = []term{{1, "env tail -c 131072 $LOG"}}
	wc       = []term{{1, "wc -l $LOGS"}}
	rg       = []term{{1, "rg " + rare + " $STORE"}}
	rgAbsent = []term{{1, "rg quagga_underflow $STORE"}}
	wcOfOne  = []term{{1, "wc -l $LOG"}}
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

// work is a case that is only a command. Its name leaves out the session.
func work(command string, baseline []term, target float64, stores ...string) []benchCase {
	name := strings.ReplaceAll(command, "$S/", "")
	return ofEach(benchCase{name: name, command: command, baseline: baseline, target: target}, stores...)
}

var (
	// large and many are the JSON Lines kinds, which have Claude Code's targets.
	large = []string{"claude-270M", "codex-270M", "gemini-270M", "copilot-270M", "pi-270M", "cursor-270M"}
	many  = []string{"claude-2000", "codex-2000", "gemini-2000", "copilot-2000", "pi-2000", "cursor-2000"}
)

// group is some cases that -only can pick by one word.
type group struct {
	name  string
	cases []benchCase
}

func groups(scale int64) []group {
	return []group{
		{"headline", headline(scale)},
		{"mounted", mounted(scale)},
		{"page", with(empty, onePage...)},
		{"pass", slices.Concat(with(empty, passes...), with(full, laterPasses...))},
		{"search", slices.Concat(with(empty, searches...), with(full, laterSearches...))},
		{"listing", slices.Concat(with(empty, allSessions...), with(full, laterListings...))},
		{"other", with(empty, others...)},
	}
}

// histories are the stores that stand for a whole history: of real sessions, of a streamed chat, and of small logs.
var histories = []string{realStore, "acpmux-300M", "claude-2000"}

// byScale chooses between the targets for 300 MB and for 3 GB.
func byScale(scale int64, usual, tenfold float64) float64 {
	if scale >= 10 {
		return tenfold
	}
	return usual
}

// headline is the first search of a history, and the commands that then gain from it.
func headline(scale int64) []benchCase {
	search := func(name, command string, patterns func(*runner) ([]pattern, error), target float64) []benchCase {
		c := benchCase{name: name, command: command, patterns: patterns, baseline: rgAbsent, target: target}
		return ofEach(c, histories...)
	}
	return slices.Concat(
		with(empty, work("acpfs grep "+rare, rgAbsent, byScale(scale, 35, 55), histories...)),
		with(full,
			work("acpfs grep "+rare, rgAbsent, byScale(scale, 0.3, 0.12), histories...),
			search("acpfs grep, few hits", grep, withFewHits, 1.5),
			search("acpfs grep, first 50 hits", grep+" | head -n 50", commonWord, byScale(scale, 0.4, 0.15)),
			search("acpfs grep, all hits", grep, commonWord, byScale(scale, 3, 4)),
			work("acpfs cat index/sessions.tsv", rgAbsent, byScale(scale, 0.3, 0.1), histories...),
			work("acpfs cat whole/usage.tsv", rgAbsent, byScale(scale, 0.5, 0.3), histories...),
		),
	)
}

// mounted is other programs' walks over a whole history, on a later mount.
func mounted(scale int64) []benchCase {
	return with(full,
		work("rg "+rare+" .", rgAbsent, byScale(scale, 12, 0), histories...),
		work("du -s .", rgAbsent, byScale(scale, 25, 0), histories...),
	)
}

var onePage = [][]benchCase{
	work("cat $S/latest.md", tail, 4, "claude-1M", "claude-1G", "claude-2000", "codex-2000", realStore),
	work("cat $S/latest.md", tail, 4, large...),
	work("cat $S/latest.md", tail, 4, "acpmux-1M", "acpmux-1G", "acpmux-resent"),
	work("cat $S/latest.md", tail, 0, "opencode-50M", "opencode-2000"),
	work("cat $S/pages/before-$MID.md", tail, 4, "claude-1M", "claude-1G", "acpmux-1M", "acpmux-1G"),
	work("cat $S/events/latest.jsonl", tail, 0, "claude-270M", "acpmux-60M", "codex-270M"),
	work("cat $S/info.json", tail, 0, "claude-270M", "codex-270M"), // with a look for signs of life
	work("acpfs cat $S/latest.md", envTail, 4, "claude-1G", "acpmux-1G", realStore),
	work("acpfs cat $S/whole/transcript.md | head", envTail, 0, "claude-1G"),
	ofEach(benchCase{
		name:     "cat latest.md, after an append",
		before:   "cat $S/latest.md",
		appends:  appendTurn,
		command:  "cat $S/latest.md",
		baseline: tail,
	}, "claude-270M", "claude-progress"),
	ofEach(benchCase{
		name:     "cat latest.md, beside grep -r",
		during:   "grep -r " + rare + " $S/pages $S/events",
		command:  "cat $S/latest.md",
		baseline: []term{{1, "idle"}},
		target:   3,
	}, "claude-270M"),
}

var passes = [][]benchCase{
	work("ls $S/pages", wc, 3.5, large...),
	work("ls $S/pages", wcOfOne, 3.5, realStore),
	work("ls $S/pages", wc, 7, "acpmux-60M", "acpmux-resent"),
	work("ls $S/pages", wc, 0, "opencode-50M", "claude-orphans"),
	ofEach(benchCase{
		name:     "ls pages, after an append",
		before:   "ls $S/pages",
		appends:  appendTurn,
		command:  "ls $S/pages",
		baseline: wc,
	}, "claude-270M"),
	work("ls $S/events", wc, 0, "claude-270M", "acpmux-60M", "codex-270M"),
	work("grep -r "+rare+" $S/events", wc, 0, "acpmux-60M"),
	work("acpfs ls $S/pages", wc, 3.5, "claude-270M"),
	work("cat $S/whole/transcript.md", wc, 0, large...),
	work("cat $S/whole/transcript.md", wc, 0, "acpmux-60M"),
	work("acpfs cat $S/whole/transcript.md", wc, 7, "claude-270M"),
	work("acpfs cat $S/whole/transcript.md", wc, 0, "claude-long-lines"),
	ofEach(benchCase{
		name:     "ls -l whole/transcript.md, after an append",
		before:   "ls -l $S/whole/transcript.md",
		appends:  appendChunk,
		command:  "ls -l $S/whole/transcript.md",
		baseline: wc,
	}, "acpmux-long-message"),
	work("cat $S/whole/outline.md", wc, 0, "claude-270M"),
	work("cat $S/whole/chat.md", wc, 0, "claude-1M", "claude-270M"),
	work("cat $S/whole/share.md", wc, 0, "claude-1M", "claude-270M"),
	work("acpfs cat $S/whole/share.md", wc, 0, "claude-1M", "claude-270M"),
	work("cat $S/whole/changes.diff", wc, 0, "claude-1M", "claude-270M"),
	work("acpfs cat $S/whole/changes.diff", wc, 0, "claude-1M", "claude-270M"),
	work("cat $S/whole/usage.json", wc, 0, "claude-270M"),
	work("cat $S/whole/raw.jsonl", wc, 0, "claude-270M"),
	work("ls -l $S/whole", wc, 0, "claude-270M"),
	work("ls $S/processes", wc, 0, "claude-270M", "acpmux-60M", "codex-270M"),
}

var laterPasses = [][]benchCase{
	work("ls $S/pages", wc, 0, "claude-270M", "acpmux-60M"),
	work("cat $S/whole/transcript.md", wc, 0, "claude-270M"),
	work("cat $S/whole/outline.md", wc, 0, "claude-270M"),
	work("cat $S/whole/chat.md", wc, 0, "claude-270M"),
	work("cat $S/whole/changes.diff", wc, 0, "claude-270M"),
	work("ls -l $S/whole", wc, 0, "claude-270M"),
}

// otherKinds leaves out claude-2000, which the headline has.
var otherKinds = slices.Concat(large, many[1:], []string{"opencode-50M", "opencode-2000"})

var searches = [][]benchCase{
	work("acpfs grep "+rare, rgAbsent, 0, otherKinds...),
	ofEach(benchCase{
		name:     "acpfs grep, first 50 hits",
		command:  grep + " | head -n 50",
		patterns: commonWord,
		baseline: rgAbsent,
	}, "claude-270M", "claude-2000", realStore),
	work("rg "+rare+" .", rg, 0, realStore, "claude-270M", "claude-1G", "acpmux-1G", "claude-2000"),
	ofEach(benchCase{name: "rg, again", before: "rg " + rare + " .", command: "rg " + rare + " .", baseline: rg},
		"claude-270M", "claude-2000"),
}

var laterSearches = [][]benchCase{
	work("acpfs grep "+rare, rgAbsent, 0, otherKinds...),
	work("acpfs grep "+noLiteral, rgRegexp, 0, "claude-270M", realStore),
	work("acpfs sessions "+rare+" panic", rgAbsent, 0, "claude-1M", "claude-2000", realStore),
}

var allSessions = [][]benchCase{
	work("acpfs cat index/sessions.tsv", rg, 0.5, realStore),
	work("acpfs cat index/sessions.tsv", rg, 1.2, many...),
	work("acpfs cat index/sessions.tsv", rg, 0, "opencode-2000"),
	work("cat index/sessions.tsv", rg, 1.2, "claude-2000"),
	work("acpfs cat whole/usage.tsv", rg, 5, "claude-1M", "claude-270M", "claude-2000", "codex-2000", realStore),
	work("cat whole/usage.tsv", rg, 5, realStore),
	work("ls -lR projects", rg, 0, "claude-2000"),
	work("find sessions", rg, 100, "claude-2000"),
}

var laterListings = [][]benchCase{
	work("acpfs ls recent", rg, 0, many...),
	work("ls -l recent", rg, 0, "claude-2000", realStore),
	work("acpfs --store $COPY ls recent", rg, 0, "claude-1M", "claude-2000"),
}

var others = [][]benchCase{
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
	ofEach(benchCase{name: "cat whole/usage.tsv", command: "cat whole/usage.tsv", baseline: zstd}, "acpmux-archive"),
	ofEach(benchCase{name: "rg", command: "rg " + rare + " .", baseline: zstd}, "acpmux-archive"),
	ofEach(benchCase{name: "mount", command: "mount", baseline: []term{{1, "true"}}},
		"claude-1M", "claude-2000", "acpmux-1G"),
}
