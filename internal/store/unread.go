package store

import (
	"errors"
	"path"
	"slices"
	"strings"

	"acpfs/safeopen"
)

// historyExtensions are those that agents give to their logs, documents, archives and databases.
var historyExtensions = []string{".jsonl", ".ndjson", ".json", ".zst", ".gz", ".db", ".sqlite", ".sqlite3", ".vscdb", ".pb"}

// Unread returns the files of a store that look like history, and that none of its sessions or their
// agents is read from. That is how a new release's new kind of file comes to light.
//
// It goes by names and opens no file, so it cannot touch a credential. The paths are below the root.
func Unread(kind Kind, root safeopen.Root, sessions []*Session) ([]string, error) {
	if !root.HasDir(".") { // as with --store FILE
		return nil, nil
	}
	search := historySearch{kind: kind}
	search.walk(kind.top(root), len(kind.History) == 0)
	if search.found == nil {
		return nil, search.err
	}
	read := filesRead(kind, root, sessions)
	var unread []string
	for _, file := range search.found {
		if !read[file.identity] {
			unread = append(unread, file.inStore)
		}
	}
	return unread, search.err
}

// fileIdentity is the same for all the paths of a file, as when two links lead to one project's folder.
type fileIdentity struct{ device, inode uint64 }

func identityOf(stamp safeopen.Stamp) fileIdentity { return fileIdentity{stamp.Device, stamp.Inode} }

// twinsOf returns the paths that Kind.Twins gives for one session or agent.
func twinsOf(kind Kind, root safeopen.Root, id string) []string {
	var paths []string
	for _, twin := range kind.Twins {
		paths = append(paths, path.Join(string(root), strings.ReplaceAll(twin, idMark, id)))
	}
	return paths
}

func filesRead(kind Kind, root safeopen.Root, sessions []*Session) map[fileIdentity]bool {
	var paths []string
	for _, session := range sessions {
		paths = append(paths, session.Location())
		paths = append(paths, session.SourcePaths()...)
		paths = append(paths, twinsOf(kind, root, session.ID)...)
		agents, _ := session.AgentsByDir() // the logs of those that cannot be listed are indeed not read
		for _, agent := range agents {
			paths = append(paths, agent.SourcePaths()...)
			paths = append(paths, twinsOf(kind, root, agent.ID)...)
		}
	}
	read := map[fileIdentity]bool{}
	for _, file := range paths {
		// While an agent compresses x.jsonl to x.jsonl.zst, both are there, and either stands for the other.
		plain := strings.TrimSuffix(file, ".zst")
		for _, form := range []string{plain, plain + ".zst"} {
			if stamp, err := safeopen.Root(path.Dir(form)).Lstat(path.Base(form)); err == nil {
				read[identityOf(stamp)] = true
			}
		}
	}
	return read
}

// historySearch finds the files in Kind.History that look like history and are not Kind.Known.
type historySearch struct {
	kind  Kind
	found []historyFile
	err   error
}

type historyFile struct {
	inStore  string
	identity fileIdentity
}

func (s *historySearch) walk(dir *folder, isInHistory bool) {
	entries, err := dir.entries()
	s.err = errors.Join(s.err, err)
	for _, entry := range entries {
		inStore := below(dir.inStore, entry.Name)
		isHistory := isInHistory || matchesAny(s.kind.History, inStore)
		isFolder := entry.Type.IsDir() || isLink(entry) && dir.followsLink(entry.Name)
		switch {
		case matchesAny(s.kind.Known, inStore), s.isLog(dir, entry):
		case isFolder && (isHistory || leadsToAny(s.kind.History, inStore)):
			s.walk(dir.enter(entry.Name), isHistory)
		case !isFolder && isHistory && slices.Contains(historyExtensions, path.Ext(entry.Name)):
			s.add(dir, entry.Name)
		}
	}
}

// isLog reports whether the kind's Logs match a file. If no session is read from it, that is on
// purpose, as when a newer release has rewritten it in another form.
func (s *historySearch) isLog(dir *folder, entry safeopen.Entry) bool {
	pattern, id := s.kind.Logs.patternOf(dir.inStore, entry.Name)
	return pattern != nil && entry.Type.IsRegular() && (!pattern.hasID() || IsListable(id))
}

func (s *historySearch) add(dir *folder, name string) {
	stamp, err := dir.root.Lstat(below(dir.name, name))
	if err == nil && stamp.Size > 0 {
		s.found = append(s.found, historyFile{below(dir.inStore, name), identityOf(stamp)})
	}
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
}

// leadsToAny reports whether a pattern may match below a directory, as tmp/*/chats may below tmp/shop.
func leadsToAny(patterns []string, dir string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		for above := path.Dir(pattern); above != "."; above = path.Dir(above) {
			if matches(above, dir) {
				return true
			}
		}
		return false
	})
}
