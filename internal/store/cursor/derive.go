package cursor

import (
	"bufio"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
)

// chatLog is the lines of a chat, as a store.Derivation.
type chatLog struct {
	chat   chat.Chat
	engine *store.Engine
	owner  store.Owner
	// session is the id of the chat, or of the session whose subagent it is.
	session string
	// export is the chat's transcript, if it has one.
	export   atomic.Pointer[store.Log]
	follower store.Follower
}

func (l *chatLog) current() (*store.Snapshot, error) {
	format := func() store.Format {
		header, _ := l.chat.Header() // reading the lines says why it fails
		return newFormat(l.owner.IsAgent || header.IsSubagent)
	}
	return l.follower.Follow(l.engine, l.owner, store.Derived{Derivation: l}, format)
}

// exported returns the transcript as it is now, or nil if there is none.
func (l *chatLog) exported() (*store.Snapshot, error) {
	export := l.export.Load()
	if export == nil {
		return nil, nil
	}
	return store.Optional(export.Current())
}

func (l *chatLog) Path() string { return l.chat.Files()[0].Path() }

func (l *chatLog) Basis() store.Basis {
	basis := store.Basis{Session: l.session, Files: l.chat.Files()}
	export, _ := l.exported()
	if export == nil {
		return basis
	}
	for _, segment := range export.Segments() {
		switch storage := segment.Storage.(type) {
		case store.LogFile:
			basis.Files = append(basis.Files, storage)
		case store.Derived:
			basis.Files = append(basis.Files, storage.Basis().Files...)
		}
	}
	return basis
}

func (l *chatLog) Open() (store.Original, error) {
	header, err := l.chat.Header()
	if err != nil {
		return nil, err
	}
	o := original{chat: l.chat}
	o.stamp.File.Modified = header.Updated.UTC().UnixNano()
	if o.stamp.Revision, err = l.chat.Revision(); err != nil {
		return nil, err
	}
	if o.export, err = l.exported(); o.export == nil {
		return o, err
	}
	hash, err := store.Described(o.export, hashLines)
	o.stamp.Revision += fmt.Sprint(" ", hash)
	return o, err
}

type linesHash uint64

func hashLines(log *store.Snapshot) (linesHash, error) {
	hash := xxhash.New()
	for record, err := range log.Find(nil) {
		if err != nil {
			return 0, err
		}
		_, _ = hash.WriteString(string(record.Line))
	}
	return linesHash(hash.Sum64()), nil
}

// original is a chat at one moment.
type original struct {
	chat   chat.Chat
	export *store.Snapshot // may be nil
	stamp  store.Stamp
}

func (o original) Stamp() store.Stamp { return o.stamp }

func (original) Close() {}

func (o original) WriteLines(w io.Writer) error {
	added, err := additionsTo(o.chat, o.export)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // which keeps its first error
	writeLines := func(lines ...jsonv.Value) {
		for _, line := range lines {
			_, _ = out.WriteString(string(line))
			_ = out.WriteByte('\n')
		}
	}
	number := 0
	var lastRole jsonv.Text
	for m, err := range o.chat.Messages() {
		if err != nil {
			return err
		}
		writeLines(added.takeBefore(number)...)
		if m.Role != chat.Missing || lastRole != chat.Missing {
			writeLines(added.complete(number, m).Line())
		}
		lastRole = m.Role
		number++
	}
	for _, extra := range added.lines {
		writeLines(extra.line)
	}
	return out.Flush()
}
