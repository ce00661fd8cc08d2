package codex

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/parallel"
)

// family says which threads are sessions, and which are whose sub-agents.
type family struct {
	roots    []threadKey
	children map[string][]threadKey
}

// family reads the first line of every thread that it has not read before.
func (l *listing) family(s *codexStore, progress func()) (family, error) {
	return l.related.Get(true, func() (family, error) {
		keys := make([]threadKey, 0, len(l.byThread))
		for key := range l.byThread {
			keys = append(keys, key)
		}
		slices.SortFunc(keys, func(a, b threadKey) int { return cmp.Or(strings.Compare(a.id, b.id), a.copy-b.copy) })
		parents, err := parallel.Map(keys, func(key threadKey) (string, error) {
			defer progress()
			return l.parentOf(s, l.byThread[key][0]), nil
		})
		found := family{children: map[string][]threadKey{}}
		for i, parent := range parents {
			if parent == "" {
				found.roots = append(found.roots, keys[i])
			} else if keys[i].copy == 0 {
				found.children[parent] = append(found.children[parent], keys[i])
			}
		}
		if l.since == everything {
			s.headers.Sweep()
		}
		return found, err
	})
}

// parentOf returns the thread that started a sub-agent, or "" for a session. An agent
// that leads up to no session in the store counts as one, or it would be lost.
func (l *listing) parentOf(s *codexStore, r rollout) string {
	parent := s.header(r).parent
	for next, depth := parent, 0; next != "" && depth < MaxDepth; depth++ {
		files := l
		if l.byThread[threadKey{id: next}] == nil && l.since != everything {
			files, _ = s.filesWith(next, func() {})
		}
		if files == nil || files.byThread[threadKey{id: next}] == nil {
			if depth == 0 {
				return ""
			}
			return parent
		}
		if next = s.header(files.byThread[threadKey{id: next}][0]).parent; next == "" {
			return parent
		}
	}
	return ""
}
