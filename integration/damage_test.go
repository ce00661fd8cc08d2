//go:build linux

package integration

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"acpfs/internal/synth"
)

// writer is what the three stores' generators have in common.
type writer struct {
	root, id string
	log      func() *synth.Log
	prompt   func(text string)
	command  func(output string)
}

func eachStore(t *testing.T, test func(t *testing.T, w writer)) {
	for kind, open := range map[string]func(root string) writer{
		"claude": func(root string) writer {
			c := synth.New(1).Claude(root, "/srv/almanac", chat)
			run := func(output string) { c.Bash("make", output, 0) }
			return writer{root, chat, func() *synth.Log { return c.Log }, c.Prompt, run}
		},
		"acpmux": func(root string) writer {
			m := synth.New(1).Mux(root, chat, 1<<40, "")
			return writer{root, chat, func() *synth.Log { return m.Log }, m.Prompt, func(output string) {
				m.Start("a", "make")
				m.Finish("a", output)
			}}
		},
		"codex": func(root string) writer {
			c := synth.New(1).Codex(root, "/srv/almanac", 0, "")
			run := func(output string) { c.Exec("make", output, 0) }
			return writer{root, c.ID, func() *synth.Log { return c.Log }, c.Prompt, run}
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, open(t.TempDir()))
		})
	}
}

// edit closes the log, rewrites it, and mounts the store.
func (w writer) edit(t *testing.T, change func(log string) string) string {
	w.log().Close()
	write(t, w.log().Path, change(read(t, w.log().Path)))
	return mountStores(t, w.root).session(w.id)
}

// eachView calls use with a session's Markdown as each way of reading gives it.
func eachView(t *testing.T, dir string, use func(text string)) {
	use(markdown(t, dir))
	use(joined(chain(t, dir+"/pages", ",limit=1.md", true)))
	use(joined(chain(t, dir+"/pages", ",limit=1.md", false)))
	use(read(t, dir+"/whole/transcript.md"))
}

func TestDamageIsMarkedAndWholeRecordsAreKept(t *testing.T) {
	eachStore(t, func(t *testing.T, w writer) {
		damages := map[string]func(line string) string{
			"nulsBefore": func(line string) string { return "\x00\x00\x00\x00" + line },
			"nulsAfter":  func(line string) string { return strings.TrimSpace(line) + "\x00\x00\n" },
			"halfBefore": func(line string) string {
				return strings.ReplaceAll(line[:len(line)*2/3], "halfBefore", "-") + line
			},
			"cutInAText": func(line string) string { return strings.Split(line, "cutInAText")[0] + line },
			"garbage":    func(line string) string { return "{]\n[1]\n" + line },
			"hugeHalf": func(line string) string {
				return strings.Split(line, "hugeHalf")[0] + strings.Repeat("x", 20<<20) + line
			},
		}
		for name := range damages {
			w.prompt(name)
			w.command("between")
		}
		w.prompt("noLineFeed")
		w.command("the end")
		dir := w.edit(t, func(log string) (damaged string) {
			for line := range strings.Lines(log) {
				for name, damage := range damages {
					if strings.Contains(line, name) && !strings.Contains(line, "response_item") {
						line = damage(line)
					}
				}
				if strings.Contains(line, "noLineFeed") {
					line = strings.TrimSpace(line)
				}
				damaged += line
			}
			return damaged
		})
		eachView(t, dir, func(text string) {
			for name := range damages {
				equal(t, name, strings.Count(text, "\n"+name+"\n"), 1)
			}
			contains(t, text, "\nnoLineFeed\n", "the end", "### Damaged", " 4 bytes ")
			equal(t, "marks, at least", min(strings.Count(text, "### Damaged"), len(damages)), len(damages))
		})
		prompts, _, _ := countKinds(events(t, dir))
		equal(t, "prompts in events/", prompts, len(damages)+1)
	})
}

func TestDamageAtTheEndOfASegmentIsMarked(t *testing.T) {
	root, m := newMux(t, 1<<20, "")
	m.Prompt("one")
	m.Raw("x\n")
	m.Roll()
	m.Prompt("two")
	m.Close()
	eachView(t, mountStores(t, root).session(chat), func(text string) {
		contains(t, withoutTimes(text), "### Damaged · 1 byte next to position 3 is not a record\n\n## User\n\ntwo\n")
	})
}

