package cursor_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/internal/store/cursor"
	"acpfs/internal/testkit/storetest"
)

// The chats of this file are long enough to be cut into several runs.
const turnCount = 90

// promptIn repeats itself, as people do.
func promptIn(turn int) string {
	if turn%3 == 1 {
		return "Go on."
	}
	return fmt.Sprintf("Ask %d.", turn)
}

// longChat writes a transcript beside a database. Each lacks some of the other's turns.
type longChat struct {
	exported, want []string
}

func (c *longChat) add(turn int, held ...string) {
	c.want = append(c.want, promptIn(turn))
	c.want = append(c.want, held...)
	if turn >= 30 && turn < 72 {
		return
	}
	failure := fmt.Sprintf("Failure %d.", turn)
	c.exported = append(c.exported, exportedPrompt("", promptIn(turn)), exportedReply(held[len(held)-1]),
		`{"type":"turn_ended","status":"error","error":"`+failure+`"}`)
	c.want = append(c.want, failure)
	if turn%9 == 8 {
		lost := fmt.Sprintf("Lost %d.", turn)
		c.exported = append(c.exported, exportedPrompt("", lost))
		c.want = append(c.want, lost)
	}
}

func (c *longChat) check(t *testing.T, dir string) {
	writeTranscript(dir, "long/long", c.exported...)
	page := storetest.Open(t, cursor.Kind, dir).Read("sessions/long/whole/transcript.md")
	_, body, _ := strings.Cut(page, "\n## ")
	expectInOrder(t, body, c.want...)
	storetest.CheckPages(t, cursor.Kind, dir)
}

func TestTheEditorsRunsShowEveryTextOnce(t *testing.T) {
	dir := t.TempDir()
	var long longChat
	var bubbles []string
	for turn := range turnCount {
		output, answer := fmt.Sprintf("Output %d.", turn), fmt.Sprintf("Answer %d.", turn)
		bubbles = append(bubbles, typed(promptIn(turn)),
			called("run_terminal_cmd", "completed", `{"command":"make"}`, "", `{"output":"`+output+`"}`), answered(answer))
		long.add(turn, output, answer)
	}
	newEditor(t, dir).chat("long", `,"name":"Long"`, bubbles...)
	long.check(t, dir)
}

func TestTheCLIsRunsShowEveryTextOnce(t *testing.T) {
	dir := t.TempDir()
	c := newCLI(t, dir, "long")
	var long longChat
	var archives, messages, turns string
	for turn := range turnCount {
		// Some models number their calls anew in each turn.
		call := `{"role":"assistant","content":[{"type":"tool-call","toolCallId":"c","toolName":"Shell","args":{"command":"make"}}]}`
		answer := fmt.Sprintf("Answer %d.", turn)
		messages += c.messages(asked(promptIn(turn)), call, returned("c", "Shell", "done"), replied(answer))
		step := field(2, field(57, "c"), field(1, field(2, field(2, varint(3, uint64(100+turn))))))
		turns += field(8, c.blob(field(1, field(1, c.blob(field(1, promptIn(turn)))), field(2, c.blob(step)))))
		long.add(turn, fmt.Sprint("exit ", 100+turn), answer)
		if turn == 40 {
			archives = field(13, c.blob(messages+field(2, "So far.")))
			messages = ""
			long.want = append(long.want, "So far.")
		}
		if turn%9 != 8 {
			command := fmt.Sprintf("ls %d.", turn)
			turns += field(8, c.blob(field(2, field(1, c.blob(field(1, command))))))
			long.want = append(long.want, command)
		}
	}
	c.commit("long", `,"name":"Long"`, archives+messages+turns)
	long.check(t, dir)
}

func TestAChatsPagesKeepTheirNamesAsRunsAreAdded(t *testing.T) {
	dir := t.TempDir()
	e := newEditor(t, dir)
	var bubbles, exported []string
	var lines, name, page string
	for turn := range 12 {
		bubbles = append(bubbles, typed(promptIn(turn)))
		bubbles = append(bubbles, slices.Repeat([]string{answered("Still at it.")}, 20)...)
		exported = append(exported, exportedPrompt("", promptIn(turn)), exportedReply("Only exported."))
		e.chat("live", "", bubbles...)
		writeTranscript(dir, "live/live", exported...)
		tree := storetest.Open(t, cursor.Kind, dir)
		now := tree.Read("sessions/live/whole/raw.jsonl")
		if !strings.HasPrefix(now, lines) || name != "" && tree.Read(name) != page {
			t.Fatalf("%s or the lines have changed, from\n%s\nto\n%s", name, lines, now)
		}
		lines = now
		_, positions, _ := strings.Cut(tree.List("sessions/live/pages")[0], "_")
		name = "sessions/live/pages/" + positions
		page = tree.Read(name)
	}
}

func TestAChangeToAnEarlierRunShows(t *testing.T) {
	dir := t.TempDir()
	e := newEditor(t, dir)
	e.chat("old", "", slices.Repeat([]string{typed("Again."), answered("Cone 6.")}, turnCount)...)
	tree := storetest.Open(t, cursor.Kind, dir)
	expectCounts(t, tree, count{"old/whole/transcript.md", "Cone 6.", turnCount})
	e.set("bubbleId:old:b998", answered("Cone 7."))
	time.Sleep(3 * cache.Lifetime)
	expectCounts(t, tree, count{"old/whole/transcript.md", "Cone 7.", 1})
}

func TestAGrowingCLIChatReadsAsIfItWereOpenedAnew(t *testing.T) {
	const lines = "sessions/live/whole/raw.jsonl"
	dir := t.TempDir()
	c := newCLI(t, dir, "live")
	var messages string
	var exported []string
	var followed *storetest.Tree
	for turn := range turnCount {
		messages += c.messages(asked(promptIn(turn)), replied("Held."))
		exported = append(exported, exportedPrompt("", promptIn(turn)), exportedReply("Only exported."))
		if turn%30 != 29 {
			continue
		}
		c.commit("live", "", messages)
		writeTranscript(dir, "live/live", exported...)
		anew := storetest.Open(t, cursor.Kind, dir)
		followed = cmp.Or(followed, anew)
		time.Sleep(3 * cache.Lifetime)
		if got, want := followed.Read(lines), anew.Read(lines); got != want || strings.Count(got, "\n") != 3*(turn+1) {
			t.Fatalf("after turn %d the lines are\n%s\nand opened anew\n%s", turn, got, want)
		}
	}
}
