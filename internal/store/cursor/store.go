// Package cursor reads the history of Cursor's editor and CLI.
//
// Each keeps its chats in SQLite, which packages editordb and clidb read. Both also export most chats to a
// transcript below projects/<slug>/agent-transcripts/, with prompts, answers and calls, but no results.
// A chat may be in either or both. The catalogue brings the two together, and merge.go makes one log of them.
package cursor

import (
	"errors"
	"path/filepath"
	"runtime"
	"slices"

	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/internal/store/cursor/clidb"
	"acpfs/internal/store/cursor/editordb"
	"acpfs/safeopen"
)

const (
	homeDir        = ".cursor"
	transcriptsDir = "agent-transcripts"
	agentsDir      = "subagents"
	// userDir is the editor's directory of settings and state. It or the one above may be named as a store.
	userDir = "User"

	// inProjects passes over the projects that start with "-", as Claude Code's do and no slug of Cursor's.
	inProjects = "projects/[^\\-]*/" + transcriptsDir
	// inNoProject has the CLI's chats that had no workspace.
	inNoProject = "projects/" + transcriptsDir
)

// databases matches those that are read.
var databases = []string{
	clidb.ChatsDir + "/*/*/" + clidb.Name, clidb.ACPDir + "/*/" + clidb.Name, editordb.Name, userDir + "/" + editordb.Name,
}

// transcripts is the part of Kind that has a file for each session.
var transcripts = store.Kind{
	Name:   "cursor",
	Places: func(getenv func(string) string) []string { return places(getenv, runtime.GOOS) },
	Logs: store.Logs{
		Sessions: []store.Pattern{
			{Path: inProjects + "/{id}/{id}.jsonl"},
			{Path: inProjects + "/{id}.jsonl", IsOlder: true},
			{Path: inProjects + "/{id}.txt", IsOlder: true, Convert: convertText, IsStart: startsWithUser},
			{Path: inProjects + "/{id}/{id}.txt", IsOlder: true, Convert: convertText},
			{Path: inNoProject + "/{id}/{id}.jsonl"},
		},
		Agents:       "{id}/" + agentsDir + "/*.jsonl",
		KeepsOrphans: true,
		Trailer:      trailer{},
	},
	Format:    formatOf,
	Describe:  describeLone,
	Linked:    "projects/*",
	History:   []string{inProjects, inNoProject, clidb.ChatsDir, clidb.ACPDir, "projects/*/sdk-agent-store"},
	Known:     append([]string{clidb.ChatsDir + "/*/*/*.json", clidb.ACPDir + "/*/*.json"}, databases...),
	Marks:     append([]string{inProjects + "/", inNoProject + "/"}, databases...),
	Home:      homeDir,
	IsOwnLine: isMessage,
}

// Kind is Cursor.
var Kind = func() store.Kind {
	kind := transcripts
	kind.OpenStore = open
	kind.IsOwnFile = func(file *store.LoneFile) bool { return loneSource(file) != nil }
	kind.OpenLone = openLone
	return kind
}()

// places always has the usual ones, since each variable moves only a part of what Cursor writes.
func places(getenv func(string) string, system string) []string {
	dirs := []string{getenv("CURSOR_DATA_DIR"), getenv("CURSOR_CONFIG_DIR")}
	home := getenv("HOME")
	if home != "" {
		dirs = append(dirs, filepath.Join(home, homeDir))
	}
	for _, config := range store.UsualPlaces("XDG_CONFIG_HOME", ".config")(getenv) {
		dirs = append(dirs, filepath.Join(config, "cursor"))
		if system != "darwin" {
			dirs = append(dirs, filepath.Join(config, "Cursor", userDir))
		}
	}
	if home != "" && system == "darwin" {
		dirs = append(dirs, filepath.Join(home, "Library/Application Support/Cursor", userDir))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

// isAgent goes by the path, since an agent's lines are like a session's, and --store may name its file.
func isAgent(file store.File) bool { return filepath.Base(filepath.Dir(file.Path())) == agentsDir }

// cursorStore lists a chat twice if it has both forms. See store.Session.Absorb.
type cursorStore struct {
	engine *store.Engine
	// transcripts is nil for a database that was named by itself.
	transcripts store.Store
	sources     []chat.Source
	sessions    store.Registry[chat.Chat, *store.Session]
}

func open(root safeopen.Root, engine *store.Engine) store.Store {
	user := safeopen.Root(root.Path(userDir))
	s := &cursorStore{engine: engine, sources: []chat.Source{
		clidb.In(root),
		editordb.New(root, editordb.Name, root),
		editordb.New(root, userDir+"/"+editordb.Name, user),
	}}
	kind := transcripts
	kind.Describe = s.describe
	s.transcripts = kind.Open(root, engine)
	return s
}

// loneSource returns the chats in a file, or nil if it is neither of Cursor's databases.
func loneSource(file *store.LoneFile) chat.Source {
	if !file.IsDatabase() {
		return nil
	}
	if editor := editordb.New(file.File.Root, file.File.Name, store.Nowhere); editor.IsOne() {
		return editor
	}
	if cli := clidb.Lone(file); cli != nil {
		return cli
	}
	return nil
}

func openLone(file *store.LoneFile, engine *store.Engine) store.Store {
	if source := loneSource(file); source != nil {
		return &cursorStore{engine: engine, sources: []chat.Source{source}}
	}
	return transcripts.OpenFile(file, engine)
}

func (s *cursorStore) List(progress func()) ([]*store.Session, error) {
	defer s.sessions.Sweep()
	chats, err := s.chats("", progress)
	if s.transcripts == nil {
		return chats, err
	}
	exports, exportsErr := s.transcripts.List(progress)
	return slices.Concat(exports, chats), errors.Join(exportsErr, err)
}

func (s *cursorStore) Find(id string, progress func()) ([]*store.Session, error) {
	if !store.IsListable(id) {
		return nil, nil
	}
	chats, err := s.chats(id, progress)
	if s.transcripts == nil {
		return chats, err
	}
	exports, exportsErr := s.transcripts.Find(id, progress)
	return slices.Concat(exports, chats), errors.Join(exportsErr, err)
}

func (s *cursorStore) chats(id string, progress func()) (sessions []*store.Session, failure error) {
	for _, source := range s.sources {
		chats, err := source.Chats(id, progress)
		failure = errors.Join(failure, err)
		for _, c := range chats {
			if store.IsListable(c.ID()) {
				sessions = append(sessions, s.sessions.Get(c, func() *store.Session { return sessionOf(c, s.engine) }))
			}
		}
	}
	return sessions, failure
}
