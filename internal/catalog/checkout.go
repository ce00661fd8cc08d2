package catalog

import (
	"path"
	"strings"
)

// Checkout returns the top directory of the worktree or the ruled clone that holds a path, and its project.
// For /src/kiln/.claude/worktrees/x/lib/a.go they are /src/kiln/.claude/worktrees/x and /src/kiln.
// Both are "" if no layout and no rule knows the path.
func (r ProjectRules) Checkout(name string) (top, project string) {
	name = normal(name)
	if top = worktreeTop(name); top != "" {
		return top, r.projectOf(top + "/")
	}
	project = r.nameOf(name)
	if project == "" {
		return "", ""
	}
	for top = name; r.nameOf(path.Dir(top)) == project; {
		top = path.Dir(top)
	}
	return top, project
}

func worktreeTop(name string) string {
	if repositoryOf(name) == name {
		return ""
	}
	above := ownWorktree().FindString(name)
	if span := managedWorktree().FindStringIndex(name); span != nil {
		if strings.HasPrefix(name[span[0]:], "/.codex") { // its worktrees end in the repository's name
			return name[:span[1]]
		}
		above = name[:span[1]] + "/"
	}
	below, isBelow := strings.CutPrefix(name, above)
	if !isBelow {
		return ""
	}
	worktree, _, _ := strings.Cut(below, "/")
	return above + worktree
}

// Absolute returns a path that the session has logged in the one spelling that projects have,
// such as C:/src/kiln/a.go. It stays relative if the session's directory is not known.
func (d *Described) Absolute(logged string) string {
	cwd := normal(d.Info.Cwd)
	if drivePath().MatchString(cwd) || strings.HasPrefix(cwd, `\\`) {
		cwd = strings.ReplaceAll(cwd, `\`, "/")
		logged = strings.ReplaceAll(logged, `\`, "/")
	}
	if len(logged) > 1 && logged[1] == ':' {
		return path.Clean(normal(logged))
	}
	if path.IsAbs(logged) {
		return path.Clean(logged)
	}
	return path.Join(cwd, logged)
}
