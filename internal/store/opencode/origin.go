package opencode

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// origin is where sessions are kept: a database, or the older releases' files.
type origin interface {
	// headers returns the selected sessions, by id.
	headers(which selection) ([]header, error)
	// messages yields a session's messages, oldest first, and reads no more of them than are taken.
	messages(id string) iter.Seq2[message, error]
	// outline is for store.Itemised.
	outline(at look, known store.Outline) (store.Outline, error)
	// activity costs no pass over the session.
	activity(id string) (activity, error)
	// paths returns the names in the store of what may hold a session, the chief one first.
	paths(id string) []string
	// everyFile names the files of which one changes whenever any session does, or none if they are too many.
	everyFile() []string
	// holdsCredentials reports whether those paths hold credentials beside the history.
	holdsCredentials() bool
}

// selection picks one session, or the children of one. The zero value picks all.
type selection struct{ id, parent string }

// header is what the store says of a session as a whole.
type header struct {
	id, parent       string
	hasParent        bool // the parent is still there
	title, directory string
	created, updated event.Time
	// undoneFrom is the first message that an undo has abandoned, until the next prompt deletes it.
	undoneFrom string
	// checkout is the main directory of its repository, or "/" if it is in none.
	checkout      string
	forkOf, agent string
}

// revision changes whenever some messages do.
type revision struct {
	digest  string
	changed event.Time
}

type activity struct {
	hasMessages bool
	last        event.Time
}

// message is a prompt, one reply of the model, or something that the client put between them.
type message struct {
	id      string
	created event.Time
	fields  fields
	parts   []part
	// isUndone is set if an undo has deleted it.
	isUndone bool

	// Only release 2 tells the rest.
	isWaiting      bool // a prompt that is yet to be delivered
	isUsersCommand bool // a reply that stands for a ! command
	leavesTurnOpen bool // a reply after which a prompt is mid-turn
	isTurnEnd      bool
}

func (m *message) isPrompt() bool { return m.fields.get("role").Text() == "user" }

func (m *message) isReply() bool { return m.fields.get("role").Text() == "assistant" }

func (m *message) completed() event.Time { return event.TimeOf(m.fields.get("time").Get("completed")) }

// fields are the members of an object of which many are wanted, found in one crossing.
type fields []jsonv.Member

func fieldsOf(object jsonv.Value) fields {
	const usualMembers = 12
	return object.AppendMembers(make(fields, 0, usualMembers))
}

func (f fields) get(key jsonv.Text) jsonv.Value {
	for _, member := range f {
		if member.Key == key {
			return member.Value
		}
	}
	return ""
}

type part struct {
	id string // only where it is needed to order parts
	// created is that of its own row, or 0 if it has none.
	created, updated event.Time
	data             jsonv.Value
}

// objectOf returns stored JSON on one line. Anything else becomes an object that shows it.
func objectOf(stored string) jsonv.Value {
	if strings.Contains(stored, "\n") {
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(stored)) == nil {
			stored = compact.String()
		}
	}
	object, isObject := jsonv.Object(stored)
	if !isObject || strings.Contains(stored, "\n") {
		return `{"type":"damaged","text":` + jsonv.Escape(stored).Value() + `}`
	}
	return object
}

// withoutIDs returns a part that has its ids inline as the database's column has it.
func withoutIDs(data jsonv.Value) jsonv.Value {
	return data.With("id", "").With("sessionID", "").With("messageID", "")
}
