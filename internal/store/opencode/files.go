package opencode

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

const (
	projectsDir = "storage/project" // <project>.json
	sessionsDir = "storage/session" // <project>/<session>.json
	messagesDir = "storage/message" // <session>/<message>.json
	partsDir    = "storage/part"    // <message>/<part>.json
)

// fileOrigin is the origin of releases before 1.2. Later ones import its sessions and leave
// the files, so it has only the sessions that no database has.
type fileOrigin struct {
	root     safeopen.Root
	imported func() map[string]bool
	listed   store.Fresh[fileListing]
}

type fileListing struct {
	headers map[string]header
	files   map[string]string
}

// stems returns the names of the JSON files in a directory, sorted and without their extension.
func (f *fileOrigin) stems(dir string) ([]string, error) {
	entries, err := store.Optional(f.root.ReadDir(dir))
	var stems []string
	for _, entry := range entries {
		stem, isJSON := strings.CutSuffix(entry.Name, ".json")
		if isJSON && safeopen.IsPlainName(stem) {
			stems = append(stems, stem)
		}
	}
	return stems, err
}

func (f *fileOrigin) list() (fileListing, error) {
	return f.listed.Get(func(fileListing) (fileListing, error) {
		projects, problems := store.Optional(f.root.ReadDir(sessionsDir))
		if projects == nil {
			return fileListing{}, problems
		}
		imported := f.imported()
		found := fileListing{headers: map[string]header{}, files: map[string]string{}}
		for _, project := range projects {
			if !project.Type.IsDir() {
				continue
			}
			dir := path.Join(sessionsDir, project.Name)
			checkout := sync.OnceValue(func() string { return f.checkoutOf(project.Name) })
			ids, err := f.stems(dir)
			problems = errors.Join(problems, err)
			for _, id := range slices.DeleteFunc(ids, func(id string) bool { return imported[id] }) {
				found.files[id] = path.Join(dir, id+".json")
				found.headers[id] = f.readHeader(id, found.files[id], checkout())
			}
		}
		return found, problems
	})
}

func (f *fileOrigin) checkoutOf(project string) string {
	text, _ := f.root.ReadFile(path.Join(projectsDir, project+".json"), store.SidecarLimit)
	data, _ := jsonv.Object(text)
	return data.Get("worktree").Copy()
}

func (f *fileOrigin) readHeader(id, name, checkout string) header {
	// Only this file tells whether the log is a session's or a subagent's.
	text, _ := store.SessionLog(f.root, name).ReadAll(store.SidecarLimit)
	data, _ := jsonv.Object(text)
	h := headerOfObject(id, data)
	h.checkout = checkout
	if h.directory == "" && checkout != "/" { // the earliest releases record none
		h.directory = checkout
	}
	return h
}

func headerOfObject(id string, data jsonv.Value) header {
	return header{
		id: id, parent: data.Get("parentID").Copy(),
		title: data.Get("title").Copy(), directory: data.Get("directory").Copy(),
		created: event.TimeOf(data.Get("time", "created")), updated: event.TimeOf(data.Get("time", "updated")),
		undoneFrom: data.Get("revert", "messageID").Copy(),
	}
}

func (f *fileOrigin) headers(which selection) ([]header, error) {
	listing, err := f.list()
	var found []header
	add := func(h header) {
		_, h.hasParent = listing.headers[h.parent]
		found = append(found, h)
	}
	if which.id != "" {
		if h, isThere := listing.headers[which.id]; isThere {
			add(h)
			return found, nil
		}
		return nil, err
	}
	for _, h := range listing.headers {
		if which.parent == "" || h.parent == which.parent {
			add(h)
		}
	}
	slices.SortFunc(found, func(a, b header) int { return strings.Compare(a.id, b.id) })
	return found, err
}

func (f *fileOrigin) paths(id string) []string {
	listing, _ := f.list()
	return []string{listing.files[id], path.Join(messagesDir, id), partsDir}
}

func (f *fileOrigin) everyFile() []string { return nil }

func (f *fileOrigin) holdsCredentials() bool { return false }

func (f *fileOrigin) activity(id string) (activity, error) {
	messages, err := f.stems(path.Join(messagesDir, id))
	return activity{hasMessages: messages != nil}, err
}

func (f *fileOrigin) outline(at look, _ store.Outline) (store.Outline, error) {
	return wholeOutline{at, f}, nil
}

// revision costs a stat for each file of the session.
func (f *fileOrigin) revision(id string) (revision, error) {
	var count, sum int64
	var changed event.Time
	note := func(dir, stem string) {
		modified, _ := f.root.Modified(path.Join(dir, stem+".json"))
		count++
		sum += modified.UnixNano()
		changed = max(changed, event.Time(modified.UnixMilli()))
	}
	messages, err := f.stems(path.Join(messagesDir, id))
	for _, messageID := range messages {
		note(path.Join(messagesDir, id), messageID)
		dir := path.Join(partsDir, messageID)
		parts, err := f.stems(dir)
		if err != nil {
			return revision{}, err
		}
		for _, partID := range parts {
			note(dir, partID)
		}
	}
	return revision{fmt.Sprint(count, sum), changed}, err
}

func (f *fileOrigin) messages(id string) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		open := f.openerOf(id)
		messages, err := f.messagesWithoutParts(open, id)
		if err != nil {
			yield(message{}, err)
			return
		}
		for _, m := range messages {
			m.parts, err = f.parts(open, m.id)
			if !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// opener opens a file below the root.
type opener func(name string) (*safeopen.File, error)

// openerOf lets the files of a session have several hard links, but not those of a subagent.
func (f *fileOrigin) openerOf(id string) opener {
	if found, _ := f.headers(selection{id: id}); found != nil && !found[0].hasParent {
		return f.root.OpenSessionLog
	}
	return f.root.Open
}

func (f *fileOrigin) messagesWithoutParts(open opener, session string) ([]message, error) {
	dir := path.Join(messagesDir, session)
	ids, err := f.stems(dir)
	var messages []message
	var created event.Time
	for _, id := range ids {
		file, err := readObject(open, dir, id)
		if err != nil {
			return nil, err
		}
		created = cmp.Or(event.TimeOf(file.data.Get("time", "created")), created)
		m := message{id: id, created: created, fields: fieldsOf(file.data)}
		if !m.isReply() {
			m.fields = fieldsOf(file.data.With("summary", "")) // which can be huge
		}
		messages = append(messages, m)
	}
	slices.SortStableFunc(messages, func(a, b message) int { return cmp.Compare(a.created, b.created) })
	return messages, err
}

func (f *fileOrigin) parts(open opener, messageID string) ([]part, error) {
	dir := path.Join(partsDir, messageID)
	ids, err := f.stems(dir)
	var parts []part
	for _, id := range ids {
		file, err := readObject(open, dir, id)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part{updated: file.updated, data: withoutIDs(file.data)})
	}
	return parts, err
}

func readObject(open opener, dir, stem string) (part, error) {
	file, err := open(path.Join(dir, stem+".json"))
	if err != nil {
		return part{}, err
	}
	defer file.Close()
	text, err := file.ReadAll(store.MaxWholeLine)
	return part{updated: event.Time(file.Stamp.Modified / 1e6), data: objectOf(text)}, err
}
