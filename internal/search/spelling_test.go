package search_test

import (
	"strings"
	"testing"

	"acpfs/internal/store/acpmux"
	"acpfs/internal/store/claude"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/searchtest"
	"acpfs/internal/testkit/storetest"
)

func TestLettersWithOddCasesAreFound(t *testing.T) {
	dir := t.TempDir()
	c := synth.New(1).Claude(dir, "/srv/almanac", "00000000-0000-4000-8000-000000000001")
	c.Prompt("kapı İzmir ΟΔΟΣ Straße")
	c.Close()
	for _, word := range []string{"kapı", "İZMIR", "οδος", "STRAßE"} {
		storetest.CheckQuery(t, claude.Kind, dir, searchtest.Query{Text: word, IgnoreCase: true})
	}
}

func TestTitleOnOneLineIsFoundAboveItsLateResult(t *testing.T) {
	dir := t.TempDir()
	c := synth.New(1).Claude(dir, "/srv/almanac", "00000000-0000-4000-8000-000000000001")
	call := c.Call("zebra\nfish", "{}")
	for range 4 {
		c.Answer(strings.Repeat("later ", 400))
	}
	c.Result(call, "done", false, "{}")
	c.Close()
	storetest.CheckQuery(t, claude.Kind, dir, searchtest.Query{Text: "zebra fish"})
}

func TestPiecesOfAJoinedToolNameAreFound(t *testing.T) {
	dir := t.TempDir()
	m := synth.New(1).Mux(dir, "one", 1<<20, "")
	m.Update("tool_call", `"toolCallId":"c1","rawInput":{"server":"tickets","tool":"lookup"},`+
		`"_meta":{"is_mcp_tool_call":true}`)
	m.Close()
	for _, piece := range []string{"mcp__tickets__lookup", "tickets_", "_lookup"} {
		storetest.CheckQuery(t, acpmux.Kind(acpmux.Claude{}), dir, searchtest.Query{Text: piece})
	}
}

func TestThirdCasesOfSAndKAreFound(t *testing.T) {
	dir := t.TempDir()
	c := synth.New(1).Claude(dir, "/srv/almanac", "00000000-0000-4000-8000-000000000001")
	c.Prompt("Wa\u017f\u017fer at 300\u212a")
	c.Close()
	for _, word := range []string{"wasser", "Wa\u017f\u017fer", "300k", "300\u212a"} {
		storetest.CheckQuery(t, claude.Kind, dir, searchtest.Query{Text: word, IgnoreCase: true})
	}
}

func TestWordsInDisguiseAreFound(t *testing.T) {
	for logged, query := range map[string]string{
		`zeb\u001b[1;31m\u001b[Kra`: "zebra",
		"zeb\x1b[0mra":              "zebra",
		`\u007Aebra`:                "zebra",
		`a =\u003e b`:               "=>",
		`caf\u00e9s`:                "cafés",
		`\ud840\udc00\ud840\udc01`:  "𠀀𠀁",
		`usr\/local`:                "usr/local",
		`x !== \u0020null`:          `!== +null`,
	} {
		dir := t.TempDir()
		c := synth.New(1).Claude(dir, "/srv/almanac", "00000000-0000-4000-8000-000000000001")
		c.Call("Bash", `{"command":"true\n`+logged+`"}`)
		c.Close()
		storetest.CheckQuery(t, claude.Kind, dir, searchtest.Query{Text: query})
	}
}

func TestCallAmongDenseHitsIsFoundAboveItsResultInANewerSection(t *testing.T) {
	dir := t.TempDir()
	c := synth.New(1).Claude(dir, "/srv/almanac", "00000000-0000-4000-8000-000000000001")
	for range 100 {
		c.Answer("zebra")
	}
	call := c.Call("Bash", `{"command":"feed zebra"}`)
	for range 150 {
		c.Line(`{"type":"progress","data":{"output":"%s"}}`, strings.Repeat("x", 32<<10))
	}
	later := func() { c.Answer(strings.Repeat("later ", 500)) }
	later()
	later()
	c.Result(call, "done", false, "{}")
	later()
	later()
	c.Close()
	storetest.CheckQuery(t, claude.Kind, dir, searchtest.Query{Text: "zebra"})
}

func TestQueuedPromptIsFoundWhereItLeavesTheQueue(t *testing.T) {
	for _, linesBetween := range []int{0, 150} { // the second puts the two in different sections
		dir := t.TempDir()
		c := synth.New(1).Claude(dir, "/srv/almanac", "00000000-0000-4000-8000-000000000001")
		c.Prompt("begin")
		c.Line(`{"type":"queue-operation","operation":"enqueue","content":"feed the zebra"}`)
		for range linesBetween {
			c.Line(`{"type":"progress","data":{"output":"%s"}}`, strings.Repeat("x", 32<<10))
		}
		c.Line(`{"type":"queue-operation","operation":"remove"}`)
		for range 4 {
			c.Answer(strings.Repeat("later ", 500))
		}
		c.Close()
		storetest.CheckQuery(t, claude.Kind, dir, searchtest.Query{Text: "zebra"})
	}
}
