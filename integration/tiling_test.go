//go:build linux

package integration

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"acpfs/internal/synth"
)

// property runs a seeded property, unless rapid's own flags say otherwise.
func property(t *testing.T, checks int, holds func(*rapid.T)) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{
		"rapid.checks":     fmt.Sprint(checks),
		"rapid.seed":       "1",
		"rapid.nofailfile": "true",
	} {
		if !given[name] {
			check(t, flag.Lookup(name).Value.Set(value))
		}
	}
	rapid.Check(t, holds)
}

// awkward is text that grows when it is rendered.
var awkward = []string{"plain words ", "\n", "`", "<a", "![", "\n# ", "\x07", "\x7f", "é", "\n```\n", "\\"}

// randomLog writes random records. Each text that must be shown starts with a token.
type randomLog struct {
	*rapid.T
	source *synth.Source
	tokens []string
	cap    int
}

func (l *randomLog) token() string {
	l.tokens = append(l.tokens, fmt.Sprintf("TOKEN%05dX", len(l.tokens)))
	return l.tokens[len(l.tokens)-1]
}

func (l *randomLog) text(most int) string {
	size := []int{0, 20, 300, l.cap / 3, l.cap, 3 * l.cap}[rapid.IntRange(0, 5).Draw(l.T, "size")]
	piece := rapid.SampledFrom(awkward).Draw(l.T, "piece") + rapid.SampledFrom(awkward).Draw(l.T, "piece")
	return l.token() + " " + strings.Repeat(piece, l.source.IntN(min(size, most)+1)/len(piece))
}

const anySize = 1 << 30

func (l *randomLog) writeMux(m *synth.Mux) {
	var open []string
	for range rapid.IntRange(0, 60).Draw(l.T, "steps") {
		switch rapid.IntRange(0, 8).Draw(l.T, "step") {
		case 0:
			m.Prompt(l.text(anySize))
			open = nil
		case 1:
			m.Say(l.text(anySize), 100+l.source.IntN(2000))
		case 2, 3:
			open = append(open, fmt.Sprint("call", len(open)))
			m.Start(open[len(open)-1], l.text(100))
		case 4, 5:
			if last := len(open) - 1; last >= 0 && open[l.source.IntN(last+1)] != "" {
				i := slices.IndexFunc(open, func(id string) bool { return id != "" })
				for range l.source.IntN(4) {
					m.Update("tool_call_update",
						`"toolCallId":"`+open[i]+`",`+synth.Content(l.source.Code(l.source.IntN(l.cap))))
				}
				m.Finish(open[i], l.text(anySize))
				open[i] = ""
			}
		case 6:
			m.Record("in", "claude.assistant", synth.Quote(strings.Repeat("x", l.source.IntN(300_000))))
			m.Seq += int64(l.source.IntN(3))
		case 7:
			m.EndTurn()
		case 8:
			m.Raw(rapid.SampledFrom([]string{"\n", "\x00\x00\x00", `{"seq":9,"at":1,"dir":"in","ki`, "not json\n"}).Draw(l.T, "damage"))
		}
	}
	m.EndTurn()
	m.Close()
}

func (l *randomLog) writeClaude(c *synth.Claude) {
	var open []string
	for range rapid.IntRange(0, 60).Draw(l.T, "steps") {
		switch rapid.IntRange(0, 7).Draw(l.T, "step") {
		case 0:
			c.Prompt(l.text(anySize))
		case 1:
			c.Answer(l.text(anySize))
		case 2:
			c.Think(l.text(anySize))
		case 3:
			open = append(open, c.Call("Write", `{"file_path":"/a.go","content":`+synth.Quote(l.text(anySize))+`}`))
		case 4, 5:
			if len(open) > 0 {
				c.Result(open[0], l.text(anySize), l.source.IntN(4) == 0, "{}")
				open = open[1:]
			}
		case 6: // enough of these carry the log past a mark
			c.Line(`{"type":"api-request-blob","sessionId":"x","message":%q}`, strings.Repeat("x", l.source.IntN(2_000_000)))
		case 7:
			c.Raw(rapid.SampledFrom([]string{"\n", "\x00\x00\x00", `{"type":"user","message":{"content":"cut`, "not json\n"}).Draw(l.T, "damage"))
		}
	}
	c.Answer(l.token())
	c.Close()
}

var tokenPattern = regexp.MustCompile(`TOKEN\d{5}X`)

