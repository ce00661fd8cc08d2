// Package clidb reads the chats of Cursor's CLI, each of which is a database named store.db.
//
// Its table blobs holds values under their SHA-256. One row of its table meta names the newest
// state, a protobuf message that lists the blobs of the conversation. Older states and abandoned
// turns stay in the table, so everything is reached from that state, by key.
package clidb

import (
	"errors"
	"path"
	"slices"

	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/safeopen"
)

const (
	// Name is that of a chat's database, in a directory that is named after the chat.
	Name = "store.db"
	// ChatsDir has a folder of chats for each working directory, named after its MD5.
	ChatsDir = "chats"
	// ACPDir is the folder of the chats that the CLI has had as an ACP agent.
	ACPDir = "acp-sessions"
)

// Folders is all the chats below the CLI's directory.
type Folders struct {
	root      safeopen.Root
	databases store.Registry[string, *Database]
	families  store.Registry[string, *store.Fresh[map[string][]chat.Chat]] // by folder
}

// In returns the chats below root, and reads nothing yet.
func In(root safeopen.Root) *Folders { return &Folders{root: root} }

// Chats implements chat.Source. A database that cannot be read is listed, so that reading it says why.
func (f *Folders) Chats(id string, progress func()) ([]chat.Chat, error) {
	if id == "" {
		defer f.databases.Sweep()
	}
	projects, err := store.Optional(f.root.ReadDir(ChatsDir))
	folders := []string{ACPDir}
	for _, project := range projects {
		if project.Type.IsDir() {
			folders = append(folders, path.Join(ChatsDir, project.Name))
		}
	}
	databases, listErr := store.ListEach(folders, func(folder string) ([]*Database, error) {
		defer progress()
		return f.databasesIn(folder, id)
	})
	found, _ := store.ListEach(databases, func(d *Database) ([]chat.Chat, error) {
		defer progress()
		if !d.isSession() {
			return nil, nil
		}
		return []chat.Chat{d}, nil
	})
	return found, errors.Join(err, listErr)
}

// databasesIn returns a folder's database with an id, or with "" all of them.
func (f *Folders) databasesIn(folder, id string) (found []*Database, err error) {
	ids := []string{id}
	if id == "" {
		var entries []safeopen.Entry
		entries, err = store.Optional(f.root.ReadDir(folder))
		ids = nil
		for _, entry := range entries {
			ids = append(ids, entry.Name)
		}
	}
	for _, id := range slices.DeleteFunc(ids, func(id string) bool { return !store.IsListable(id) }) {
		name := path.Join(folder, id, Name)
		if _, err := f.root.Lstat(name); err == nil {
			found = append(found, f.databases.Get(name, func() *Database { return newDatabase(f.root, name, id, f) }))
		}
	}
	return found, err
}
