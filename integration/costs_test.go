//go:build linux

package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"acpfs/internal/log/ndjson"
	"acpfs/internal/synth"
)

func newCodexThread(t *testing.T) (root string, c *synth.Codex) {
	root = t.TempDir()
	return root, synth.New(1).Codex(root, "/srv", 0, "")
}

// compact logs a summary with a history of pictures that no view shows.
func compact(c *synth.Codex, summary string, pictures int) {
	picture := `{"type":"input_image","image_url":"data:image/png;base64,` + strings.Repeat("A", 1<<20) + `"},`
	history := `[{"type":"message","role":"user","content":[` + strings.Repeat(picture, pictures) + `{}]}]`
	c.Append("compacted", fmt.Sprintf(`{"message":%q,"replacement_history":%s}`, summary, history))
}

func TestALongLineWhoseBulkIsNotShownIsReadOnceAndNeverHeld(t *testing.T) {
	root, c := newCodexThread(t)
	for i := range 2 {
		c.Turn(4000)
		compact(c, fmt.Sprint("Summary ", i), 60)
	}
	c.Turn(4000)
	c.Close()
	for _, file := range []string{"whole/transcript.md", "whole/chat.md", "latest.md"} {
		mnt := mountStores(t, root)
		mnt.readsAtMost(t, c.Size*9/4, file, func() {
			text := read(t, mnt.session(c.ID, file))
			contains(t, text, "Compacted")
			lacks(t, text, "Too large")
		})
		mnt.readsAtMost(t, c.Size/8, "all else", func() {
			contains(t, markdown(t, mnt.session(c.ID)), "Summary 0", "Summary 1")
			contains(t, read(t, mnt.session(c.ID, "events/latest.jsonl")), "Summary 1")
			read(t, mnt.session(c.ID, "processes/ps.txt"))
		})
		mnt.staysUnder(t, 60)
	}
}

func TestLinesJustUnderTheLimitAreNotAllHeldAtOnce(t *testing.T) {
	root, c := newCodexThread(t)
	for i := range 8 {
		c.Turn(4000)
		compact(c, fmt.Sprint("Summary ", i), 15)
	}
	c.Close()
	mnt := mountStores(t, root)
	contains(t, read(t, mnt.session(c.ID, "whole/transcript.md")), "Summary 0", "Summary 7")
	read(t, mnt.session(c.ID, "processes/ps.txt"))
	mnt.staysUnder(t, 96)
}

func TestWhatAbridgingCutsFromEventsIsStillShown(t *testing.T) {
	root, c := newClaude(t)
	bulk := strings.Repeat("x", ndjson.MaxLine/2)
	c.Prompt(bulk + " amid a string " + bulk)
	blocks := strings.Repeat(`{"type":"text","text":"`+bulk[:1000]+`"},`, ndjson.MaxLine/1000)
	c.Chain("user", `"message":{"content":[`+blocks+`{"type":"text","text":"the last block"}]}`)
	numbers := strings.Repeat("1234567,", ndjson.MaxLine/8)
	c.Chain("user", `"bulk":[`+numbers+`0],"message":{"content":[{"type":"text","text":"first"},`+
		`{"type":"text","text":"after the bulk"}]}`)
	c.Close()
	mnt := mountStores(t, root)
	for _, file := range []string{"whole/transcript.md", "whole/chat.md"} {
		contains(t, read(t, mnt.session(chat, file)), "amid a string", "the last block", "after the bulk")
	}
	equal(t, "stubs", strings.Count(markdown(t, mnt.session(chat)), "Too large"), 2)
}