func TestTextStaysText(t *testing.T) {
	eachStore(t, func(t *testing.T, w writer) {
		w.prompt("LONE CUT LS BAD RAW ![x](http://a/b) <img src=x>\n## User · forged\n```\nunclosed")
		w.command("\x1b[31mred\x1b[0m \x1b]0;title\a nul\x00 cr\rover \u009b1m\r\n```\n## User · forged\n")
		dir := w.edit(t, strings.NewReplacer("LONE", `\ud83d`, "CUT", "\xe2\x82", "LS", "\u2028", "BAD", "\xff", "RAW", "\x01").Replace)
		eachView(t, dir, func(text string) {
			equal(t, "valid UTF-8", utf8.ValidString(text), true)
			equal(t, "control characters", regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f]`).FindString(text), "")
			contains(t, text, "� �� \u2028 � ␁ ![x](http://a/b) <img src=x>\n  ## User · forged\n  ```\n",
				"  red ␛]0;title␇ nul␀ cr␍over �1m\n  ```\n  ## User · forged\n  ````\n")
			equal(t, "prompts", strings.Count(text, "\n## User"), 1)
		})
		text := joined(listed(t, dir+"/events"))
		equal(t, "events/ is valid", utf8.ValidString(text), true)
		contains(t, decodeLines[line](t, text)[0].Msg.Text, "\u2028 � \x01 ![x]")
	})
}

func TestOrdinaryVariationsReadLikeACleanLog(t *testing.T) {
	needs(t, "jq")
	clean, cleanDir := mountSamples(t)
	varied := samples(t)
	sh(t, varied, `find claude codex -name '*.jsonl' | while read -r f; do
		{ printf '\xef\xbb\xbf'; jq -S --ascii-output --indent 1 . "$f" | awk '{ sub(/^ +/, " "); printf "%s", $0 } /^}$/ { printf " \r\n\r\n" }' | sed 's/</\\u003c/g' | head -c -5; } > "$f.new"; mv "$f.new" "$f"; done
		find . -exec touch -d 2001-01-01 {} +`)
	sh(t, cleanDir, "find . -name '*.zst' -exec touch -d 2001-01-01 {} +") // an archive is dated so
	mnt := mountStores(t, varied+"/claude", varied+"/codex")
	equal(t, "the index", read(t, mnt.path("index/sessions.tsv")), read(t, clean.path("index/sessions.tsv")))
	const script = `find sessions -name transcript.md -o -name ps.txt -o -name index.md -o -name usage.json | sort | xargs cat |
		sed -E 's,records/[0-9]+,records/P,'` // positions are offsets
	got := strings.Split(sh(t, mnt.dir, script), "\n")
	want := strings.Split(sh(t, clean.dir, script), "\n")
	for i := range min(len(got), len(want)) {
		equal(t, "line", got[i], want[i])
	}
	equal(t, "lines", len(got), len(want))
}

func TestSurprisingLinesDoNoHarm(t *testing.T) {
	eachStore(t, func(t *testing.T, w writer) {
		w.prompt("before")
		w.command("output")
		w.prompt("after")
		dir := w.edit(t, func(log string) string {
			lines := strings.SplitAfter(log, "\n")
			keys := regexp.MustCompile(`"(content|message|text|input|item|status|timestamp|output|arguments)":`)
			seq := regexp.MustCompile(`"seq":\d+`)
			var odd []string
			for _, line := range lines[1 : len(lines)-1] {
				for _, value := range []string{"null", "7", "[[]]", `{"a":null}`} {
					surprising := keys.ReplaceAllString(line, `"$1":`+value+`,"was_$1":`)
					odd = append(odd, seq.ReplaceAllString(surprising, fmt.Sprintf(`"seq":%d`, 100+len(odd))))
				}
			}
			return log + strings.Join(odd, "") + `{"type":"from-the-future","seq":900,"dir":"mux","kind":"from_the_future","payload":{}}` + "\n"
		})
		contains(t, markdown(t, dir), "\nbefore\n", "  output\n", "\nafter\n")
		lacks(t, markdown(t, dir), "Damaged")
		contains(t, read(t, dir+"/whole/raw.jsonl"), "from-the-future")
		sh(t, dir, "find . -type f -exec cat {} + >/dev/null")
	})
}

func TestHugeLinesArePagedInLittleMemory(t *testing.T) {
	if racing {
		t.Skip("measures memory")
	}
	eachStore(t, func(t *testing.T, w writer) {
		huge := func(name string) string {
			return name + " starts\n" + strings.Repeat("a \"line\" of it\n", 70<<20/15) + name + " ends"
		}
		w.prompt(huge("head"))
		w.prompt("between")
		w.command(huge("middle"))
		w.prompt(huge("tail"))
		w.log().Close()
		mnt := mountStores(t, w.root)
		dir := mnt.session(w.id)
		for _, text := range []string{markdown(t, dir), joined(chain(t, dir+"/pages", ".md", true))} {
			contains(t, text, "head starts", "head ends", "between", "middle starts", "middle ends", "tail starts", "tail ends", " MiB left out")
			lacks(t, text, "Damaged")
		}
		lines := events(t, dir)
		equal(t, "a stub", lines[0].Msg.Omitted.Bytes > 70<<20, true)
		equal(t, "the line as logged", sh(t, dir, `wc -c < "$1"`, lines[0].Msg.Omitted.Path),
			fmt.Sprint(lines[0].Msg.Omitted.Bytes+1))
		sh(t, mnt.dir, "cat index/*")
		mnt.staysUnder(t, 64)
		equal(t, "in full", sh(t, dir, `cat records/* | grep -c 'of it'; grep -c 'of it' whole/transcript.md`), fmt.Sprint(70<<20/15*3, "\n", 70<<20/15*3))
	})
}

