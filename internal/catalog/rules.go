package catalog

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// ProjectRules gives a project's name for patterns of path.Match, such as "/src/kiln-*". It joins what
// no layout can: clones, renames, and the worktrees of any tool.
type ProjectRules map[string]string

// Check returns what is wrong with the first rule that could never work.
func (r ProjectRules) Check() error {
	for _, pattern := range slices.Sorted(maps.Keys(r)) {
		_, err := path.Match(pattern, "")
		switch {
		case err != nil:
			return fmt.Errorf("%q is not a pattern; write one such as \"~/src/kiln-*\"", pattern)
		case !path.IsAbs(pattern) && !strings.HasPrefix(pattern, "~/") && !drivePath().MatchString(pattern):
			return fmt.Errorf("%q does not start with / or ~/", pattern)
		case r[pattern] == "":
			return fmt.Errorf("%q has no project's name", pattern)
		}
	}
	return nil
}

// nameOf returns the name for a directory, or "". The rule that matches it, or else the nearest
// directory above it, decides. Of several the longest does.
func (r ProjectRules) nameOf(dir string) string {
	if len(r) == 0 {
		return ""
	}
	for dir = normal(dir); dir != path.Dir(dir) && dir != ""; dir = path.Dir(dir) {
		var best string
		for pattern := range r {
			isBetter := len(pattern) > len(best) || len(pattern) == len(best) && pattern < best
			if isMatch, _ := path.Match(normal(pattern), dir); isMatch && isBetter {
				best = pattern
			}
		}
		if best != "" {
			return r[best]
		}
	}
	return ""
}

// projectOf returns the project that holds a directory.
func (r ProjectRules) projectOf(dir string) string {
	if name := r.nameOf(dir); name != "" {
		return name
	}
	repository := repositoryOf(dir)
	if name := r.nameOf(repository); name != "" {
		return name
	}
	return repository
}
