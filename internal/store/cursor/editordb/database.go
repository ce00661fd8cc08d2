// Package editordb reads the chats in state.vscdb, the database of Cursor's editor.
//
// They are JSON values in one table of keys:
//
//	composerData:<chat>                  its name and times, and the order of its messages
//	composerConvHeaders:<chat>:<number>  that order, in newer releases
//	bubbleId:<chat>:<bubble>             a message, which Cursor calls a bubble
//	composer.content.<hash>              a file before or after an edit
//
// The file reaches tens of gigabytes, so every query names a key or a range of keys.
package editordb

import (
	"errors"
	"strings"

	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/safeopen"
)

// Name is the database's path below the editor's directory User.
const Name = "globalStorage/state.vscdb"

// table is the only one that can be queried. Another, ItemTable, holds the login.
const table = "cursorDiskKV"

const chatPrefix = "composerData:"

const (
	valueQuery    = `SELECT value FROM ` + table + ` WHERE key = ?`
	valuesQuery   = `SELECT value FROM ` + table + ` WHERE key >= ? AND key < ? ORDER BY key`
	sizesQuery    = `SELECT key, octet_length(value) FROM ` + table + ` WHERE key >= ? AND key < ? ORDER BY key`
	anyKeyQuery   = `SELECT key FROM ` + table + ` WHERE key >= ? AND key < ? LIMIT 1`
	revisionQuery = `SELECT octet_length(value), rowid FROM ` + table + ` WHERE key = ?`
)

// Database is one state.vscdb.
type Database struct {
	root       safeopen.Root
	file       *sqlitefile.Database
	workspaces workspaces
	chats      store.Registry[string, *composer]
}

// New returns the database at name, and reads nothing yet. user is the editor's directory User, or store.Nowhere.
func New(root safeopen.Root, name string, user safeopen.Root) *Database {
	return &Database{root: root, file: sqlitefile.New(root, name, table), workspaces: workspaces{user: user}}
}

// IsOne reports whether the file is such a database.
func (d *Database) IsOne() bool {
	hasTable, _ := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (bool, error) { return r.Has(table), nil })
	return hasTable
}

// Chats implements chat.Source.
func (d *Database) Chats(id string, progress func()) ([]chat.Chat, error) {
	from, to := keysBelow(chatPrefix)
	if id == "" {
		defer d.chats.Sweep()
	} else {
		from, to = chatPrefix+id, chatPrefix+id+"\x01"
	}
	rows, err := store.Optional(d.sizes(from, to))
	var found []chat.Chat
	for _, row := range rows {
		c := d.composer(strings.TrimPrefix(row.key, chatPrefix))
		isSession, rowErr := store.Optional(c.isSession(row.size))
		progress()
		err = errors.Join(err, rowErr)
		if isSession {
			found = append(found, c)
		}
	}
	return found, err
}

func (d *Database) composer(id string) *composer {
	return d.chats.Get(id, func() *composer { return &composer{database: d, id: id} })
}

type sizedKey struct {
	key  string
	size int64
}

// sizes reads no value, since SQLite keeps a size before its value.
func (d *Database) sizes(from, to string) ([]sizedKey, error) {
	return sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]sizedKey, error) {
		if !r.Has(table) { // the editor has only just made the file
			return nil, nil
		}
		sized := func(row sqlitefile.Row) sizedKey { return sizedKey{row.Text(0), row.Int(1)} }
		return sqlitefile.Rows(r, sized, sizesQuery, from, to)
	})
}

// keysBelow returns the range of the keys that start with a prefix, which ends in ":".
func keysBelow(prefix string) (from, to string) { return prefix, strings.TrimSuffix(prefix, ":") + ";" }

func firstColumn(row sqlitefile.Row) string { return row.Text(0) }

func valueOf(r *sqlitefile.Reader, key string) (value string, isThere bool, err error) {
	values, err := sqlitefile.Rows(r, firstColumn, valueQuery, key)
	if values == nil {
		return "", false, err
	}
	return values[0], true, nil
}
