//go:build linux

package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"
)

// pricedStore writes a Claude Code store in which each reply has a million tokens of one sort, so that its
// cost is a rate of the price table. The session "fork" repeats a reply of "kiln", in another project.
func pricedStore(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	reply := func(id, at, model, usage, more string) string {
		return fmt.Sprintf(`"type":"assistant","uuid":%q,"timestamp":"2026-%s:00:00.000Z",%s"message":{"id":%[1]q,`+
			`"role":"assistant","model":%[4]q,"content":[{"type":"text","text":"Done."}],"usage":{%[5]s}}`,
			id, at, more, model, usage)
	}
	const opus, output = "claude-opus-4-6", `"output_tokens":1000000`
	const hourWrites = `"output_tokens":0,"cache_creation_input_tokens":1000000,` +
		`"cache_creation":{"ephemeral_1h_input_tokens":1000000}`
	first := reply("a", "03-01T10", opus, output, "") // on a Sunday
	for session, replies := range map[string][]string{
		"kiln": {
			first,
			reply("b", "03-02T09", opus, hourWrites, ""),
			reply("c", "03-02T15", opus, output+`,"speed":"fast"`, ""),
			reply("d", "04-01T10", opus, output, `"costUSD":1.5,`),
		},
		"fork": {
			strings.Replace(first, `"timestamp"`, `"forkedFrom":{"sessionId":"kiln","messageUuid":"a"},"timestamp"`, 1),
			reply("e", "03-03T10", "claude-haiku-4-5-20251001", output, ""),
			reply("f", "03-03T11", "=acme-2.5", output, ""),
		},
	} {
		var log string
		for _, members := range replies {
			log += fmt.Sprintf(`{"sessionId":%q,"cwd":"/src/%[1]s","version":"2.1.0",%s}`+"\n", session, members)
		}
		write(t, fmt.Sprintf("%s/projects/-src-%s/%[2]s.jsonl", dir, session), log)
	}
	return dir
}

func TestUsageAddsUpCost(t *testing.T) {
	dir := pricedStore(t)
	for flags, want := range map[string]string{
		"":                             "2026-03-01=25 2026-03-02=160 2026-03-03=5 2026-04-01=1.5",
		"--by week":                    "2026-02-23=25 2026-03-02=165 2026-03-30=1.5",
		"--by month":                   "2026-03=190 2026-04=1.5",
		"--by model":                   "claude-opus-4-6=186.5 claude-haiku-4-5-20251001=5 '=acme-2.5=",
		"--by project,month":           "kiln=185 kiln=1.5 fork=5",
		"--by source":                  "claude=191.5",
		"--by session --project fork":  "fork=5",
		"--since '2026-03-02 12:00'":   "2026-03-02=150 2026-03-03=5 2026-04-01=1.5",
		"--until '2026-03-02 12:00'":   "2026-03-01=25 2026-03-02=10",
		"--until 2026-03-02 --by week": "2026-02-23=25 2026-03-02=160",
		"--source codex":               "",
	} {
		script := `TZ=UTC acpfs --store . usage ` + flags + ` | awk -F'\t' 'NR > 1 { print $1 "=" $NF }' | paste -sd ' '`
		equal(t, "usage "+flags, try(t, dir, script).stdout, want+"\n")
	}
	equal(t, "usage.tsv", sh(t, dir, `TZ=UTC acpfs --store . cat whole/usage.tsv | cut -f10 | paste -sd ,`),
		"costUsd,25,160,,5,1.5")
	equal(t, "usage.json", sh(t, dir, `acpfs --store . cat {kiln,fork}/whole/usage.json | grep -i costUsd | tr -d ' \n'`),
		`"costUsd":1.5,"listCostUsd":210,"costUsd":null,"listCostUsd":null,`)
}

