package cursor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
)

// A database usually has all that its transcript has. But either may be ahead or restored from a backup,
// rows go missing, and only a transcript has the error that ended a turn. The two share no ids below the
// chat's, so they are compared by their words: first the prompts, and then what lies between two shared ones.

// additions is what only a chat's transcript has. Messages are numbered from 0, in the database's order.
type additions struct {
	lines []addedLine // in order
	// prompts has the transcript's form of those that both have, by their numbers.
	prompts map[int]speech
}

type addedLine struct {
	before int // the number of a message
	line   jsonv.Value
}

func (a *additions) takeBefore(number int) (lines []jsonv.Value) {
	for len(a.lines) > 0 && a.lines[0].before <= number {
		lines = append(lines, a.lines[0].line)
		a.lines = a.lines[1:]
	}
	return lines
}

// complete gives a prompt the time and the context that only the transcript has.
func (a *additions) complete(number int, m chat.Message) chat.Message {
	exported, isShared := a.prompts[number]
	if !isShared {
		return m
	}
	// The editor's attached_files has only a part of what the model was given under that name.
	m.Blocks = slices.DeleteFunc(m.Blocks, func(block jsonv.Value) bool {
		name := block.Get("name").Str()
		return name != "" && slices.ContainsFunc(exported.context, func(p part) bool { return p.tag == name })
	})
	own := speechIn(contentOf(m.Line()))
	m.At = cmp.Or(m.At, own.at, exported.at)
	for _, p := range exported.context {
		isSame := func(held part) bool { return held.tag == p.tag && hashOf(held.text) == hashOf(p.text) }
		if !slices.ContainsFunc(own.context, isSame) {
			m.Blocks = append(m.Blocks, chat.Context(jsonv.Escape(p.tag), jsonv.Escape(p.text)))
		}
	}
	return m
}

// additionsTo compares a chat with its transcript, which may be nil.
func additionsTo(c chat.Chat, export *store.Snapshot) (*additions, error) {
	added := &additions{prompts: map[int]speech{}}
	if export == nil {
		return added, nil
	}
	var held []gist
	for m, err := range c.Messages() {
		if err != nil {
			return nil, err
		}
		held = append(held, gistOf(m))
	}
	shared, err := sharedPrompts(held, export)
	if err != nil {
		return nil, err
	}
	// stretchFrom returns the messages from one on, up to the next shared prompt.
	stretchFrom := func(number int) *stretch {
		if len(shared) == 0 {
			return newStretch(held, number, len(held))
		}
		return newStretch(held, number, shared[0].number)
	}
	current := stretchFrom(0)
	for record, err := range export.Find(nil) {
		if err != nil {
			return nil, err
		}
		line := jsonv.Value(strings.Clone(string(record.Line)))
		if len(shared) == 0 || shared[0].position != int64(record.Position) {
			current.compare(line)
			continue
		}
		number := shared[0].number
		shared = shared[1:]
		added.prompts[number] = speechIn(contentOf(line))
		added.lines = append(added.lines, current.missing()...)
		current = stretchFrom(number + 1)
	}
	added.lines = append(added.lines, current.missing()...)
	return added, nil
}

// prompt is where one is: by its number in the database, and its position in the transcript.
type prompt struct {
	number   int
	position int64
}

// sharedPrompts returns the longest run of prompts that both have in the same order.
func sharedPrompts(held []gist, export *store.Snapshot) ([]prompt, error) {
	var numbers []int
	var positions []int64
	var ours, theirs []rune
	letters := map[uint64]rune{} // a diff wants each query as one letter
	letterOf := func(query uint64) rune {
		if _, isKnown := letters[query]; !isKnown {
			letters[query] = rune(len(letters))
		}
		return letters[query]
	}
	for number, g := range held {
		if g.role == chat.User {
			numbers = append(numbers, number)
			ours = append(ours, letterOf(g.query))
		}
	}
	for record, err := range export.Find(store.Hints(chat.User)) {
		if err != nil {
			return nil, err
		}
		if record.Line.Get("role").Text() == chat.User {
			positions = append(positions, int64(record.Position))
			theirs = append(theirs, letterOf(hashOf(speechIn(contentOf(record.Line)).query)))
		}
	}
	var shared []prompt
	var i, j int
	end := lcs.Diff{Start: len(ours), End: len(ours)}
	for _, difference := range append(lcs.DiffRunes(ours, theirs), end) {
		for ; i < difference.Start; i, j = i+1, j+1 {
			shared = append(shared, prompt{numbers[i], positions[j]})
		}
		i, j = difference.End, difference.ReplEnd
	}
	return shared, nil
}

// hashOf ignores white space.
func hashOf(text string) uint64 { return xxhash.Sum64String(strings.Join(strings.Fields(text), "")) }
