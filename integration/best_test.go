//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"

	"acpfs/internal/synth"
)

// chatted is a Claude Code session with a title, one more thing that the person said, and a command's output.
func chatted(title, said, output string) string {
	const call = `{"type":"assistant","uuid":"a1","message":{"role":"assistant","content":` +
		`[{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"make"}}]}}` + "\n"
	const result = `{"type":"user","uuid":"r1","message":{"role":"user","content":` +
		`[{"type":"tool_result","tool_use_id":"t1","content":%q}]}}` + "\n"
	return spoken("/srv/almanac", january(1), title) + call + fmt.Sprintf(result, output) +
		spoken("/srv/almanac", january(2), said)
}

func storeOfSessions(t *testing.T, logs map[string]string) (root string) {
	t.Helper()
	root = t.TempDir()
	for name, log := range logs {
		writeDated(t, root+"/projects/p/"+name+".jsonl", log, january(9))
	}
	return root
}

// Equal sessions go by name, so each order here is against the alphabet.
func TestBestPutsTheLikeliestFirst(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("and so on ", 20)
	root := storeOfSessions(t, map[string]string{
		"z-near":    chatted("Hi", "The neap tide "+filler, "ok"),
		"y-far":     chatted("Hi", "The neap "+filler+"tide", "ok"),
		"x-one":     chatted("Hi", "The tide "+filler, "ok"),
		"z-title":   chatted("Moon", "Hi", "ok"),
		"y-said":    chatted("Hi", "Moon", "ok"),
		"x-output":  chatted("Hi", "Hi", "moon"),
		"z-rare":    chatted("Hi", "Brest", "ok"),
		"w-clipped": chatted("Hi", "Hi", strings.Repeat("lines of output\n", 20_000)+"quagga\n"+strings.Repeat("more\n", 20_000)),
	})
	for query, want := range map[string]string{
		"neap tide":            "z-near y-far x-one",
		"neap tide zebra":      "z-near y-far x-one",
		"--limit 2 neap tide":  "z-near y-far",
		"moon":                 "z-title y-said x-output",
		"--chat moon":          "z-title y-said",
		"--limit 1 tide brest": "z-rare",
		"quagga":               "w-clipped",
		"--chat quagga":        "",
		"--source codex moon":  "",
		"positions user newer": "", // which every page's frame has
	} {
		equal(t, query, sessionIDs(t, "/", root, strings.Fields("--best "+query)...), want)
	}
	for arguments, status := range map[string]int{"moon": 0, "zebra": 1, "": 2, "--since soon moon": 2} {
		equal(t, arguments, try(t, "/", `acpfs sessions --store "$1" --best `+arguments, root).status, status)
	}

	index := sh(t, "/", `acpfs cat --store "$1" index/sessions.tsv`, root) + "\n"
	for row := range strings.SplitSeq(sh(t, "/", `acpfs sessions --store "$1" --best moon neap quagga`, root), "\n") {
		cells := strings.Split(row, "\t")
		contains(t, index, strings.Join(cells[:5], "\t")+"\n")
		page := sh(t, "/", `acpfs cat --store "$1" "$2"`, root, cells[6])
		contains(t, page, strings.Trim(cells[5], "…"))
		equal(t, cells[6]+" is of the chat", strings.Contains(cells[6], ",chat"), cells[2] > "y")
	}
}

// Every filter lets "qx" through, and the others' conversations make them seem likelier.
func TestBestFindsTheOnlySessionThatHasAWord(t *testing.T) {
	t.Parallel()
	logs := map[string]string{"only": chatted("Hi", "Hi", "error qx")}
	for i := range 100 {
		logs[fmt.Sprint("other", i)] = chatted("Hi", "An error", "ok")
	}
	root := storeOfSessions(t, logs)
	const thrice = `for flag in --no-cache "" ""; do acpfs sessions --store "$1" $flag --best error qx | cut -f3,6 | xargs; done`
	answers := strings.Split(sh(t, "/", thrice, root), "\n")
	equal(t, "the first", strings.HasPrefix(answers[0], "only error qx other0 "), true)
	equal(t, "with an empty cache", answers[1], answers[0])
	equal(t, "with a full cache", answers[2], answers[0])
}

func TestBestPrintsTenSessionsInFourKilobytes(t *testing.T) {
	t.Parallel()
	logs := map[string]string{}
	long := strings.Repeat("窯\"\x7f", 300)
	for i := range 30 {
		log := chatted(long, long+" \x1b[31mneap\ttide "+long, "ok")
		logs[fmt.Sprintf("%08d-295b-7de8-89c8-291de3c84817", i)] = strings.NewReplacer(`\x7f`, `\u007f`, `\x1b`, `\u001b`).Replace(log)
	}
	root := storeOfSessions(t, logs)
	const piped = `acpfs sessions --store "$1" --best neap tide `
	for style, out := range map[string]string{
		"TSV":      sh(t, "/", piped, root),
		"JSON":     sh(t, "/", piped+"--json", root),
		"terminal": onTerminal(t, 250, "--store", root, "--best", "neap", "tide"),
	} {
		equal(t, style+" fits", len(out) <= 4000, true)
		equal(t, style+" has ten lines", strings.Count(out, "neap tide"), 10)
		equal(t, style+" has ten pages", strings.Count(out, ",chat.md"), 10)
		lacks(t, out, "\x1b", "\x7f")
	}
	equal(t, "a longer list", sh(t, "/", piped+"--limit 25 | wc -l", root), "25")
}

func TestBestNamesWhatItCannotReadAndListsTheRest(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 256<<10, "")
	m.Prompt("Mend the neap tide.")
	for range 200 {
		m.Turn(4000)
	}
	m.Close()
	synth.Archive(m.Dir)
	whole := read(t, m.Dir+"/cold.zst")
	write(t, m.Dir+"/cold.zst", whole[:len(whole)/2])
	sound := storeOfSessions(t, map[string]string{"sound": chatted("Hi", "A neap tide", "ok")})
	r := try(t, "/", `acpfs sessions --store "$1" --store "$2" --best neap`, root, sound)
	equal(t, "status", r.status, 2)
	contains(t, r.stdout, "\tsound\t")
	contains(t, r.stderr, chat)
	equal(t, "mentions of the cause", strings.Count(r.stderr, "decoding zstd"), 1)
}

func TestTheRecipeForTheLikeliestSession(t *testing.T) {
	t.Parallel()
	equal(t, "the recipe", sh(t, "/", `acpfs --demo sessions --best berth connection refused timeout | cut -f5,6`),
		"Why does the berth service not start?\tdial tcp 127.0.0.1:5432: connection refused")
}
