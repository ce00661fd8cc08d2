// Package gemini reads the store of Gemini CLI: tmp/<project>/chats/ below ~/.gemini.
//
// A session is a file of JSON Lines, or in old releases one JSON document. A log repeats
// itself: a reply is appended again whenever one of its calls changes, and a compaction
// copies the turns that it keeps. Each thing is shown at the first line that has it.
package gemini

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

// Kind is Gemini CLI's store.
var Kind = store.Kind{
	Name:           "gemini",
	Places:         places,
	History:        []string{"tmp/*/chats", "tmp/*/checkpoint-*.json"},
	Known:          []string{"tmp/*/chats/session-*.json", "tmp/*/chats/session-*.jsonl"},
	Recognises:     recognises,
	Open:           open,
	RecognisesFile: recognisesFile,
	OpenFile:       openFile,
}

const projectsDir = "tmp"

func places(getenv func(string) string) []string {
	const variable = "GEMINI_CLI_HOME"
	if home := getenv(variable); home != "" { // it stands for the home directory, not for the store
		return []string{filepath.Join(home, ".gemini")}
	}
	return store.UsualPlaces(variable, ".gemini", ".cache/.gemini")(getenv)
}

func recognises(root safeopen.Root) bool {
	projects, _ := root.ReadDir(projectsDir)
	return slices.ContainsFunc(projects, func(project safeopen.Entry) bool {
		folder := path.Join(projectsDir, project.Name)
		return root.HasDir(folder+"/chats") || root.HasFile(folder+"/.project_root")
	})
}

// chats is one store.
type chats struct {
	root   safeopen.Root
	engine *transcript.Engine
	files  cache.Registry[string, *chatFile]
	listed cache.Fresh[chatsListing]
	// projectRoots has what each project folder itself says of its directory.
	projectRoots cache.FreshByKey[string, string]
	// directories has the directory of each project folder that projects.json accounts for.
	directories cache.Fresh[map[string]string]
}

func open(root safeopen.Root, engine *transcript.Engine) store.Store {
	s := &chats{root: root, engine: engine}
	layout := &onefile.Layout{
		Sessions:      s.sessions,
		Agents:        s.agents,
		Format:        s.format,
		Describe:      s.describe,
		DescribeAgent: describeAgent,
	}
	return layout.Open(root, engine)
}

// nameOf returns the path of a log below the root.
func nameOf(file onefile.File) string {
	if old, isDocument := file.Storage.(ndjson.Derived); isDocument {
		return old.Derivation.(*document).file.Name
	}
	return file.Storage.(ndjson.File).Name
}

func (s *chats) format(_ safeopen.Root, file onefile.File) decode.Format {
	name := nameOf(file)
	isAgent := path.Base(path.Dir(name)) != "chats"
	if isAgent {
		return decoder{root: s.root, header: header{IsAgent: true}}.format()
	}
	return decoder{root: s.root, header: s.file(name).header()}.format()
}

func (s *chats) describe(info *store.Info, _ safeopen.Root, session onefile.File, _ *transcript.Transcript) error {
	name := nameOf(session)
	h := s.file(name).header()
	info.Cwd = s.directoryOf(path.Dir(path.Dir(name)))
	info.ForkOf = s.idAt(h.ImportedFrom)
	if h.ID != "" {
		info.Resume = []string{"gemini", "--resume", h.ID}
	}
	return nil
}

// idAt returns the id of the session at a recorded path, or "" if this store does not have it.
func (s *chats) idAt(recorded string) string {
	name := inStore(recorded, 3)
	if !isChatName(path.Base(name)) || path.Base(path.Dir(name)) != "chats" {
		return ""
	}
	return s.file(name).header().ID
}

// inStore returns where in the store a recorded path lies, or "". The path is stale once a
// store moves, and anyone may have written it, so only its last few names count.
func inStore(recorded string, depth int) string {
	names := strings.Split(strings.ReplaceAll(recorded, `\`, "/"), "/")
	if len(names) < depth {
		return ""
	}
	names = names[len(names)-depth:]
	for _, name := range names {
		if !store.IsListable(name) {
			return ""
		}
	}
	return path.Join(projectsDir, path.Join(names...))
}

// directoryOf returns the directory that a project's folder stands for, or "".
func (s *chats) directoryOf(folder string) string {
	if directory := s.projectRoots.Get(folder, s.readProjectRoot); directory != "" {
		return directory
	}
	byFolder, _ := s.directories.Get(func(map[string]string) (map[string]string, error) {
		byFolder := map[string]string{}
		for key, slug := range store.Sidecar(s.root, "projects.json").Get("projects").Members() {
			directory := key.Clone().Plain()
			hash := fmt.Sprintf("%x", sha256.Sum256([]byte(directory))) // an old release's name for the folder
			byFolder[slug.Copy()] = directory
			byFolder[hash] = directory
		}
		return byFolder, nil
	})
	return byFolder[path.Base(folder)]
}

func (s *chats) readProjectRoot(folder string) string {
	const longestPath = 4 << 10
	recorded, _ := s.root.ReadFile(folder+"/.project_root", longestPath)
	return strings.TrimSpace(recorded)
}

func recognisesFile(file *store.LoneFile) bool { return slices.ContainsFunc(file.Head, isHeader) }

func isHeader(line jsonv.Value) bool {
	return line.Get("sessionId").IsString() && line.Get("projectHash").IsString() && line.Get("messages") == ""
}

func openFile(file *store.LoneFile, engine *transcript.Engine) store.Store {
	h := headerOf(file.Head)
	layout := onefile.Layout{
		Format: func(root safeopen.Root, _ onefile.File) decode.Format { return decoder{root, h}.format() },
	}
	return layout.OpenLone(file, onefile.File{ID: file.SessionID(h.ID), Storage: file.Storage}, engine)
}
