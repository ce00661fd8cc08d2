package cursor

import (
	"bufio"
	"cmp"
	"io"
	"sync/atomic"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
)

// chatLog is the lines of a chat, as a store.Itemised.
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
	return l.follower.FollowItems(l.engine, l.owner, l, format)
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

func (l *chatLog) Outline(known store.Outline) (store.Outline, error) {
	last, isKnown := known.(*outline)
	if !isKnown {
		last = new(outline)
	}
	items, itemsErr := l.chat.Outline(last.items)
	export, exportErr := l.exported()
	switch err := cmp.Or(itemsErr, exportErr); {
	case err != nil:
		return nil, err
	case items == last.items && export == last.export:
		return last, nil
	}
	return &outline{path: l.Path(), items: items, export: export}, nil
}

// outline is a chat and its transcript at one moment, as a store.Outline. A run is whole turns.
type outline struct {
	path   string
	items  chat.Outline
	export *store.Snapshot // may be nil

	shared    chat.Lazy[[]prompt]
	revisions store.Registry[[2]int, *chat.Lazy[string]]
}

func (o *outline) Len() int { return o.items.Len() }

func (o *outline) Footprint() int { return o.items.Footprint() }

func (o *outline) MayStartRun(item int) (bool, error) { return o.items.MayStartRun(item) }

func (o *outline) revisionOf(from, to int) (string, error) {
	known := o.revisions.Get([2]int{from, to}, func() *chat.Lazy[string] { return new(chat.Lazy[string]) })
	return known.Get(func() (string, error) { return o.items.Revision(from, to) })
}

func (o *outline) OpenRun(from, to int) (store.Original, error) {
	revision, err := o.revisionOf(from, to)
	r := run{items: o.items, from: from, to: to, stamp: store.Stamp{Revision: revision}}
	if err != nil || o.export == nil {
		return r, err
	}
	if r.overlap, err = o.around(from, to); err != nil {
		return nil, err
	}
	r.stamp.Revision += " " + r.overlap.revision
	return r, nil
}

// run is some items of an outline.
type run struct {
	items    chat.Outline
	from, to int
	overlap  *overlap // nil if there is no transcript
	stamp    store.Stamp
}

func (r run) Stamp() store.Stamp { return r.stamp }

func (run) Close() {}

func (r run) WriteLines(w io.Writer) (err error) {
	var added additions
	if r.overlap != nil {
		if added, err = r.overlap.additions(); err != nil {
			return err
		}
	}
	if r.from > 0 { // what comes just before its prompt ends the previous run
		added.takeBefore(r.from)
	}
	out := bufio.NewWriterSize(w, 64<<10) // which keeps its first error
	writeLines := func(lines ...jsonv.Value) {
		for _, line := range lines {
			_, _ = out.WriteString(string(line))
			_ = out.WriteByte('\n')
		}
	}
	var lastRole jsonv.Text
	for m, err := range r.items.Messages(r.from, r.to) {
		if err != nil {
			return err
		}
		writeLines(added.takeBefore(m.Item)...)
		if m.Role != chat.Missing || lastRole != chat.Missing {
			writeLines(added.complete(m).Line())
		}
		lastRole = m.Role
	}
	writeLines(added.takeBefore(r.to)...)
	return out.Flush()
}
