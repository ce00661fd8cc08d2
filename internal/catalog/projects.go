package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/base/plaintext"
)

// IsListed reports whether the session belongs in recent/ and projects/.
func (d *Described) IsListed() bool { return !d.Wrapped && !d.Empty }

// ProjectNames returns the names in projects/, by Described.Project.
func ProjectNames(index []Described) map[string]string {
	homes := map[string]string{} // by project, the directory that it is filed under
	for i := range index {
		if index[i].IsListed() {
			project := index[i].Project()
			homes[project] = project
		}
	}
	namesakes := map[string][]string{}
	for project := range homes {
		if strings.Contains(project, "/") {
			namesakes[path.Base(project)] = append(namesakes[path.Base(project)], project)
		}
	}
	// A repository that is known only by its name is the directory of that name, if there is just one.
	for project := range homes {
		if dirs := namesakes[project]; len(dirs) == 1 {
			homes[project] = dirs[0]
		}
	}
	depths := distinctDepths(slices.Collect(maps.Values(homes)))
	names := map[string]string{}
	for project, home := range homes {
		names[project] = projectName(home, depths[home])
	}
	return names
}

// ShortProjectName is the session's project's name where no other collides with it.
func (d *Described) ShortProjectName() string { return projectName(d.Project(), 1) }

// ProjectName returns the name of the session's project, given ProjectNames. A project with no listed
// session is not among those.
func (d *Described) ProjectName(names map[string]string) string {
	if name := names[d.Project()]; name != "" {
		return name
	}
	return d.ShortProjectName()
}

// distinctDepths returns how many of each directory's last components tell it from the others.
func distinctDepths(dirs []string) map[string]int {
	depths := map[string]int{}
	for _, dir := range dirs {
		depths[dir] = 1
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
	return depths
}

// deepest is the most components in a name. Paths that still collide get a hash.
const deepest = 8

func projectName(path string, depth int) string {
	if path == "/" {
		path = "root"
	}
	components := strings.Split(strings.TrimLeft(path, "/"), "/")
	name := strings.Join(components[max(len(components)-depth, 0):], "-")
	name = cmp.Or(strings.TrimLeft(plaintext.Line(name, 200), "-. "), "no-project")
	if depth > deepest || name == "HEAD" { // git probes for HEAD, so no directory has one
		return withHash(name, path)
	}
	return name
}

// inProject returns the sessions of the project with a name, or else of the one that holds a
// directory. A wrapped session goes with its wrapper too, wherever it began.
func (c *Catalog) inProject(index []Described, nameOrDir string) ([]Described, error) {
	names := ProjectNames(index)
	project, err := c.findProject(index, names, nameOrDir)
	if err != nil {
		return nil, err
	}
	isWrappedHere := map[string]bool{}
	for i := range index {
		for _, id := range index[i].Info.Wraps {
			isWrappedHere[id] = isWrappedHere[id] || names[index[i].Project()] == project
		}
	}
	var sessions []Described
	for i := range index {
		if names[index[i].Project()] == project || isWrappedHere[index[i].ID] {
			sessions = append(sessions, index[i])
		}
	}
	return sessions, nil
}

// findProject returns a project's name, given ProjectNames.
func (c *Catalog) findProject(index []Described, names map[string]string, nameOrDir string) (string, error) {
	if slices.Contains(slices.Collect(maps.Values(names)), nameOrDir) {
		return nameOrDir, nil
	}
	if name := names[normal(nameOrDir)]; name != "" && nameOrDir != "." { // as info.json has it
		return name, nil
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
	byDir := maps.Clone(names)
	for i := range index {
		if name := names[index[i].Project()]; name != "" && index[i].Info.Repository != "" {
			byDir[normal(index[i].Info.Cwd)] = name // a worktree that only the store knows for one
		}
	}
	forms := []string{c.Projects.projectOf(dir), c.Projects.projectOf(resolved)}
	var innermost string
	for known := range byDir {
		holds := slices.ContainsFunc(forms, func(form string) bool { return isWithin(form, known) })
		if holds && len(known) > len(innermost) {
			innermost = known
		}
	}
	if innermost != "" {
		return byDir[innermost], nil
	}
	if slices.Contains(slices.Collect(maps.Values(names)), forms[0]) { // a new worktree of Codex's
		return forms[0], nil
	}
	return "", fmt.Errorf("no project holds %s; `acpfs ls projects` lists them", dir)
}

// isWithin does not count / as holding everything.
func isWithin(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
