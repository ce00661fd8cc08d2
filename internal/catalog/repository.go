package catalog

import (
	"cmp"
	"strings"

	"acpfs/internal/base/lazy"
)

// Project returns the directory of the session's project: its repository if it ran in a worktree,
// and else where it ran. It depends on no other session, and reads nothing.
//
// A tool that keeps worktrees in the home directory, as Codex does, puts only the repository's
// name in their paths. So that is all that the project is there, as it is where a rule names it.
func (d *Described) Project() string {
	if name := d.rules.nameOf(d.Info.Cwd); name != "" {
		return name
	}
	return d.rules.projectOf(cmp.Or(d.Info.Repository, d.Info.Cwd))
}

var (
	// managedWorktree matches ~/.codex/worktrees/<id>/<repository's name>, ~/.t3/worktrees/<name>/x and their like.
	managedWorktree = lazy.Regexp(
		`/(?:\.codex[^/]*/worktrees/[^/]+|\.(?:t3|superset|cursor)/worktrees|conductor/workspaces)/([^/]+)`)
	// ownWorktree matches <repository>/.claude/worktrees/x, /.gemini/worktrees/x, /.worktrees/x and .worktrees/x.
	ownWorktree = lazy.Regexp(`^(.+?)(?:/\.claude/|/\.gemini/|/\.|\.)worktrees/`)
	// A home directory's worktrees are those of many repositories.
	homeDir   = lazy.Regexp(`^(?:/root|/home/[^/]+|(?:[A-Z]:)?/Users/[^/]+)$`)
	drivePath = lazy.Regexp(`^[A-Za-z]:[\\/]`)
)

// repositoryOf returns the repository whose worktree holds a directory, or else the directory.
func repositoryOf(dir string) string {
	dir = normal(dir)
	if !strings.Contains(dir, "worktrees/") && !strings.Contains(dir, "workspaces/") {
		return dir
	}
	if match := managedWorktree().FindStringSubmatch(dir); match != nil {
		return match[1]
	}
	if match := ownWorktree().FindStringSubmatch(dir); match != nil && !homeDir().MatchString(match[1]) {
		return match[1]
	}
	return dir
}

// normal gives a directory one spelling. A store may have been written on Windows.
func normal(dir string) string {
	if drivePath().MatchString(dir) {
		dir = strings.ToUpper(dir[:1]) + strings.ReplaceAll(dir[1:], `\`, "/")
	}
	if dir == "" {
		return ""
	}
	return cmp.Or(strings.TrimRight(dir, "/"), "/")
}
