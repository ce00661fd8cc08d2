package gemini

import (
	"bufio"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

// header is what a log's first lines say of it.
type header struct {
	ID      string
	Started event.Time
	IsAgent bool
	// ImportedFrom is the recorded path of the log that this one is a fork of.
	ImportedFrom string
}

const importPrefix = "Imported session from "

func headerOf(lines []jsonv.Value) header {
	var h header
	if len(lines) > 0 {
		h.ID = lines[0].Get("sessionId").Copy()
		h.Started = event.ParseTime(lines[0].Get("startTime").Text())
		h.IsAgent = lines[0].Get("kind").Text() == "subagent"
	}
	if len(lines) > 1 && lines[1].Get("type").Text() == "info" {
		if source, isFork := strings.CutPrefix(lines[1].Get("content").Copy(), importPrefix); isFork {
			h.ImportedFrom = source
		}
	}
	return h
}

// chatFile is one of the files that may hold a session.
type chatFile struct {
	engine  *transcript.Engine
	file    ndjson.File
	storage ndjson.Storage

	mu sync.Mutex // guards the rest
	// The header is final once the lines that make it are there.
	known   header
	isFinal bool
}

func isChatName(name string) bool {
	extension := path.Ext(name)
	return strings.HasPrefix(name, "session-") && (extension == ".jsonl" || extension == ".json")
}

func (s *chats) file(name string) *chatFile {
	return s.files.Get(name, func() *chatFile {
		file := ndjson.SessionLog(s.root, name)
		f := &chatFile{engine: s.engine, file: file, storage: file}
		if f.isDocument() {
			f.storage = ndjson.Derived{Derivation: &document{file: file}}
		}
		return f
	})
}

func (f *chatFile) isDocument() bool { return path.Ext(f.file.Name) == ".json" }

// header is empty if the file cannot be read. Whoever reads its log is told why.
func (f *chatFile) header() header {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.isFinal {
		return f.known
	}
	found, err := transcript.DescribedFile(f.engine, f.file, f.readHeader)
	if err == nil {
		f.known, f.isFinal = found.Header, found.IsFinal
	}
	return f.known
}

// headerSoFar is a header, and whether all the lines that make it were there.
type headerSoFar struct {
	Header  header
	IsFinal bool
}

func (f *chatFile) readHeader() (headerSoFar, error) {
	const longestStart = 1 << 20
	opened, err := f.file.Open()
	if err != nil {
		return headerSoFar{}, err
	}
	defer opened.Close()
	start := &watchedReader{Reader: io.NewSectionReader(opened, 0, longestStart)}
	if f.isDocument() {
		id := documentID(start)
		return headerSoFar{header{ID: id}, id != ""}, start.failure
	}
	lines := firstObjects(start, 2)
	return headerSoFar{headerOf(lines), len(lines) == 2}, start.failure
}

// watchedReader notes a failure, which the parsers take for the end of the file.
type watchedReader struct {
	io.Reader
	failure error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	size, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return size, err
}

const byteOrderMark = "\ufeff"

var lineReaders = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

func firstObjects(log io.Reader, count int) []jsonv.Value {
	var objects []jsonv.Value
	lines := lineReaders.Get().(*bufio.Reader)
	defer lineReaders.Put(lines)
	lines.Reset(log)
	for len(objects) < count {
		line, err := lines.ReadString('\n')
		if object, isObject := jsonv.Object(strings.TrimPrefix(line, byteOrderMark)); isObject {
			objects = append(objects, object)
		}
		if err != nil {
			break
		}
	}
	return objects
}

// id falls back on the file's name, so that a log with a damaged start is still listed.
func (f *chatFile) id() string {
	if id := f.header().ID; store.IsListable(id) {
		return id
	}
	return strings.TrimSuffix(path.Base(f.file.Name), path.Ext(f.file.Name))
}

// chatsListing is what the chats/ of all projects hold.
type chatsListing struct {
	files []*chatFile
	// folders has the paths of all that is no regular file, and so may hold a session's agents.
	folders map[string]bool
	unread  error
}

func (s *chats) list(progress func()) chatsListing {
	projects, err := store.Optional(s.root.ReadDir(projectsDir))
	entries, unread := parallel.Gather(projects, func(project safeopen.Entry) ([]safeopen.Entry, error) {
		defer progress()
		return s.inChatsOf(project)
	})
	found := chatsListing{folders: map[string]bool{}, unread: errors.Join(err, unread)}
	for _, entry := range entries {
		if !entry.Type.IsRegular() {
			found.folders[entry.Name] = true
		} else if isChatName(path.Base(entry.Name)) {
			found.files = append(found.files, s.file(entry.Name))
		}
	}
	s.files.Sweep()
	return found
}

// inChatsOf lists a project's chats/, by paths below the root.
func (s *chats) inChatsOf(project safeopen.Entry) ([]safeopen.Entry, error) {
	if project.Type.IsRegular() {
		return nil, nil
	}
	dir := path.Join(projectsDir, project.Name, "chats")
	entries, err := s.root.ReadDir(dir)
	if safeopen.IsMissing(err) {
		return nil, nil
	}
	for i := range entries {
		entries[i].Name = dir + "/" + entries[i].Name
	}
	return entries, err
}

func (s *chats) sessions(_ safeopen.Root, progress func()) ([]onefile.File, error) {
	s.listed.Expire() // the caller has a lifetime of its own
	found, _ := s.listed.Get(func(chatsListing) (chatsListing, error) { return s.list(progress), nil })
	idOfEach, err := parallel.Map(found.files, func(file *chatFile) (string, error) {
		defer progress()
		return file.id(), nil
	})
	var ids []string
	byID := make(map[string][]*chatFile, len(idOfEach))
	for i, id := range idOfEach {
		if byID[id] == nil {
			ids = append(ids, id)
		}
		byID[id] = append(byID[id], found.files[i])
	}
	var sessions []onefile.File
	for _, id := range ids {
		for _, file := range worthReading(byID[id]) {
			sessions = append(sessions, onefile.File{ID: id, Storage: file.storage})
		}
	}
	return sessions, errors.Join(found.unread, err)
}

// worthReading leaves out those files of one id that add nothing. The catalog takes
// any others for copies or rivals.
func worthReading(files []*chatFile) []*chatFile {
	if len(files) == 1 {
		return files
	}
	filled := slices.DeleteFunc(slices.Clone(files), (*chatFile).isStub)
	if len(filled) == 0 {
		return files[:1]
	}
	return slices.DeleteFunc(slices.Clone(filled), func(file *chatFile) bool {
		return slices.ContainsFunc(filled, file.isContinuedIn)
	})
}

// isStub reports whether a file is the one without a conversation that a resume leaves for a while.
func (f *chatFile) isStub() bool {
	const largestStub = 256 << 10
	if f.isDocument() {
		return false
	}
	type stubness bool
	isStub, _ := transcript.DescribedFile(f.engine, f.file, func() (stubness, error) {
		opened, err := f.file.Open()
		if err != nil {
			return false, err
		}
		defer opened.Close()
		if opened.Stamp.Size > largestStub {
			return false, nil
		}
		text, err := opened.ReadAll(largestStub)
		return stubness(err == nil && hasNoConversation(text)), err
	})
	return bool(isStub)
}

func hasNoConversation(text string) bool {
	for line := range strings.Lines(text) {
		object, _ := jsonv.Object(line)
		isContext := contentOf(object.Get("content")).HasPrefix(sessionContext)
		if object.Get("type") != "" && !isContext {
			return false
		}
	}
	return true
}

// isContinuedIn reports whether f is a document that a newer release has resumed as other.
// One that was written to well after that has turns of its own.
func (f *chatFile) isContinuedIn(other *chatFile) bool {
	const whileCopied = event.Time(time.Minute / time.Millisecond)
	if !f.isDocument() || other.isDocument() {
		return false
	}
	return f.modified() < other.modified()+whileCopied
}

func (f *chatFile) modified() event.Time { return store.Modified(f.file.Root, f.file.Name) }

func (s *chats) agents(_ safeopen.Root, session onefile.File) ([]onefile.File, error) {
	dir := path.Join(path.Dir(nameOf(session)), session.ID)
	if found, isFresh := s.listed.Peek(); isFresh && found.unread == nil && !found.folders[dir] {
		return nil, nil
	}
	entries, err := s.root.ReadDir(dir)
	var agents []onefile.File
	for _, entry := range entries {
		id, isLog := strings.CutSuffix(entry.Name, ".jsonl")
		if isLog && entry.Type.IsRegular() {
			file := ndjson.File{Root: s.root, Name: path.Join(dir, entry.Name)}
			agents = append(agents, onefile.File{ID: id, Storage: file})
		}
	}
	return agents, err
}
