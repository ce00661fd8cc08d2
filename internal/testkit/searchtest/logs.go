package searchtest

import (
	"fmt"
	"path/filepath"
	"strings"

	"acpfs/internal/synth"
)

// Stores are the directories of generated stores, with one session each.
type Stores struct{ Claude, Codex, Mux string }

// Generate writes stores below dir whose words are nearly all different, so that no hit
// is found only because its page has another. With long, each log has several sections.
func Generate(dir string, seed uint64, long bool) Stores {
	stores := Stores{filepath.Join(dir, "claude"), filepath.Join(dir, "codex"), filepath.Join(dir, "acpmux")}
	w := writer{synth.New(seed), long}
	w.claude(stores.Claude)
	w.codex(stores.Codex)
	w.mux(stores.Mux)
	return stores
}

type writer struct {
	*synth.Source
	long bool
}

const (
	turns = 6
	// largeText is over the smallest cap, so that a page has only its stub.
	largeText = 6000
)

var (
	alphabets = []string{
		"abcdefghijklmnopqrstuvwxyz", "abcdefghijklmnopqrstuvwxyz", "abcdeABCDEnrtu_019", "0123456789",
		"日本語検索結果表示한국어", "éüñøÉÜабвгДЖσΣ", "ab🙂𠮷",
	}
	separators = []string{
		" ", " ", " ", " ", " ", "\n", "\n", "\n\n", "\t", "  ", "\r\n", "", ".", ":", "-", "/", `\`, `"`, "`", ", ",
		"(", ")", "[", "]", "<", ">", "&", "=", "*", "|", " · ", "…", "\x07", "\x1b[31m", "\x1b[0m", "\x1b[1;32m",
		"\n## ", "\n- ", "\n> ", "\n```\n", " User ", " Failed ", " exit ", " Tool ",
	}
)

func (w writer) word() string {
	alphabet := []rune(pick(w.Rand, alphabets))
	word := make([]rune, 2+w.IntN(8))
	for i := range word {
		word[i] = pick(w.Rand, alphabet)
	}
	return string(word)
}

func (w writer) text(size int) string {
	text := w.word()
	for len(text) < size {
		text += pick(w.Rand, separators) + w.word()
	}
	return text
}

func (w writer) output() string { return w.text(pick(w.Rand, []int{20, 200, 200, 900, largeText})) }

// chunks cuts a text anywhere, also inside words and colour codes.
func (w writer) chunks(text string) []string {
	var chunks []string
	longest := pick(w.Rand, []int{2, 8, 40})
	for rest := []rune(text); len(rest) > 0; {
		size := min(len(rest), 1+w.IntN(longest))
		chunks = append(chunks, string(rest[:size]))
		rest = rest[size:]
	}
	return chunks
}

// padding is the texts of lines that no page shows. In a long log they put sections between calls and results.
func (w writer) padding() []string {
	if !w.long {
		return nil
	}
	lines := make([]string, 20+w.IntN(60))
	for i := range lines {
		lines[i] = synth.Quote(strings.Repeat("x", 32<<10))
	}
	return lines
}

func (w writer) claude(store string) {
	c := w.Claude(store, "/srv/almanac", w.UUID())
	defer c.Close()
	for range turns {
		c.Prompt(w.text(100))
		late := c.Call("Bash", `{"command":`+synth.Quote(w.text(30))+`}`)
		c.Think(w.text(100))
		c.Bash(w.text(30), w.output(), w.IntN(3))
		c.Edit("/srv/"+w.word()+".go", 1+w.IntN(400), w.text(30), w.text(30))
		w.sideFile(c)
		for _, text := range w.padding() {
			c.Line(`{"type":"progress","data":{"type":"bash_progress","output":%s}}`, text)
		}
		c.Result(late, w.output(), w.IntN(2) == 0, "{}")
		c.Answer(w.output())
	}
	agent := c.Agent("", "a"+w.UUID()[:8], `{"description":"look"}`)
	defer agent.Close()
	agent.Prompt(w.text(100))
	agent.Answer(w.output())
}

func (w writer) sideFile(c *synth.Claude) {
	call := c.Call("Bash", `{"command":`+synth.Quote(w.word())+`}`)
	preview := w.text(100)
	path := filepath.Join(c.Dir, "tool-results", call+".txt")
	synth.WriteFile(path, preview+w.output())
	notice := "<persisted-output>\nOutput too large (6KB). Full output saved to: %s\n\n" +
		"Preview (first 2KB):\n%s\n...\n</persisted-output>"
	c.Result(call, fmt.Sprintf(notice, path, preview), false, "{}")
}

func (w writer) codex(store string) {
	c := w.Codex(store, "/srv/almanac", 0, "")
	defer c.Close()
	for range turns {
		c.Prompt(w.text(100))
		c.Exec(w.text(30), w.output(), w.IntN(3))
		for _, text := range w.padding() {
			c.Append("response_item", `{"type":"reasoning","summary":[],"encrypted_content":`+text+`}`)
		}
		c.Answer(w.output())
	}
}

func (w writer) mux(store string) {
	m := w.Mux(store, w.UUID(), 3<<20, "")
	defer m.Close()
	for range turns {
		m.Prompt(w.text(100))
		late := "call_" + w.UUID()
		m.Start(late, w.text(30))
		titled := "call_" + w.UUID()
		m.Update("tool_call", fmt.Sprintf(`"toolCallId":%q,"kind":"other","title":%s`, titled, synth.Quote(w.text(60))))
		w.stream(m, "call_"+w.UUID())
		m.Finish(late, w.output())
		m.Finish(titled, w.output())
		answer := w.chunks(w.text(300))
		pause := w.IntN(len(answer))
		for i, chunk := range answer {
			m.Update("agent_message_chunk", `"content":{"type":"text","text":`+synth.Quote(chunk)+`}`)
			if i == pause {
				w.padMux(m)
			}
		}
		m.EndTurn()
	}
}

func (w writer) padMux(m *synth.Mux) {
	for _, text := range w.padding() {
		m.Record("in", "claude.stream_event", `{"type":"stream_event","text":`+text+`}`)
	}
}

// stream appends a command whose output comes as increments, and now and then as all of it so far.
func (w writer) stream(m *synth.Mux, id string) {
	m.Start(id, w.text(30))
	output := ""
	chunks := w.chunks(w.text(300))
	pause := w.IntN(len(chunks))
	for i, chunk := range chunks {
		output += chunk
		change := `"_meta":{"terminal_output":{"data":` + synth.Quote(chunk) + `}}`
		if w.IntN(8) == 0 {
			change = synth.Content(output)
		}
		m.Update("tool_call_update", fmt.Sprintf(`"toolCallId":%q,%s`, id, change))
		if i == pause {
			w.padMux(m)
		}
	}
	m.Update("tool_call_update", fmt.Sprintf(`"toolCallId":%q,"status":"completed"`, id))
}
