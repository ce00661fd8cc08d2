package acpmux

import (
	"strings"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

func isTaskID(id string) bool { return safeopen.IsPlainName(id) && !strings.Contains(id, "_") }

// TaskOutput takes the directory from the session's own name, never from the task's row.
func (s *session) TaskOutput(taskID string) (*safeopen.Pieces, error) {
	dir := "bg/" + s.id
	if !isTaskID(taskID) {
		return nil, &safeopen.Refusal{Path: s.store.root.Path(dir), Reason: "the task id is not a plain name"}
	}
	if s.isOfDeletedSession(dir, taskID) {
		return nil, &safeopen.Refusal{Path: s.store.root.Path(dir), Reason: "the task is a deleted session's"}
	}
	return s.store.root.OpenPieces(dir, taskID+".out.")
}

// isOfDeletedSession finds out a task that an earlier session with the same id has left.
func (s *session) isOfDeletedSession(dir, taskID string) bool {
	const longestGeneration = 1 << 10
	current, _ := s.store.root.ReadFile(dir+"/.generation", longestGeneration)
	recorded := store.Sidecar(s.store.root, dir+"/"+taskID+".json").Get("generation").Str()
	return recorded != "" && recorded != strings.TrimSpace(current)
}
