package cursor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
)

// A database usually has all that its transcript has. But either may be ahead or restored from a backup,
// rows go missing, and only a transcript has the error that ended a turn. The two share no ids below the
// chat's, so they are compared by their words: first the prompts, and then what lies between two shared ones.

// overlap is what the database and the transcript have from one shared prompt to another.
type overlap struct {
	*outline
	// prompts are the shared ones. The first may be the chat's start instead, and the last its end.
	prompts []prompt
	// revision changes whenever either has other words there.
	revision string
}

// around returns the least overlap that has some items. That is just those, unless one form lacks a prompt.
func (o *outline) around(from, to int) (*overlap, error) {
	shared, err := o.shared.Get(func() ([]prompt, error) { return sharedPrompts(o.items, o.export) })
	if err != nil {
		return nil, err
	}
	byItem := func(p prompt, item int) int { return cmp.Compare(p.item, item) }
	first := 0
	if from > 0 {
		after, _ := slices.BinarySearchFunc(shared, from+1, byItem)
		first = after - 1
	}
	last, _ := slices.BinarySearchFunc(shared, to, byItem)
	found := &overlap{outline: o, prompts: shared[first : last+1]}
	revision, err := o.revisionOf(found.itemRange())
	found.revision = fmt.Sprint(revision, " ", xxhash.Sum64(fmt.Append(nil, found.prompts)))
	return found, err
}

func (o *overlap) itemRange() (from, to int) {
	return max(o.prompts[0].item, 0), o.prompts[len(o.prompts)-1].item
}

// additions are remembered, since many runs may lie in one overlap.
func (o *overlap) additions() (additions, error) {
	type key struct{ path, revision string }
	return store.Remember(o.export, key{o.path, o.revision}, o.compare)
}

func (o *overlap) compare() (_ additions, bytes int, _ error) {
	from, to := o.itemRange()
	var held []gist
	numbers := map[int]int{chatStart: -1} // of the prompts in held, by item
	for m, err := range o.items.Messages(from, to) {
		if err != nil {
			return additions{}, 0, err
		}
		if m.Role == chat.User {
			numbers[m.Item] = len(held)
		}
		held = append(held, gistOf(m))
	}
	numbers[to] = len(held)
	held = append(held, gist{item: to})

	added := additions{prompts: map[int]speech{}}
	for i, end := range o.prompts[1:] {
		start := o.prompts[i]
		first, hasFirst := numbers[start.item]
		last, hasLast := numbers[end.item]
		if !hasFirst || !hasLast { // its row has been deleted
			return additions{}, 0, store.ErrStale
		}
		between := newStretch(held, first+1, last)
		for record, err := range o.export.FindBetween(start.Position, end.Position, nil) {
			if err != nil {
				return additions{}, 0, err
			}
			line := jsonv.Value(strings.Clone(string(record.Line)))
			if start.item == chatStart || record.Position != start.Position {
				between.compare(line)
				continue
			}
			added.prompts[start.item] = speechIn(contentOf(line))
			bytes += 2 * len(line)
		}
		for _, extra := range between.missing() {
			added.lines = append(added.lines, addedLine{held[extra.before].item, extra.line})
			bytes += len(extra.line)
		}
	}
	return added, bytes, nil
}

// additions is what only a chat's transcript has.
type additions struct {
	lines []addedLine // in order
	// prompts has the transcript's form of those that both have, by item.
	prompts map[int]speech
}

type addedLine struct {
	before int // an item, or in a stretch the number of a message
	line   jsonv.Value
}

func (a *additions) takeBefore(item int) (lines []jsonv.Value) {
	for len(a.lines) > 0 && a.lines[0].before <= item {
		lines = append(lines, a.lines[0].line)
		a.lines = a.lines[1:]
	}
	return lines
}

// complete gives a prompt the time and the context that only the transcript has.
func (a *additions) complete(m chat.Message) chat.Message {
	exported, isShared := a.prompts[m.Item]
	if !isShared || m.Role != chat.User {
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

// hashOf ignores white space.
func hashOf(text string) uint64 { return xxhash.Sum64String(strings.Join(strings.Fields(text), "")) }
