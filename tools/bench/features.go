package main

import (
	"regexp"
	"strings"
)

// feature is some work that is timed.
//
// Its commands are split at spaces, and run in the mount unless they start with `acpfs`.
// subject.go has their variables.
type feature struct {
	// name is the command, unless that says too little.
	name, command string
	// baseline is timed in the same run. Its terms are summed, each times its weight.
	baseline []term
	targets  []target
	// mayFindNothing is set if no output is a right answer too.
	mayFindNothing bool
	// patterns chooses what $PATTERN stands for. The slowest is reported.
	patterns func(*runner) ([]pattern, error)
	// before runs untimed on the fresh mount; during runs again and again beside command.
	before, during string
	// appends adds to the session's log, after before.
	appends func(store, log string) error
}

type term struct {
	weight  float64
	command string
}

var (
	tail     = []term{{1, "tail -c 131072 $LOG"}}
	envTail  = []term{{1, "env tail -c 131072 $LOG"}}
	wc       = []term{{1, "wc -l $LOGS"}}
	rg       = []term{{1, rawSearch + "quagga_underflow $STORE"}}
	rgRegexp = []term{{1, rawSearch + noLiteral + " $STORE"}}
)

const (
	// rawSearch reads all of a store: Antigravity's logs are in hidden directories, and a database is binary.
	rawSearch = "rg --hidden --binary "
	noLiteral = `[A-Z]{9}[0-9]{7}`
	grep      = "acpfs grep $PATTERN"
)

// target is the most that a ratio to the baseline should be, for the cases that end like "codex-270M, empty".
type target struct {
	where string // a regular expression
	// tenfold is for ten times the size. 0 is no target.
	usual, tenfold float64
}

func (t target) appliesTo(c benchCase) bool {
	return regexp.MustCompile(t.where).MatchString(c.store.name + ", " + string(c.cache))
}

const (
	// histories are the stores that stand for a whole history: of real sessions, and of a streamed chat.
	histories    = `^(real|real-claude|acpmux-300M), `
	firstHistory = histories + string(empty)
	laterHistory = histories + string(full)
)

var (
	pageTargets       = []target{{"empty", 5, 5}}
	transcriptTargets = []target{{"(claude|codex)-270M, empty", 9, 9}, {"acpmux-60M, empty", 12, 12}}
	viewTargets       = []target{{laterHistory, 1, 0.5}}
	pagesTargets      = []target{
		{"(claude|codex)-270M, empty", 5, 5}, {"acpmux-60M, empty", 7, 7},
		{"claude-270M, full", 0.3, 0.3}, {"acpmux-60M, full", 1, 1},
	}
)

// group is some features that -only can pick by one word.
type group struct {
	name     string
	features []feature
}

// groups has what is timed on every usual store, with each state of the cache.
// `ls` and `cat` are timed both in the mount and as acpfs's own commands.
var groups = []group{
	{"page", []feature{
		{command: "cat $S/latest.md", baseline: tail, targets: pageTargets},
		{command: "cat $S/pages/before-$MID.md", baseline: tail, targets: pageTargets},
		{command: "cat $S/events/latest.jsonl", baseline: tail},
		{command: "cat $S/info.json", baseline: tail},
		{command: "acpfs cat $S/whole/transcript.md | head", baseline: envTail},
	}},
	{"pass", []feature{
		{command: "ls $S/pages", baseline: wc, targets: pagesTargets},
		{command: "ls $S/events", baseline: wc},
		{command: "ls $S/processes", baseline: wc},
		{command: "cat $S/trajectories/index.md", baseline: wc},
		{command: "cat $S/whole/transcript.md", baseline: wc, targets: transcriptTargets},
		{command: "cat $S/whole/outline.md", baseline: wc},
		{command: "cat $S/whole/chat.md", baseline: wc},
		{command: "cat $S/whole/share.md", baseline: wc},
		{command: "cat $S/whole/changes.diff", baseline: wc, mayFindNothing: true},
		{command: "cat $S/whole/usage.json", baseline: wc},
		{command: "cat $S/whole/raw.jsonl", baseline: wc},
		{command: "ls -l $S/whole", baseline: wc},
	}},
	{"search", []feature{
		{command: "acpfs grep " + rare, baseline: rg, targets: []target{{firstHistory, 35, 55}, {laterHistory, 0.3, 0.12}}},
		{
			name: "acpfs grep, few hits", command: grep, patterns: withFewHits, mayFindNothing: true,
			baseline: rg, targets: []target{{laterHistory, 1.5, 1.5}},
		},
		{
			name: "acpfs grep, first 50 hits", command: grep + " | head -n 50", patterns: commonWord,
			baseline: rg, targets: []target{{laterHistory, 0.4, 0.15}},
		},
		{
			name: "acpfs grep, all hits", command: grep, patterns: commonWord,
			baseline: rg, targets: []target{{laterHistory, 3, 4}},
		},
		{command: "acpfs grep " + noLiteral, baseline: rgRegexp, mayFindNothing: true},
		{command: "acpfs sessions " + rare, baseline: rg},
		{command: "acpfs sessions --best rate limit cache", baseline: rg, targets: viewTargets},
		// No filter can rule out a word of under four letters.
		{command: "acpfs sessions --best qx error", baseline: rg, targets: viewTargets},
	}},
	{"listing", []feature{
		{command: "cat index/sessions.tsv", baseline: rg, targets: []target{{laterHistory, 0.3, 0.1}}},
		{command: "ls -l recent", baseline: rg},
		{command: "ls projects", baseline: rg},
		{command: "ls live", baseline: rg, mayFindNothing: true},
		{command: "acpfs sessions --json", baseline: rg},
		{command: "acpfs sessions --live", baseline: rg, mayFindNothing: true},
	}},
	{"history", []feature{
		{command: "cat whole/usage.tsv", baseline: rg, targets: []target{{laterHistory, 0.5, 0.3}}},
		{command: "acpfs usage", baseline: rg, targets: viewTargets},
		{command: "cat whole/prompts.jsonl", baseline: rg, targets: viewTargets},
		{command: "cat whole/commands.jsonl", baseline: rg, targets: viewTargets},
		{command: "cat files/$EDITED.md", baseline: rg},
		{command: "acpfs blame $FILE", baseline: rg, targets: viewTargets},
		{command: "acpfs log $FILE", baseline: rg, targets: viewTargets},
		{command: "acpfs cat sessions/*/whole/transcript.md", baseline: rg, targets: []target{{firstHistory, 25, 25}}},
		{command: "acpfs doctor", baseline: rg},
	}},
	{"mounted", []feature{
		{command: "rg " + rare + " .", baseline: rg, targets: []target{{laterHistory, 12, 0}}},
		{command: "du -s .", baseline: rg, targets: []target{{laterHistory, 25, 0}}},
		{command: "find sessions", baseline: rg},
	}},
}

// forms returns a feature, and the same work with no mount if acpfs has such a command.
func (f feature) forms() []feature {
	if !strings.HasPrefix(f.command, "ls ") && !strings.HasPrefix(f.command, "cat ") {
		return []feature{f}
	}
	unmounted := f
	unmounted.command = "acpfs " + f.command
	if f.baseline[0] == tail[0] { // acpfs's time includes its start
		unmounted.baseline = envTail
	}
	return []feature{f, unmounted}
}

func (f feature) needsMount() bool { return !strings.HasPrefix(f.command, "acpfs ") }

func (f feature) String() string {
	if f.name != "" {
		return f.name
	}
	return strings.ReplaceAll(f.command, "$S/", "")
}
