package store

import (
	"cmp"
	"iter"
	"slices"
)

// MaxDepth bounds a chain of forks, and one of subagents.
const MaxDepth = 64

// Lineage yields a session, the one that it was forked from, and so on. sourceOf returns the zero
// value for a session that is no fork. A chain that loops, or is deeper than MaxDepth, is cut short.
func Lineage[S comparable](session S, sourceOf func(S) S) iter.Seq[S] {
	return func(yield func(S) bool) {
		var none S
		var seen []S
		for next := session; next != none && !slices.Contains(seen, next); next = sourceOf(next) {
			seen = append(seen, next)
			if !yield(next) || len(seen) > MaxDepth {
				return
			}
		}
	}
}

// Descendants returns the agents that a session started, then those that they started, and so on.
func Descendants(session string, startedBy func(id string) ([]*Agent, error)) ([]*Agent, error) {
	var all []*Agent
	parents := []string{session}
	for i := 0; i < len(parents); i++ {
		children, err := startedBy(parents[i])
		if err != nil {
			return all, err
		}
		for _, child := range children {
			if child.ID != session { // a damaged store may make a session its own descendant
				all = append(all, child)
				parents = append(parents, child.ID)
			}
		}
	}
	return all, nil
}

// RunsOf returns the workflow runs that any of some sessions has, sorted.
func RunsOf(sessions iter.Seq[*Session]) ([]string, error) {
	var all []string
	var failure error
	for session := range sessions {
		runs, err := session.Runs()
		all = append(all, runs...)
		failure = cmp.Or(failure, err)
	}
	slices.Sort(all)
	return slices.Compact(all), failure
}

// PathsOf returns the SourcePaths of some agents, which a backup of their session must hold too.
func PathsOf(agents []*Agent) []string {
	var paths []string
	for _, agent := range agents {
		paths = append(paths, agent.SourcePaths()...)
	}
	return paths
}
