package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/synth"
	"acpfs/safeopen"
)

func sessionsIn(kind store.Kind, dir string) []*store.Session {
	engine := transcript.NewEngine(transcript.DefaultBudgets)
	sessions, _ := kind.Open(safeopen.Root(dir), engine).List(func() {}) // some samples are damaged
	return sessions
}

func expectUnread(t *testing.T, kind store.Kind, dir string, want ...string) {
	t.Helper()
	got, err := store.Unread(kind, safeopen.Root(dir), sessionsIn(kind, dir))
	check(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("%s: the unread files are %q, want %q", dir, got, want)
	}
}

func copyOfSample(t *testing.T, kind store.Kind) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(samplesOf(t, kind)[0])))
	return dir
}

func kindNamed(name string) store.Kind {
	known := kinds("")
	return known[slices.IndexFunc(known, func(kind store.Kind) bool { return kind.Name == name })]
}

func TestSamplesHaveNoUnreadFiles(t *testing.T) {
	for _, kind := range kinds(t.TempDir()) {
		for _, dir := range samplesOf(t, kind) {
			expectUnread(t, kind, dir)
		}
	}
}

func TestAStrangeFileBesideALogIsUnread(t *testing.T) {
	for _, kind := range kinds(t.TempDir()) {
		dir := copyOfSample(t, kind)
		session := sessionsIn(kind, dir)[0]
		log := append(session.SourcePaths(), session.Location())[0] // a database is in no SourcePaths
		strange := filepath.Join(filepath.Dir(log), "from-the-future.db")
		synth.WriteFile(strange, "history")
		expectUnread(t, kind, dir, strings.TrimPrefix(strange, dir+"/"))
	}
}

func TestAKindThatNamesNoHistoryHasAllItsStoreSearched(t *testing.T) {
	kind := kindNamed("codex")
	kind.History = nil
	expectUnread(t, kind, samplesOf(t, kind)[0], "session_index.jsonl")
}

func TestAnAntigravityConversationWithNoLogIsUnread(t *testing.T) {
	kind := kindNamed("antigravity")
	dir := copyOfSample(t, kind)
	logged, err := os.ReadDir(filepath.Join(dir, "brain")) // sessions and subagents
	check(t, err)
	for _, conversation := range logged {
		synth.WriteFile(filepath.Join(dir, "conversations", conversation.Name()+".db"), "history")
	}
	synth.WriteFile(filepath.Join(dir, "conversations/new.db"), "history")
	synth.WriteFile(filepath.Join(dir, "conversations/old.pb"), "history")
	expectUnread(t, kind, dir, "conversations/new.db", "conversations/old.pb")
}

func TestLinkedProjectsAreSearchedButOtherLinksAreNot(t *testing.T) {
	kind := kindNamed("claude")
	dir := copyOfSample(t, kind)
	elsewhere := t.TempDir()
	synth.WriteFile(filepath.Join(elsewhere, "gone/subagents/agent-a1.jsonl"), "{}\n")
	project := filepath.Dir(sessionsIn(kind, dir)[0].Location())
	check(t, os.Symlink(project, filepath.Join(dir, "projects/-alias")))
	check(t, os.Symlink(elsewhere, filepath.Join(dir, "projects/-moved")))
	check(t, os.Symlink(elsewhere, filepath.Join(project, "link")))
	expectUnread(t, kind, dir, "projects/-moved/gone/subagents/agent-a1.jsonl")
}