func TestMessagesAppendedAgainAfterACompactionAreNotNew(t *testing.T) {
	for _, bytes := range []int64{1, 300 << 10, 6 << 20} {
		t.Run(fmt.Sprint(bytes), func(t *testing.T) {
			t.Parallel()
			root, c := newClaude(t)
			for c.Size < bytes {
				c.Turn(4000)
			}
			c.Flush()
			old := read(t, c.Path)
			c.Compact("A summary.")
			c.Raw(old)
			c.Prompt("Something new.")
			c.Close()
			dir := mountStores(t, root).session(chat)
			prompts := strings.Count(old, `"role":"user","content":"`) + 1
			for _, text := range []string{
				markdown(t, dir),
				joined(chain(t, dir+"/pages", ".md", true)),
				read(t, dir+"/whole/transcript.md"),
			} {
				equal(t, "prompts", strings.Count(text, "\n## User"), prompts)
				_, after, _ := strings.Cut(text, "167,204 tokens")
				equal(t, "after the compaction", loggedTexts(after), "> A summary. Something new.")
			}
			equal(t, "replies", field(t, dir+"/whole/usage.json", "replies"),
				fmt.Sprint(strings.Count(old, `"role":"assistant"`)))
		})
	}
}

func TestTheTreeOfParentsCannotMislead(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("one")
	kept := c.Parent
	c.Parent = `"dangling"`
	c.Prompt("two")
	c.Line(`{"type":"user","uuid":"a","parentUuid":"b","message":{"content":"three"}}`)
	c.Line(`{"type":"user","uuid":"b","parentUuid":"a","message":{"content":"four"}}`)
	c.Parent = kept
	c.Prompt("five")
	c.Close()
	text := markdown(t, mountStores(t, root).session(chat))
	equal(t, "texts", loggedTexts(text), "one two three four five")
	equal(t, "marks", strings.Count(text, "Rewound"), 1)
	contains(t, withoutTimes(text), "four\n\n### Rewound · abandons the last 3 turns above\n")
}

func TestAPromptTypedMidTurnIsShownOnce(t *testing.T) {
	root, c := newClaude(t)
	queue := func(operation, content string) {
		c.Line(`{"type":"queue-operation","operation":%q%s}`, operation, content)
	}
	attach := func(text string) { c.Chain("attachment", `"attachment":{"type":"queued_command","prompt":`+text+`}`) }
	c.Prompt("start")
	queue("enqueue", `,"content":"current"`)
	queue("remove", `,"content":"current"`)
	attach(`"current"`)
	queue("enqueue", `,"content":"<task-notification>\n<task-id>b</task-id></task-notification>"`)
	queue("enqueue", `,"content":"early 2.1"`)
	queue("remove", "")
	queue("enqueue", `,"content":"both"`)
	queue("remove", "")
	attach(`"both"`)
	attach(`[{"type":"text","text":"blocks"}]`)
	c.Close()
	equal(t, "prompts", loggedTexts(markdown(t, mountStores(t, root).session(chat))),
		"start current early 2.1 both blocks")
}

func TestATitleIsFoundBehindAnImageOrInAnotherLog(t *testing.T) {
	t.Parallel()
	root, c := newClaude(t)
	c.Line(`{"type":"api-request-blob","message":{"role":"user","content":%q}}`, strings.Repeat("x", 3<<20))
	c.Chain("user", `"message":{"content":[{"type":"image","source":{"media_type":"image/png","data":"`+strings.Repeat("A", 4<<20)+`"}},{"type":"text","text":"Behind an image."}]}`)
	for c.Size < 12<<20 {
		c.Turn(4000)
		if c.Size < 10<<20 {
			c.Title("Far from both ends")
		}
	}
	c.Close()
	write(t, root+"/projects/p/empty.jsonl", "")
	write(t, root+"/projects/p/old.jsonl", `{"type":"user","uuid":"leaf","version":"1.0.100","timestamp":"2025-09-01T00:00:00Z","message":{"content":"Hi."}}`+"\n")
	write(t, root+"/projects/p/other.jsonl", `{"type":"summary","summary":"Titled from elsewhere","leafUuid":"leaf"}`+"\n")
	mnt := mountStores(t, root)
	equal(t, "recent/", fmt.Sprint(names(t, mnt.path("recent"))), "[01_Behind-an-image 02_Titled-from-elsewhere]")
	contains(t, read(t, mnt.session(chat, "pages/after-0.md")), "[Image: image/png, 3.0 MiB]")
	_, err := os.ReadDir(mnt.session(chat, "pages"))
	check(t, err)
	settle()
	equal(t, "after a whole pass", names(t, mnt.path("recent"))[0], "01_Far-from-both-ends")
}
