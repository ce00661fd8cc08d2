package clidb

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store/cursor/chat"
)

// outline is the history of one state: the messages that summaries have replaced, and then those that the
// model still sees.
type outline struct {
	database *Database
	state    proto
	items    []item
	bytes    int
	// hasSummaries is set if the state keeps them apart, so that a message with one only repeats it.
	hasSummaries bool
	allTurns     chat.Lazy[[]turn]
	// others has the ids of the messages that were found to be no prompts. Later states take it over.
	others *sync.Map
}

// item is a message, or the summary that ends an archive.
type item struct {
	id      proto
	archive proto // set for a summary
}

// storedAs returns an item's message, which is "" for a summary and for one that is lost, and its size.
func storedAs(r *sqlitefile.Reader, i item) (jsonv.Value, int, error) {
	if i.archive != nil {
		return "", 0, nil
	}
	stored, err := textOf(r, blobQuery, hex.EncodeToString(i.id))
	return chat.Object(stored), len(stored), err
}

func (d *Database) outline(known chat.Outline, readState func() (proto, error)) (chat.Outline, error) {
	state, err := readState()
	if err != nil {
		return nil, err
	}
	others := new(sync.Map)
	if last, isKnown := known.(*outline); isKnown {
		if bytes.Equal(last.state, state) { // it has hashes of all else
			return last, nil
		}
		others = last.others
	}
	archives := state.all(stateArchives)
	o := &outline{database: d, state: state, bytes: len(state), hasSummaries: archives != nil, others: others}
	for archive, err := range sqlitefile.ReadEach(d.file, archives, blobIn) {
		if err != nil {
			return nil, err
		}
		o.add(archive.all(archiveMessages))
		o.items = append(o.items, item{archives[0], archive}) // if it is lost, it reads as a lost message
		o.bytes += len(archive)
		archives = archives[1:]
	}
	o.add(state.all(stateMessages))
	return o, nil
}

func (o *outline) add(messages []proto) {
	for _, id := range messages {
		o.items = append(o.items, item{id: id})
	}
}

// Len implements chat.Outline.
func (o *outline) Len() int { return len(o.items) }

// Footprint implements chat.Outline. It allows for the id of a step beside each message's.
func (o *outline) Footprint() int {
	const itemBytes = 256
	return o.bytes + itemBytes*len(o.items)
}

// Prompts implements chat.Outline. Only a message's own row tells its role, so the first call reads them all.
func (o *outline) Prompts() iter.Seq2[chat.Message, error] {
	return func(yield func(chat.Message, error) bool) {
		for found, err := range o.promptsAmong(0, o.Len()) {
			prompt := promptOf(found.stored)
			prompt.Item = found.index
			if !yield(prompt, err) {
				return
			}
		}
	}
}

type storedPrompt struct {
	index  int
	stored jsonv.Value
}

func (o *outline) promptsAmong(from, to int) iter.Seq2[storedPrompt, error] {
	var unknown []int
	for index := from; index < to; index++ {
		if _, isOther := o.others.Load(string(o.items[index].id)); !isOther {
			unknown = append(unknown, index)
		}
	}
	read := func(r *sqlitefile.Reader, index int) (storedPrompt, int, error) {
		stored, size, err := storedAs(r, o.items[index])
		return storedPrompt{index, stored}, size, err
	}
	return func(yield func(storedPrompt, error) bool) {
		for found, err := range sqlitefile.ReadEach(o.database.file, unknown, read) {
			if _, isPrompt := queryIn(found.stored); isPrompt || err != nil {
				if !yield(found, err) {
					return
				}
			} else if found.stored != "" { // a lost one may yet come
				o.others.Store(string(o.items[found.index].id), nil)
			}
		}
	}
}

// MayStartRun implements chat.Outline.
func (o *outline) MayStartRun(item int) (bool, error) {
	_, isKnown, err := o.turnAt(item)
	return isKnown, err
}

// turnAt returns the turn that an item starts, if that can be told without the items before it. A prompt
// and its turn share only their words, so "go on" could be any of the turns that say so.
func (o *outline) turnAt(index int) (number int, isKnown bool, err error) {
	var stored jsonv.Value
	for found, err := range o.promptsAmong(index, index+1) {
		if err != nil {
			return 0, false, err
		}
		stored = found.stored
	}
	query, isPrompt := queryIn(stored)
	if !isPrompt {
		return 0, false, nil
	}
	all, err := o.turns()
	if len(all) == 0 {
		return 0, err == nil, err
	}
	number = slices.IndexFunc(all, startsWith(query))
	isOnlyTurn := number >= 0 && !slices.ContainsFunc(all[number+1:], startsWith(query))
	isSame := func(other item) bool { return bytes.Equal(other.id, o.items[index].id) }
	return number, isOnlyTurn && !slices.ContainsFunc(o.items[:index], isSame), nil
}

func (o *outline) turns() ([]turn, error) {
	return o.allTurns.Get(func() (all []turn, _ error) {
		for one, err := range sqlitefile.ReadEach(o.database.file, o.state.all(stateTurns), turnIn) {
			if err != nil {
				return nil, err
			}
			all = append(all, one)
		}
		return all, nil
	})
}

// turnsBetween returns those of some runs. For other items it may return too few or too many.
func (o *outline) turnsBetween(from, to int) ([]turn, error) {
	all, err := o.turns()
	first, firstErr := o.turnAtOr(from, len(all))
	end, endErr := o.turnAtOr(to, len(all))
	if err := cmp.Or(err, firstErr, endErr); err != nil {
		return nil, err
	}
	if from == 0 {
		first = 0
	}
	return all[first:max(first, end)], nil
}

func (o *outline) turnAtOr(index, otherwise int) (int, error) {
	if index == o.Len() {
		return otherwise, nil
	}
	number, isKnown, err := o.turnAt(index)
	if !isKnown {
		return otherwise, err
	}
	return number, nil
}

// Revision implements chat.Outline. A blob's id is a hash of all that it leads to.
func (o *outline) Revision(from, to int) (string, error) {
	digest := xxhash.New()
	for _, i := range o.items[from:to] {
		_, _ = digest.Write(i.id)
	}
	some, err := o.turnsBetween(from, to)
	for _, one := range some {
		_, _ = digest.Write(one.id)
	}
	return fmt.Sprint(digest.Sum64(), o.hasSummaries), err
}
