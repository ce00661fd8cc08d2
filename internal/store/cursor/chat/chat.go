// Package chat is what Cursor's two databases have in common: chats, whose messages are written as lines
// in the shape of Cursor's own transcripts, with the ids, times and results that those lack.
//
// The databases also hold logins and keys. So no row is passed on: a line has only what a
// function of this package has been given.
package chat

import (
	"bytes"
	"encoding/json"
	"iter"
	"net/url"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Source is a database of chats, or a directory of such databases. It gives the same Chat for the same rows.
type Source interface {
	// Chats returns the chat with an id, or with "" all of them. It leaves out drafts and subagents.
	Chats(id string, progress func()) ([]Chat, error)
}

// Chat is one conversation. Every method answers for the present moment.
type Chat interface {
	ID() string
	// Files returns the database and its write-ahead log, which need not exist.
	Files() []store.LogFile
	// Header reads no message. It fails with fs.ErrNotExist if the chat is gone.
	Header() (Header, error)
	// Outline returns known, which may be nil, if the database has not changed since.
	Outline(known Outline) (Outline, error)
	// Subagents returns the chats that this one has started.
	Subagents() ([]Chat, error)
}

// Outline lists a chat's items at one moment. An item is a row, and gives any number of messages.
// A range goes from one item up to but not including another.
type Outline interface {
	// Len, Footprint and MayStartRun are those of a store.Outline. Only a prompt may start a run.
	Len() int
	Footprint() int
	MayStartRun(item int) (bool, error)
	// Revision changes whenever the messages of a range do, and not with other chats of the database.
	Revision(from, to int) (string, error)
	// Messages yields those of a range, oldest first. They are complete if it is whole runs.
	Messages(from, to int) iter.Seq2[Message, error]
	// Prompts yields the words of every message whose role is User, and reads as little else as it can.
	Prompts() iter.Seq2[Message, error]
}

// Header describes a chat. What its database does not record is empty.
type Header struct {
	Title, Cwd, Branch string
	Created, Updated   event.Time
	AgentType          string
	// IsSubagent is set if another chat started this one, even if that is gone.
	IsSubagent bool
	// CanResume is set for a chat that cursor-agent --resume finds.
	CanResume bool
}

// Object returns stored JSON on one line, or "" if it is no object.
func Object(stored string) jsonv.Value {
	if strings.Contains(stored, "\n") {
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(stored)) != nil {
			return ""
		}
		stored = compact.String()
	}
	if object, isObject := jsonv.Object(stored); isObject {
		return object
	}
	return ""
}

// PathOf returns the path in a URI such as file:///srv/my%20app or file:///c%3A/app, or "".
func PathOf(uri string) string {
	_, rest, _ := strings.Cut(uri, "://")
	_, escaped, hasPath := strings.Cut(rest, "/")
	path, err := url.PathUnescape(escaped)
	switch {
	case !hasPath || err != nil:
		return ""
	case strings.Index(path, ":") == 1:
		return strings.ReplaceAll(path, "/", `\`)
	}
	return "/" + path
}

// Escape returns any bytes as text.
func Escape(plain string) jsonv.Text { return jsonv.Escape(strings.ToValidUTF8(plain, "\uFFFD")) }
