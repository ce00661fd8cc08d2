package clidb

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync/atomic"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/safeopen"
)

// unnamed is the name of a chat that has none.
const unnamed = "New Agent"

const blobQuery = `SELECT data FROM blobs WHERE id = ?`

var errNoState = errors.New("it lacks the state that it names as its newest")

// Database is one store.db, and the chat in it.
type Database struct {
	root     safeopen.Root
	name, id string
	file     *sqlitefile.Database
	// folders is nil for a file that was named by itself.
	folders *Folders

	looked      store.Fresh[*summary]
	lastSummary atomic.Pointer[summary] // however old
	embedded    store.Registry[string, *embedded]
}

func newDatabase(root safeopen.Root, name, id string, folders *Folders) *Database {
	return &Database{root: root, name: name, id: id, file: sqlitefile.New(root, name, "meta", "blobs"), folders: folders}
}

// Lone returns the chat in a file that the user has named, or nil if it holds none. Nothing beside it is read.
func Lone(file *store.LoneFile) *Database {
	d := newDatabase(file.File.Root, file.File.Name, "", nil)
	s, err := d.summary()
	if err != nil || s.agentID == "" {
		return nil
	}
	d.id = file.SessionID(s.agentID)
	return d
}

// Chats implements chat.Source for a Lone database.
func (d *Database) Chats(id string, _ func()) ([]chat.Chat, error) {
	if id != "" && id != d.id || !d.root.HasFile(d.name) {
		return nil, nil
	}
	return []chat.Chat{d}, nil
}

// ID implements chat.Chat.
func (d *Database) ID() string { return d.id }

// Files implements chat.Chat.
func (d *Database) Files() (files []store.LogFile) {
	for _, name := range d.file.PossibleFiles() {
		files = append(files, store.SessionLog(d.root, name))
	}
	return files
}

// folder returns the directory that has this chat's beside others.
func (d *Database) folder() string { return path.Dir(path.Dir(d.name)) }

// summary is what is kept of the row of meta, which also holds a key, and of the state that it names.
type summary struct {
	state sqlitefile.State

	header          chat.Header
	agentID, parent string
	stateID         string
	hasMessages     bool
	hasEmbedded     bool
}

// summary spares a burst of requests a read each.
func (d *Database) summary() (*summary, error) { return d.looked.Get(d.look) }

// look reads the database once for each of its states.
func (d *Database) look(last *summary) (*summary, error) {
	found, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (*summary, error) {
		if last != nil && last.state == r.State() {
			return last, nil
		}
		return d.readSummary(r)
	})
	if err == nil {
		d.lastSummary.Store(found)
	}
	return found, err
}

func (d *Database) readSummary(r *sqlitefile.Reader) (*summary, error) {
	s := &summary{state: r.State()}
	if r.IsEmpty() { // the CLI has only just made the file
		return s, nil
	}
	stored, err := textOf(r, `SELECT value FROM meta WHERE key = ?`, "0")
	if err != nil {
		return nil, err
	}
	if decoded, err := hex.DecodeString(stored); err == nil {
		stored = string(decoded)
	}
	meta := chat.Object(stored)
	s.agentID = meta.Get("agentId").Copy()
	s.stateID = meta.Get("latestRootBlobId").Copy()
	s.parent = meta.Get("subagentInfo", "parentAgentId").Copy()
	s.header = chat.Header{
		Title: titleOf(meta.Get("name")), Created: event.TimeOf(meta.Get("createdAt")),
		AgentType: meta.Get("subagentInfo", "typeName").Copy(),
	}
	if s.stateID == "" {
		return s, nil
	}
	states, err := blobsWith(r, s.stateID)
	if states == nil {
		return nil, cmp.Or(err, errNoState)
	}
	state := states[0]
	s.hasMessages = len(state) > 0
	s.hasEmbedded = state.all(stateSubagents) != nil
	s.header.Cwd = d.cwdAmong(state.all(stateWorkspaces))
	s.header.Branch = strings.ToValidUTF8(string(state.get(stateBranch)), "")
	return s, nil
}

func titleOf(name jsonv.Value) string {
	if name.Text() == unnamed {
		return ""
	}
	return store.Title(name.Text())
}

// cwdAmong prefers the workspace that the chat's folder is named after.
func (d *Database) cwdAmong(uris []proto) (cwd string) {
	for _, uri := range uris {
		dir := chat.PathOf(string(uri))
		if cwd == "" || fmt.Sprintf("%x", md5.Sum([]byte(dir))) == path.Base(d.folder()) {
			cwd = dir
		}
	}
	return cwd
}

func textOf(r *sqlitefile.Reader, query, key string) (text string, err error) {
	err = r.Each(func(row sqlitefile.Row) { text = row.Text(0) }, query, key)
	return text, err
}

// blobsWith returns the blob with an id in hexadecimal, or none.
func blobsWith(r *sqlitefile.Reader, id string) ([]proto, error) {
	data := func(row sqlitefile.Row) proto { return proto(row.Text(0)) }
	return sqlitefile.Rows(r, data, blobQuery, id)
}

// blobIn returns the blob with an id as a state has it, or nil, and its size.
func blobIn(r *sqlitefile.Reader, id proto) (proto, int, error) {
	found, err := blobsWith(r, hex.EncodeToString(id))
	if found == nil {
		return nil, 0, err
	}
	return found[0], len(found[0]), nil
}

func (d *Database) blob(id proto) (proto, error) {
	return sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (proto, error) {
		found, _, err := blobIn(r, id)
		return found, err
	})
}

func (d *Database) state() (proto, error) {
	s, err := d.summary()
	if err != nil || s.stateID == "" {
		return nil, err
	}
	id, _ := hex.DecodeString(s.stateID) // the summary has found its blob
	return d.blob(id)
}

// Header implements chat.Chat. A plain file beside the database has the name that /rename gives.
func (d *Database) Header() (chat.Header, error) {
	s, err := d.summary()
	if err != nil {
		return chat.Header{}, err
	}
	var beside jsonv.Value
	if d.folders != nil {
		beside = store.Sidecar(d.root, path.Join(path.Dir(d.name), "meta.json"))
	}
	h := s.header
	h.IsSubagent = s.parent != ""
	h.Title = cmp.Or(titleOf(beside.Get("title")), h.Title)
	h.Cwd = cmp.Or(beside.Get("cwd").Copy(), h.Cwd)
	h.Created = cmp.Or(h.Created, event.TimeOf(beside.Get("createdAtMs")))
	h.Updated = event.TimeOf(beside.Get("updatedAtMs"))
	if modified := store.Modified(d.root, d.file.PossibleFiles()...); h.Updated == 0 && modified != store.AnyTime {
		h.Updated = max(h.Created, modified)
	}
	h.CanResume = d.folders != nil && d.folder() != ACPDir
	return h, nil
}

// Outline implements chat.Chat.
func (d *Database) Outline(known chat.Outline) (chat.Outline, error) {
	return d.outline(known, d.state)
}