func TestUsageNamesAModelWithNoPriceUntilItIsGivenOne(t *testing.T) {
	dir := pricedStore(t)
	const script = `acpfs --store . usage --by model --project fork --json "$@"`
	const row = `{"model":"=acme-2.5","inputTokens":0,"outputTokens":1000000,"cacheReadTokens":0,"cacheWriteTokens":0,"costUsd":`
	r := try(t, dir, script)
	contains(t, r.stdout, row+"null}\n")
	equal(t, "the warning", r.stderr, `acpfs: the cost leaves out "=acme-2.5"; give a price under [prices] in config.toml`+"\n")

	write(t, dir+"/own.toml", "[prices]\n'=acme-2.5' = { input = 0, output = 0 }\nclaude-haiku-4-5 = { input = 1, output = 2.5 }\n")
	r = try(t, dir, script, "--config", "own.toml")
	contains(t, r.stdout, row+"0}\n", `"costUsd":2.5}`)
	equal(t, "the warning", r.stderr, "")
	contains(t, sh(t, dir, `acpfs --store . --config own.toml cat fork/whole/usage.json whole/usage.tsv`),
		`"listCostUsd": 2.5,`, "\t2.5\n")
}

func TestUsageFitsATerminal(t *testing.T) {
	dir := pricedStore(t)
	show := func(width int, by string) string {
		script := fmt.Sprintf(`TZ=UTC script -qec "stty cols %d; acpfs --store . usage --by %s 2>/dev/null" /dev/null </dev/null`, width, by)
		return strings.ReplaceAll(sh(t, dir, script+"; echo ."), "\r", "")
	}
	equal(t, "the table", show(70, "day"), `day         input  output  cacheRead  cacheWrite      cost
2026-03-01      0    1.0M          0           0    $25.00  █▋
2026-03-02      0    1.0M          0        1.0M   $160.00  ██████████
2026-03-03      0    2.0M          0           0    >$5.00  ▍
2026-04-01      0    1.0M          0           0     $1.50  ▏
total           0    5.0M          0        1.0M  >$191.50
.`)
	for _, width := range []int{60, 80, 120} {
		for row := range strings.SplitSeq(show(width, "week,session,model"), "\n") {
			equal(t, fmt.Sprintf("%q fits %d columns", row, width), utf8.RuneCountInString(row) <= width, true)
		}
	}
}

func TestUsageTakesWhatHasNoTimeOnlyWithAllOfItsSession(t *testing.T) {
	dir := t.TempDir()
	writeMuxUsage(t, dir, "lossy", `"createdAt":1773100000000,"updatedAt":1773400000000,"totals":{"outputTokens":9,"costUsd":2}`)
	const script = `acpfs --store . usage --by session --since "$1" | tail -n +2`
	equal(t, "since before it began", sh(t, dir, script, "2026-03-01"), "lossy\t0\t9\t0\t0\t2")
	equal(t, "since its middle", sh(t, dir, script, "2026-03-12"), "")
}

func TestUsageNamesWhatIsWrong(t *testing.T) {
	for flags, want := range map[string]string{
		"--by year":        `--by "year" is no key; choose from day, week, month, model, project, session, source`,
		"--by day,day":     `--by has "day" twice`,
		"--since soon":     `--since "soon" is not a time`,
		"--project absent": `no project is named "absent"`,
	} {
		r := try(t, "/", "acpfs --demo usage "+flags+" || echo $?")
		equal(t, flags, r.stdout, "1\n")
		contains(t, r.stderr, want)
	}
	dir := t.TempDir()
	writeMuxUsage(t, dir, "broken", `"createdAt":1`)
	check(t, os.Remove(dir+"/sessions/broken/events/000001.ndjson"))
	write(t, dir+"/sessions/broken/events/000001.ndjson.zst", "not an archive")
	r := try(t, dir, `acpfs --store . usage --json || echo $?`)
	equal(t, "the status", r.stdout, "2\n")
	contains(t, r.stderr, "sessions/broken cannot be read in full: not all its tokens are counted")
}

func TestUsageCompletesItsKeys(t *testing.T) {
	equal(t, "offers", sh(t, "/", `acpfs __complete usage --by month,m 2>/dev/null`), "month,model\n:4")
}

func TestUsageOfTheDemoHasEveryCost(t *testing.T) {
	r := try(t, "/", `acpfs --demo usage --by project --since 2026-03-09`)
	equal(t, "the recipe", r.stdout+r.stderr, `project	inputTokens	outputTokens	cacheReadTokens	cacheWriteTokens	costUsd
harbour	2700	8800	3150800	35000	2.02327
almanac	96	400	144000	1600	0.09248
`)
}