// shapes are logs in which many records look far back. Each returns its store, session and size.
var shapes = map[string]func(t *testing.T, n int) (string, string, int64){
	"open calls": func(t *testing.T, n int) (string, string, int64) {
		root, c := newCodexThread(t)
		for round := range 5 {
			for i := range n / 5 {
				c.Append("response_item", fmt.Sprintf(
					`{"type":"function_call","name":"exec_command","arguments":"{}","call_id":"c%d_%d"}`, round, i))
			}
			for i := range n / 5 {
				c.Append("response_item", fmt.Sprintf(
					`{"type":"function_call_output","call_id":"c%d_%d","output":"%4000s"}`, round, i, "out"))
			}
		}
		c.Close()
		return root, c.ID, c.Size
	},
	"missing parents": func(t *testing.T, n int) (string, string, int64) {
		root, c := newClaude(t)
		for i := range n {
			c.Line(`{"parentUuid":"gone-%d","uuid":"u%d","type":"user","message":{"content":"%4000s"}}`, i, i, "hi")
		}
		c.Close()
		return root, chat, c.Size
	},
	"null parents": func(t *testing.T, n int) (string, string, int64) {
		root, c := newClaude(t)
		for i := range n {
			c.Line(`{"parentUuid":null,"uuid":"u%d","type":"user","message":{"content":"%4000s"}}`, i, "hi")
		}
		c.Close()
		return root, chat, c.Size
	},
	"a busy queue": func(t *testing.T, n int) (string, string, int64) {
		root, c := newClaude(t)
		c.Prompt("Go.")
		for i := range n {
			c.Line(`{"type":"queue-operation","operation":"enqueue","content":"typed %d"}`, i)
			c.Bash("ls", strings.Repeat("x", 2000), 0)
			c.Line(`{"type":"queue-operation","operation":"remove"}`)
		}
		c.Close()
		return root, chat, c.Size
	},
}

func TestFarLookBacksReadALogOnlyAFewTimes(t *testing.T) {
	for name, shape := range shapes {
		for _, n := range []int{250, 2500} {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) {
				root, id, size := shape(t, n)
				mnt := mountStores(t, root)
				mnt.readsAtMost(t, 7*size, "pages", func() { names(t, mnt.session(id, "pages")) })
				for _, file := range []string{"latest.md", "whole/transcript.md", "whole/chat.md", "processes/ps.txt"} {
					// One more, since a whole file is read back from its spool.
					mnt.readsAtMost(t, 7*size, file, func() { read(t, mnt.session(id, file)) })
				}
			})
		}
	}
}

// checkAppendIsCheap checks what an append costs, and that the files are as a new mount has them.
func checkAppendIsCheap(t *testing.T, root, id string, limit int64, appendOnce func()) {
	files := []string{"latest.md", "whole/transcript.md"}
	mnt := mountStores(t, root)
	look := func() {
		for _, file := range files {
			_, err := os.Stat(mnt.session(id, file))
			check(t, err)
		}
	}
	look()
	appendOnce()
	settle()
	mnt.readsAtMost(t, limit, "after an append", look)
	fresh := mountStores(t, root)
	for _, file := range files {
		text := read(t, mnt.session(id, file))
		contains(t, text, "appended")
		equal(t, file+" is as on a new mount", text == read(t, fresh.session(id, file)), true)
	}
}

func TestAnAppendDoesNotRereadWhatLiesBefore(t *testing.T) {
	t.Run("progress lines", func(t *testing.T) {
		root, c := newClaude(t)
		c.Turn(4000)
		for c.Size < 30<<20 {
			c.Chain("progress", fmt.Sprintf(`"data":"%3000s"`, ""))
		}
		c.Flush()
		checkAppendIsCheap(t, root, chat, 4<<20, func() {
			c.Answer("appended")
			c.Close()
		})
	})
	t.Run("a long line", func(t *testing.T) {
		root, c := newCodexThread(t)
		c.Turn(4000)
		compact(c, "Summary", 30)
		c.Flush()
		checkAppendIsCheap(t, root, c.ID, 4<<20, func() {
			c.Answer("appended")
			c.Close()
		})
	})
	t.Run("a long message", func(t *testing.T) {
		root, m := newMux(t, 1<<30, "")
		m.Prompt("Go.")
		chunk := func(text string) { m.Update("agent_message_chunk", `"content":{"type":"text","text":"`+text+`"}`) }
		for m.Size < 25<<20 {
			chunk("some more words ")
		}
		m.Flush()
		checkAppendIsCheap(t, root, chat, 8<<20, func() {
			chunk("appended")
			m.Record("mux", "turn_result", `{"status":"completed"}`)
			m.Close()
		})
	})
}