func TestEveryWayOfPagingGivesEachRecordOnce(t *testing.T) {
	muxRoot, m := newMux(t, 1<<20, "")
	m.Close()
	claudeRoot, c := newClaude(t)
	c.Close()
	const listedCap = 8 << 10
	mnt := start(t, nil, "--store", muxRoot, "--store", claudeRoot, "--page-bytes", "8KiB")
	count := 0
	property(t, 120, func(t *rapid.T) {
		count++
		id := fmt.Sprint("random-", count)
		l := &randomLog{
			T:      t,
			source: synth.New(rapid.Uint64().Draw(t, "seed")),
			cap:    rapid.IntRange(4096, 20000).Draw(t, "cap"),
		}
		if rapid.Bool().Draw(t, "acpmux") {
			l.writeMux(l.source.Mux(muxRoot, id, rapid.Int64Range(1, 200_000).Draw(t, "segment"), ""))
		} else {
			l.writeClaude(l.source.Claude(claudeRoot, "/srv/almanac", id))
		}
		options := fmt.Sprint(",bytes=", l.cap,
			rapid.SampledFrom([]string{"", "", ",limit=1", ",limit=7"}).Draw(t, "limit"))
		tiles := func(how string, pages []page, limit int) {
			for i, p := range pages {
				outOfOrder := i > 0 && p.first <= pages[i-1].last
				if len(p.text) > limit || p.text == "" || !utf8.ValidString(p.text) || outOfOrder {
					t.Fatalf("%s: page %d-%d has %d bytes, with a cap of %d", how, p.first, p.last, len(p.text), limit)
				}
			}
		}
		dir := mnt.session(id, "pages")
		for how, pages := range map[string][]page{
			"listing": listed(t, dir),
			"before":  chain(t, dir, options+".md", false),
			"after":   chain(t, dir, options+".md", true),
		} {
			tiles(how, pages, map[bool]int{true: listedCap, false: l.cap}[how == "listing"])
			// A result's heading may repeat its call's command, so those lines do not count.
			text := regexp.MustCompile(`(?m)^### Result of.*$`).ReplaceAllString(joined(pages), "")
			equal(t, how+": tokens", fmt.Sprint(slices.Sorted(slices.Values(withoutRepeatedCommands(text)))),
				fmt.Sprint(l.tokens))
		}
		dir = mnt.session(id, "events")
		whole := chain(t, dir, ",bytes=16MiB.jsonl", true)
		var want []int64
		for _, e := range decodeLines[line](t, joined(whole)) {
			want = append(want, e.Seq)
		}
		for how, pages := range map[string][]page{
			"before": chain(t, dir, options+",fold=off.jsonl", false),
			"after":  chain(t, dir, options+".jsonl", true),
		} {
			tiles(how, pages, l.cap)
			var got []int64
			for _, e := range decodeLines[line](t, joined(pages)) {
				got = append(got, e.Seq)
			}
			equal(t, how+": positions", fmt.Sprint(slices.Compact(got)), fmt.Sprint(slices.Compact(slices.Clone(want))))
		}
		tiles("listed events", listed(t, dir), listedCap)
		transcript := read(t, mnt.session(id, "whole", "transcript.md"))
		text := regexp.MustCompile(`(?m)^### Result of.*$`).ReplaceAllString(transcript, "")
		equal(t, "transcript.md",
			fmt.Sprint(slices.Sorted(slices.Values(withoutRepeatedCommands(text)))), fmt.Sprint(l.tokens))
	})
}

// withoutRepeatedCommands returns a text's tokens. A command of several lines is in its
// heading and again, in full, right below.
func withoutRepeatedCommands(text string) []string {
	inFull := regexp.MustCompile("(?m)^### Bash .*\n\n(\\*\\*Too large.*\n\n)?  `+sh\n")
	return tokenPattern.FindAllString(inFull.ReplaceAllString(text, ""), -1)
}

func TestAStreamedMessageIsSplitOnlyIfItAlonePassesTheCap(t *testing.T) {
	root, m := newMux(t, 3000, "")
	for i := range 40 {
		m.Prompt("next")
		m.Say(fmt.Sprintf("start%d %s end%[1]d", i, strings.Repeat("word ", 100+17*i%300)), 30)
	}
	m.Close()
	dir := start(t, nil, "--store", root, "--page-bytes", "4KiB").session(chat, "pages")
	for _, pages := range [][]page{listed(t, dir), chain(t, dir, ".md", false), chain(t, dir, ".md", true)} {
		equal(t, "whole messages",
			len(regexp.MustCompile(`(?m)^start\d+ (word )+ end\d+$`).FindAllString(joined(pages), -1)), 40)
	}
}
