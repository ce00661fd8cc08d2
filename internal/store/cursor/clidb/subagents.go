package clidb

import (
	"cmp"
	"io/fs"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/safeopen"
)

// A subagent has a database beside its parent's, which names the parent. Or its state is a part of the parent's.

// isSession is false for a chat with no messages yet, and for one that its parent lists.
func (d *Database) isSession() bool {
	s, err := d.summary()
	if err != nil {
		return !safeopen.IsMissing(err)
	}
	if s.parent == "" || s.parent == d.id || !safeopen.IsPlainName(d.id) {
		return s.hasMessages
	}
	parents, _ := d.folders.databasesIn(d.folder(), s.parent)
	return s.hasMessages && !slices.ContainsFunc(parents, (*Database).hasMessages)
}

func (d *Database) hasMessages() bool {
	s, err := d.summary()
	return err == nil && s.hasMessages
}

// Subagents implements chat.Chat.
func (d *Database) Subagents() ([]chat.Chat, error) {
	found, err := d.subagentsBeside()
	if s, _ := d.summary(); s == nil || !s.hasEmbedded {
		return found, err
	}
	state, stateErr := d.state()
	for _, entry := range state.all(stateSubagents) {
		id := string(entry.get(entryKey))
		isFound := slices.ContainsFunc(found, func(other chat.Chat) bool { return other.ID() == id })
		if safeopen.IsPlainName(id) && id != d.id && !isFound {
			found = append(found, d.embedded.Get(id, func() *embedded { return &embedded{d, id} }))
		}
	}
	return found, cmp.Or(err, stateErr)
}

func (d *Database) subagentsBeside() ([]chat.Chat, error) {
	if d.folders == nil {
		return nil, nil
	}
	byParent, err := d.folders.byParent(d.folder())
	return slices.Clone(byParent[d.id]), err
}

// byParent returns a folder's subagents. A search wants those of every chat, so they share one look.
func (f *Folders) byParent(folder string) (map[string][]chat.Chat, error) {
	look := f.families.Get(folder, func() *store.Fresh[map[string][]chat.Chat] {
		return new(store.Fresh[map[string][]chat.Chat])
	})
	return look.Get(func(map[string][]chat.Chat) (map[string][]chat.Chat, error) {
		databases, err := f.databasesIn(folder, "")
		byParent := map[string][]chat.Chat{}
		for _, d := range databases {
			s := d.lastSummary.Load()
			if s == nil || !s.hasMessages { // after that, its parent does not change
				s, _ = d.summary()
			}
			if s != nil && s.parent != "" && s.parent != d.id && safeopen.IsPlainName(d.id) {
				byParent[s.parent] = append(byParent[s.parent], d)
			}
		}
		return byParent, err
	})
}

// embedded is a subagent whose state is a part of its parent's.
type embedded struct {
	parent *Database
	id     string
}

func (e *embedded) entry() (proto, error) {
	state, err := e.parent.state()
	for _, entry := range state.all(stateSubagents) {
		if string(entry.get(entryKey)) == e.id {
			return entry.get(entryValue), nil
		}
	}
	return nil, cmp.Or(err, fs.ErrNotExist)
}

func (e *embedded) ID() string { return e.id }

func (e *embedded) Files() []store.LogFile { return e.parent.Files() }

func (e *embedded) Subagents() ([]chat.Chat, error) { return nil, nil }

func (e *embedded) Header() (chat.Header, error) {
	entry, err := e.entry()
	return chat.Header{Created: event.Time(entry.int(subagentCreated)), Updated: event.Time(entry.int(subagentUsed))}, err
}

func (e *embedded) Outline(known chat.Outline) (chat.Outline, error) {
	return e.parent.outline(known, func() (proto, error) {
		entry, err := e.entry()
		return entry.get(subagentState), err
	})
}
