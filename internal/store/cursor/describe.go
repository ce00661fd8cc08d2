package cursor

import (
	"crypto/md5"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/clidb"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// trustedDir returns the directory of a project, if the user has trusted it.
func trustedDir(project safeopen.Root) string {
	return store.Sidecar(project, ".workspace-trusted").Get("workspacePath").Copy()
}

func describeLone(info *store.Info, session store.File, _ *store.Snapshot) error {
	dateByFile(info, session)
	return nil
}

func (s *cursorStore) describe(info *store.Info, session store.File, log *store.Snapshot) error {
	dateByFile(info, session)
	project := session.Root
	info.Cwd = store.Shared(session, string(project), func() string { return trustedDir(project) })
	if info.Cwd == "" {
		info.Cwd = calledIn(log, project)
	}
	if info.Cwd == "" {
		info.Cwd = store.Shared(session, project.Path(transcriptsDir), func() string { return s.calledByOthers(project) })
	}
	// Only the CLI's chats can be resumed, and it files them under a hash of their directory.
	chats := fmt.Sprintf("%s/%x", clidb.ChatsDir, md5.Sum([]byte(info.Cwd)))
	hasChats := store.Shared(session, chats, func() bool { return session.Store.HasDir(chats) })
	if hasChats && session.Store.HasDir(chats+"/"+session.ID) {
		info.Resume = resume(session.ID)
	}
	return nil
}

func resume(id string) []string { return []string{"cursor-agent", "--resume", id} }

// calledByOthers returns a project's directory as one of its first few transcripts spells it, or "".
func (s *cursorStore) calledByOthers(project safeopen.Root) string {
	const mostTried = 64
	sessions, _ := s.transcripts.List(func() {})
	below := project.Path(transcriptsDir) + "/"
	tried := 0
	for _, session := range sessions {
		if !strings.HasPrefix(session.Location(), below) {
			continue
		}
		var cwd string
		if log, err := session.Current(); err == nil {
			cwd = calledIn(log, project)
		}
		if tried++; cwd != "" || tried == mostTried {
			return cwd
		}
	}
	return ""
}

// calledIn returns "" for a log that cannot be read. Whoever reads that is told why.
func calledIn(log *store.Snapshot, project safeopen.Root) string {
	slug := filepath.Base(string(project))
	called, _ := store.Described(log, func(log *store.Snapshot) (calledCwd, error) { return readCalledCwd(log, slug) })
	return string(called)
}

// dateByFile takes the mtime for the last activity, since only prompts have times.
func dateByFile(info *store.Info, session store.File) {
	if modified := session.Modified(); modified != store.AnyTime {
		info.UpdatedAt = max(info.CreatedAt, info.UpdatedAt, modified)
	}
}

var placeKeys = tool.Keys("path", "working_directory", "target_directory")

// calledCwd is a project's directory as the calls of its log spell it, or "".
type calledCwd string

// readCalledCwd looks among a log's first calls for a path in the directory that has a project's slug.
func readCalledCwd(log *store.Snapshot, slug string) (calledCwd, error) {
	for record, err := range log.Head() {
		if err != nil {
			return "", err
		}
		for block := range contentOf(record.Line).Items() {
			if cwd := cwdIn(block.Get("input"), slug); cwd != "" {
				return calledCwd(cwd), nil
			}
		}
	}
	return "", nil
}

func cwdIn(input jsonv.Value, slug string) string {
	const longestPath = 4096
	for _, key := range placeKeys {
		called := input.Get(key).Text().Head(longestPath).Plain()
		hasDrive := strings.Index(called, ":") == 1
		if !path.IsAbs(called) && !hasDrive {
			continue
		}
		for end, letter := range called + "/" {
			endsName := letter == '/' || letter == '\\'
			if !endsName {
				continue
			}
			// Windows ignores case, and C:\work may have the slug c-work.
			if its := slugOf(called[:end]); its == slug || hasDrive && strings.EqualFold(its, slug) {
				return strings.Clone(called[:end])
			}
		}
	}
	return ""
}

// slugOf returns the name of a directory's project, which cannot be turned back into its path.
func slugOf(dir string) string {
	separates := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(dir, separates), "-")
}
