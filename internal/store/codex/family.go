package codex

import "acpfs/internal/store"

// family says which threads are sessions, and which are whose sub-agents.
type family struct {
	roots    []threadKey
	children map[string][]threadKey
}

// familyIn works out the family once for each listing.
func (s *codexStore) familyIn(files *listing, progress func()) (family, error) {
	files.familyOnce.Do(func() { files.family, files.familyErr = s.readFamily(files, progress) })
	return files.family, files.familyErr
}

// readFamily reads the first line of every thread that has not been read before.
func (s *codexStore) readFamily(files *listing, progress func()) (family, error) {
	keys := files.threads
	parents, err := store.ListEach(keys, func(key threadKey) ([]string, error) {
		defer progress()
		return []string{s.parentOf(files, files.byThread[key][0])}, nil
	})
	found := family{children: map[string][]threadKey{}}
	for i, parent := range parents {
		if parent == "" {
			found.roots = append(found.roots, keys[i])
		} else if keys[i].copy == 0 {
			found.children[parent] = append(found.children[parent], keys[i])
		}
	}
	if files.since == everything {
		s.headers.Sweep()
	}
	return found, err
}

// parentOf returns the thread that started a sub-agent, or "" for a session. An agent
// that leads up to no session in the store counts as one, or it would be lost.
func (s *codexStore) parentOf(files *listing, r rollout) string {
	parent := s.header(r).Parent
	if parent == "" {
		return ""
	}
	ancestor, found := s.firstRollout(files, parent)
	if !found {
		return ""
	}
	for range store.MaxDepth {
		next := s.header(ancestor).Parent
		if next == "" {
			return parent
		}
		ancestor, found = s.firstRollout(files, next)
		if !found {
			return parent // the last ancestor that is here counts as a session
		}
	}
	return ""
}

// firstRollout finds a thread in a listing, or else in the days before it.
func (s *codexStore) firstRollout(files *listing, thread string) (first rollout, found bool) {
	key := threadKey{id: thread}
	if files.byThread[key] == nil && files.since != everything {
		wider, err := s.filesWith(thread, noProgress)
		if err != nil {
			return rollout{}, false
		}
		files = wider
	}
	rollouts := files.byThread[key]
	if rollouts == nil {
		return rollout{}, false
	}
	return rollouts[0], true
}
