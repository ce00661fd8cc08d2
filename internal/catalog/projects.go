package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/plaintext"
)

// Unwrapped returns the sessions of an index that no other repeats.
func Unwrapped(index []Described) []*Described {
	sessions := make([]*Described, 0, len(index))
	for i := range index {
		if !index[i].Wrapped {
			sessions = append(sessions, &index[i])
		}
	}
	return sessions
}

// ProjectNames names each of the sessions' directories by its last component, with
// more of its path where two would collide.
func ProjectNames(sessions []*Described) map[string]string {
	depths := map[string]int{} // by path
	for _, session := range sessions {
		depths[normal(session.Info.Cwd)] = 1
	}
	for lengthened := true; lengthened; {
		lengthened = false
		sharing := map[string][]string{}
		for path, depth := range depths {
			name := projectName(path, depth)
			sharing[name] = append(sharing[name], path)
		}
		for _, paths := range sharing {
			for _, path := range paths {
				if len(paths) > 1 && depths[path] <= deepest {
					depths[path]++
					lengthened = true
				}
			}
		}
	}
	names := map[string]string{}
	for _, session := range sessions {
		if cwd := session.Info.Cwd; names[cwd] == "" {
			names[cwd] = projectName(normal(cwd), depths[normal(cwd)])
		}
	}
	return names
}

// deepest is the most components in a name. Paths that still collide get a hash.
const deepest = 8

// normal also reads the paths of a store that was written on Windows.
func normal(cwd string) string {
	if len(cwd) > 2 && cwd[1:3] == `:\` {
		cwd = strings.ReplaceAll(cwd, `\`, "/")
	}
	if trimmed := strings.TrimRight(cwd, "/"); trimmed != "" || cwd == "" {
		return trimmed
	}
	return "root"
}

func projectName(path string, depth int) string {
	components := strings.Split(strings.TrimLeft(path, "/"), "/")
	name := strings.Join(components[max(len(components)-depth, 0):], "-")
	name = cmp.Or(strings.TrimLeft(plaintext.Line(name, 200), "-. "), "no-project")
	if depth > deepest || name == "HEAD" { // git probes for HEAD, so no directory has one
		return withHash(name, path)
	}
	return name
}

// inProject returns the sessions of the project with a name, or else of the one that holds a directory.
func inProject(index []Described, nameOrDir string) ([]Entry, error) {
	names := ProjectNames(Unwrapped(index))
	project, err := findProject(names, nameOrDir)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for i := range index {
		if names[index[i].Info.Cwd] == project {
			entries = append(entries, index[i].Entry)
		}
	}
	return entries, nil
}

// findProject returns a project's name, given the names by directory.
func findProject(names map[string]string, nameOrDir string) (string, error) {
	if slices.Contains(slices.Collect(maps.Values(names)), nameOrDir) {
		return nameOrDir, nil
	}
	dir, err := filepath.Abs(nameOrDir)
	if err != nil {
		return "", err
	}
	// An agent may have recorded either form, and the directory may be gone by now.
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil && !strings.Contains(nameOrDir, "/") {
		return "", fmt.Errorf("no project is named %q; `acpfs ls projects` lists them", nameOrDir)
	}
	var innermost string
	for cwd := range names {
		holds := isWithin(dir, cwd) || isWithin(resolved, cwd)
		if holds && len(cwd) > len(innermost) {
			innermost = cwd
		}
	}
	if innermost == "" {
		return "", fmt.Errorf("no project holds %s; `acpfs ls projects` lists them", dir)
	}
	return names[innermost], nil
}

// isWithin does not count / as holding everything.
func isWithin(path, dir string) bool {
	return path == dir || strings.HasPrefix(path+"/", normal(dir)+"/")
}
