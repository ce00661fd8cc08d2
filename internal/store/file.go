package store

import (
	"io"
	"path"
	"strings"
	"sync/atomic"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

// File is the log of a session or an agent, as a Kind's functions are given it.
type File struct {
	ID string
	// Store is where to look for other files. It is Nowhere for a LoneFile.
	Store safeopen.Root
	// Name is the file's path below Root, which is the store or else its Kind.Linked folder.
	Root safeopen.Root
	Name string
	// IsAgent is set for an agent's file, and for an Embedded agent.
	IsAgent bool
	// IsElsewhere is set for an agent that may have run in another directory than its session.
	IsElsewhere bool

	// home is the directory in which Logs.Agents and Logs.Sidecars start.
	home    *folder
	storage ndjson.Storage
	// chosen is set by With.
	chosen *Related
	*onDisk
}

// onDisk is what is remembered of a file from one listing to the next.
type onDisk struct {
	store *fileStore
	file  ndjson.File
	// lines is the file, or what Pattern.Convert makes of it.
	lines  ndjson.Storage
	readID func(start io.Reader) string
	facts  atomic.Pointer[Facts] // nil until no later line can change them
	// seenFacts are those that a listing came across while it read the log's ends.
	seenFacts atomic.Pointer[Facts]
	beside    atomic.Pointer[Follower] // see Beside
	related   atomic.Pointer[Related]  // as of the last listing
	lastRead  atomic.Pointer[lastRead] // see ReadDocument
}

// Path returns the file's absolute path.
func (f File) Path() string { return f.file.Path() }

// IsLone reports whether the user has named the file by itself. Its agent cannot resume such a session.
func (f File) IsLone() bool { return f.Store == Nowhere }

// Modified returns the file's mtime, or AnyTime if it cannot be looked at.
func (f File) Modified() event.Time { return Modified(f.Root, f.Name) }

// Other returns the log at a path below the same store, if the kind's Logs match it. It need not exist.
func (f File) Other(name string) (other File, isMatch bool) {
	pattern, id := f.store.kind.Logs.patternOf(path.Dir(name), path.Base(name))
	if pattern == nil {
		return File{}, false
	}
	dir := f.store.top()
	for step := range strings.SplitSeq(path.Dir(name), "/") {
		dir = dir.enter(step)
	}
	return f.store.sessionFile(dir, path.Base(name), id, pattern), true
}

// Beside returns the lines of a second log of the same session, in the same directory, for Logs.Earlier.
func (f File) Beside(name string) (*Snapshot, error) {
	f.beside.CompareAndSwap(nil, new(Follower))
	log := ndjson.File{Root: f.Root, Name: path.Join(path.Dir(f.Name), name), IsSessionLog: f.file.IsSessionLog}
	return f.beside.Load().Follow(f.store.engine, Owner{}, log, func() Format { return f.store.kind.Format(f) })
}

// segments returns the parts of the log, oldest first.
func (f File) segments() ([]Segment, error) {
	own := []Segment{{Storage: f.storage}}
	for _, later := range f.relatives().Later {
		own = append(own, Segment{Storage: later.storage})
	}
	findEarlier := f.store.kind.Logs.Earlier
	if findEarlier == nil || f.IsLone() {
		return own, nil
	}
	earlier, err := findEarlier(f)
	return append(earlier, own...), err
}

// ReadOnce returns what read makes of a file's bytes, which the cache keeps for as long as the file does
// not change. The result must be plain data with exported fields, and of a type of its own.
func ReadOnce[V any](f File, read func(opened *safeopen.File) (V, error)) (V, error) {
	return readOnce(f.store.engine, f.file, read)
}

// ReadSidecarOnce is ReadOnce for a file at a path below the store, which costs more to parse than to fetch.
func ReadSidecarOnce[V any](f File, name string, read func(opened *safeopen.File) (V, error)) (V, error) {
	return readOnce(f.store.engine, LogFile{Root: f.Store, Name: name}, read)
}

func readOnce[V any](engine *Engine, file LogFile, read func(opened *safeopen.File) (V, error)) (V, error) {
	return transcript.DescribedFile(engine, file, func() (none V, err error) {
		opened, err := file.Open()
		if err != nil {
			return none, err
		}
		defer opened.Close()
		return read(opened)
	})
}

// Shared lets the sessions of a store share one look at something, such as a project's settings. A listing
// of a thousand sessions then reads those once. key is the thing's path, and look is called again after 200 ms.
func Shared[V any](f File, key string, look func() V) V {
	return f.store.shared.Get(key, func(string) any { return look() }).(V)
}

// SideLog is SideLog.Get for a file at a path below the store.
func (f File) SideLog(name string, fold func(byID map[string]string, entry jsonv.Value)) map[string]string {
	log := f.store.sideLogs.Get(name, func() *SideLog { return new(SideLog) })
	return log.Get(f.store.engine, LogFile{Root: f.Store, Name: name}, fold)
}

func (s *fileStore) fileOf(id string, home *folder, disk *onDisk) File {
	return File{
		ID: id, Store: s.root, Root: disk.file.Root, Name: disk.file.Name,
		home: home, storage: disk.lines, onDisk: disk,
	}
}

func (s *fileStore) sessionFile(dir *folder, name, id string, pattern *Pattern) File {
	file := ndjson.SessionLog(dir.root, below(dir.name, name))
	if pattern.Convert == nil {
		file.Trailer = s.kind.Logs.Trailer
	}
	return s.fileOf(id, dir, s.onDisk.Get(file, func() *onDisk {
		return &onDisk{store: s, file: file, lines: pattern.linesOf(file), readID: pattern.ReadID}
	}))
}

// role says as what the logs of agents are listed.
type role bool

const (
	asAgents role = false
	// asOrphans makes them sessions' logs, which unlike others may have a second hard link.
	asOrphans role = true
)

// agentFiles returns the files that Logs.Agents matches for a session. They keep their Trailer, since
// that line may be all that says how the agent ended.
func (s *fileStore) agentFiles(home *folder, sessionID string, as role) ([]File, error) {
	dirPattern, namePattern := path.Split(s.kind.Logs.Agents)
	dir := path.Join(home.name, withID(dirPattern, sessionID))
	entries, err := Optional(home.root.ReadDir(dir))
	var files []File
	for _, entry := range entries {
		form := &Pattern{Path: namePattern}
		if !matches(namePattern, entry.Name) {
			form = &s.kind.Logs.OlderAgents
		}
		if !entry.Type.IsRegular() || !matches(form.Path, entry.Name) {
			continue
		}
		log := ndjson.File{Root: home.root, Name: below(dir, entry.Name), IsSessionLog: as == asOrphans}
		files = append(files, s.agentFile(stem(entry.Name), home, log, form))
	}
	return files, err
}

func (s *fileStore) agentFile(id string, home *folder, log ndjson.File, form *Pattern) File {
	disk := s.onDisk.Get(log, func() *onDisk {
		return &onDisk{store: s, file: log, lines: form.linesOf(log), readID: form.ReadID}
	})
	file := s.fileOf(id, home, disk)
	file.IsAgent = true
	return file
}

// agentFilesOf returns the logs of a session's agents, in whichever way its kind keeps them.
func (s *fileStore) agentFilesOf(session File) ([]File, error) {
	switch {
	case !s.kind.Logs.hasAgents() || session.IsLone():
		return nil, nil
	case s.kind.Logs.AgentInTree != nil:
		return s.agentsInTree(session)
	case s.mayHaveAgents(session):
		return s.agentFiles(session.home, session.ID, asAgents)
	}
	return nil, nil
}
