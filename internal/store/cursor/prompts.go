package cursor

import (
	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/cespare/xxhash/v2"

	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
)

// prompt is where one is in the database, and in the transcript.
type prompt struct {
	item int
	exportedPrompt
}

// chatStart is the item of a prompt that stands for the start of both.
const chatStart = -1

// exportedPrompt has hashes of its query, and of all the lines before it.
type exportedPrompt struct {
	Position      event.Position
	Query, Before uint64
}

// exportedPrompts ends with one that stands for the transcript's end.
type exportedPrompts []exportedPrompt

func readPrompts(export *store.Snapshot) (prompts exportedPrompts, _ error) {
	lines := xxhash.New()
	for record, err := range export.Find(nil) {
		if err != nil {
			return nil, err
		}
		if record.Line.Get("role").Text() == chat.User {
			query := hashOf(speechIn(contentOf(record.Line)).query)
			prompts = append(prompts, exportedPrompt{record.Position, query, lines.Sum64()})
		}
		_, _ = lines.WriteString(string(record.Line))
	}
	return append(prompts, exportedPrompt{Position: store.ToTheEnd, Before: lines.Sum64()}), nil
}

// sharedPrompts returns the longest series of prompts that both have in the same order. Before them
// is the chat's start, and after them its end.
func sharedPrompts(outline chat.Outline, export *store.Snapshot) ([]prompt, error) {
	exported, err := store.Described(export, readPrompts)
	if err != nil {
		return nil, err
	}
	var items []int
	var ours, theirs []rune
	letters := map[uint64]rune{} // a diff wants each query as one letter
	letterOf := func(query uint64) rune {
		if _, isKnown := letters[query]; !isKnown {
			letters[query] = rune(len(letters))
		}
		return letters[query]
	}
	for m, err := range outline.Prompts() {
		if err != nil {
			return nil, err
		}
		items = append(items, m.Item)
		ours = append(ours, letterOf(hashOf(speechIn(contentOf(m.Line())).query)))
	}
	for _, p := range exported[:len(exported)-1] {
		theirs = append(theirs, letterOf(p.Query))
	}
	shared := []prompt{{chatStart, exportedPrompt{Position: 1}}}
	var i, j int
	end := lcs.Diff{Start: len(ours), End: len(ours)}
	for _, difference := range append(lcs.DiffRunes(ours, theirs), end) {
		for ; i < difference.Start; i, j = i+1, j+1 {
			shared = append(shared, prompt{items[i], exported[j]})
		}
		i, j = difference.End, difference.ReplEnd
	}
	return append(shared, prompt{outline.Len(), exported[len(exported)-1]}), nil
}
