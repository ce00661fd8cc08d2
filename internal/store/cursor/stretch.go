package cursor

import (
	"maps"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store/cursor/chat"
)

// gist is enough of a database's message to recognise it in a transcript.
type gist struct {
	item int
	role jsonv.Text
	// texts has, for each answer or thought, the hashes of its lines.
	texts    [][]uint64
	calls    []uint64
	hasError bool
}

func gistOf(m chat.Message) gist {
	g := gist{item: m.Item, role: m.Role.Clone()}
	if m.Role == chat.User {
		return g
	}
	for _, block := range m.Blocks {
		switch block.Get("type").Text() {
		case "text", "thinking":
			if hashes, _ := hashLinesOf(strings.Split(block.Get("text").Str(), "\n")); hashes != nil {
				g.texts = append(g.texts, hashes)
			}
		case "tool_use":
			g.calls = append(g.calls, hashCall(block))
		case "error":
			g.hasError = true
		}
	}
	return g
}

// hashLinesOf returns the hashes of the lines that say something, and which lines those are.
func hashLinesOf(lines []string) (hashes []uint64, indexes []int) {
	for i, line := range lines {
		if line = strings.TrimSpace(line); line != "" && line != redacted {
			hashes = append(hashes, hashOf(line))
			indexes = append(indexes, i)
		}
	}
	return hashes, indexes
}

// hashCall goes by what a call does, since the editor has its own names for tools, and relative paths.
func hashCall(block jsonv.Value) uint64 {
	call := callOf(block)
	subject := call.Subject.Plain()
	if call.Path != "" {
		subject = subject[strings.LastIndexAny(subject, `/\`)+1:]
	}
	return hashOf(string(call.ToolKind) + ":" + subject)
}

// stretch compares what the database and the transcript have between two prompts that they share.
type stretch struct {
	held []gist
	// next is the number of the message after the last that the transcript was found to have.
	next, end int

	// texts and calls are the database's that the transcript has not had yet. A text is under its first line.
	texts    map[uint64][]heldText
	calls    map[uint64][]int
	hasError bool

	unmatched []unmatchedLine
}

type heldText struct {
	number int
	lines  []uint64
}

// unmatchedLine is a whole line of the transcript, or else some blocks of a reply.
type unmatchedLine struct {
	addedLine
	blocks []jsonv.Value
}

func newStretch(held []gist, from, to int) *stretch {
	s := &stretch{held: held, next: from, end: to, texts: map[uint64][]heldText{}, calls: map[uint64][]int{}}
	for number := from; number < to; number++ {
		for _, lines := range held[number].texts {
			s.texts[lines[0]] = append(s.texts[lines[0]], heldText{number, lines})
		}
		for _, call := range held[number].calls {
			s.calls[call] = append(s.calls[call], number)
		}
		s.hasError = s.hasError || held[number].hasError
	}
	return s
}

// after returns the number that follows a message, and the results and the tokens that belong to it.
func (s *stretch) after(number int) int {
	number++
	for number < s.end && (s.held[number].role == chat.Tool || s.held[number].role == chat.Usage) {
		number++
	}
	return number
}

func (s *stretch) pass(number int) { s.next = max(s.next, s.after(number)) }

// compare takes in the transcript's next line.
func (s *stretch) compare(line jsonv.Value) {
	isRepeatedError := s.hasError && isTurnEnd(line)
	switch {
	case line.Get("role").Text() == chat.Assistant:
		if blocks := s.unmatchedIn(contentOf(line)); blocks != nil {
			s.unmatched = append(s.unmatched, unmatchedLine{addedLine{before: s.next}, blocks})
		}
	case line != "" && !isRepeatedError:
		s.unmatched = append(s.unmatched, unmatchedLine{addedLine: addedLine{s.next, line}})
	}
}

func (s *stretch) unmatchedIn(content jsonv.Value) (blocks []jsonv.Value) {
	all := slices.Collect(content.Items())
	if content.IsString() {
		all = []jsonv.Value{chat.Text(content.Text())}
	}
	for _, block := range all {
		switch blockType := block.Get("type").Text(); {
		case blockType == "tool_use" && s.takeCall(hashCall(block)):
		case (blockType == "text" || blockType == "thinking") && block.Get("text").IsString():
			if rest := s.takeTexts(block.Get("text").Str()); rest != "" {
				blocks = append(blocks, block.With("text", jsonv.Escape(rest).Value()))
			}
		default:
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func (s *stretch) takeCall(call uint64) (isHeld bool) {
	numbers := s.calls[call]
	if len(numbers) == 0 {
		return false
	}
	s.calls[call] = numbers[1:]
	s.pass(numbers[0])
	return true
}

// takeTexts returns a text less the database's texts in it. A transcript joins answers and thoughts into one.
func (s *stretch) takeTexts(text string) string {
	lines := strings.Split(text, "\n")
	hashes, indexes := hashLinesOf(lines)
	var rest []string
	done := 0 // lines
	for i := 0; i < len(hashes); {
		count := s.takeText(hashes[i:])
		if count == 0 {
			i++
			continue
		}
		rest = append(rest, lines[done:indexes[i]]...)
		i += count
		done = indexes[i-1] + 1
	}
	return withoutRedacted(strings.Trim(strings.Join(append(rest, lines[done:]...), "\n"), "\r\n"))
}

// takeText returns how many of the first of some lines are a whole text of the database's.
func (s *stretch) takeText(lines []uint64) int {
	candidates := s.texts[lines[0]]
	for i, held := range candidates {
		if count := len(held.lines); count <= len(lines) && slices.Equal(held.lines, lines[:count]) {
			s.texts[lines[0]] = slices.Delete(candidates, i, i+1)
			s.pass(held.number)
			return count
		}
	}
	return 0
}

// missing returns the lines that the database lacks. Where both have calls left over, those are taken for
// the same ones under other names, as an MCP server's are.
func (s *stretch) missing() (lines []addedLine) {
	spare := slices.Concat(slices.Collect(maps.Values(s.calls))...)
	slices.Sort(spare)
	earliest := 0
	isSpare := func(block jsonv.Value) bool {
		if block.Get("type").Text() != "tool_use" || len(spare) == 0 {
			return false
		}
		earliest = s.after(spare[0])
		spare = spare[1:]
		return true
	}
	for _, u := range s.unmatched {
		if u.before == s.next { // nothing after it is shared
			u.before = s.endOfTurn()
		}
		u.before = max(u.before, earliest)
		if u.line == "" {
			blocks := slices.DeleteFunc(u.blocks, isSpare)
			if len(blocks) == 0 {
				continue
			}
			u.line = chat.Message{Role: chat.Assistant, Blocks: blocks}.Line()
		}
		lines = append(lines, u.addedLine)
	}
	return lines
}

func (s *stretch) endOfTurn() int {
	number := s.next
	for number < s.end && s.held[number].role != chat.User {
		number++
	}
	return number
}
