package gitwork

import (
	"path"
	"slices"
	"strings"

	"acpfs/internal/base/lazy"
)

// role is what a command may add to a script's output.
type role int

const (
	other   role = iota
	commits      // announces one commit
	replays      // announces any number, as cherry-pick does
	opens        // announces one pull request
	shows        // prints what was written earlier, which may hold old announcements
	loops        // repeats other commands
)

// roles has the role of each command of a script, in order.
type roles []role

func rolesIn(script string) roles {
	var found roles
	for _, command := range splitScript(script) {
		words := withoutLaunchers(command.words)
		if inner, isShell := scriptOfShell(words); isShell {
			found = append(found, rolesIn(inner)...)
		} else if len(words) > 0 {
			command.words = words
			found = append(found, roleOf(command))
		}
	}
	return found
}

func (r roles) has(wanted role) bool { return slices.Contains(r, wanted) }

func (r roles) endWith(wanted role) bool { return len(r) > 0 && r[len(r)-1] == wanted }

func (r roles) count(wanted role) int {
	count := 0
	for _, one := range r {
		if one == wanted {
			count++
		}
	}
	return count
}

// launchers run the rest of their words as a command.
var launchers = []string{"!", "{", "if", "then", "elif", "else", "do", "time", "timeout", "env", "sudo", "command", "exec"}

// withoutLaunchers makes "git commit" of "then HUSKY=0 timeout 60 git commit".
func withoutLaunchers(words []string) []string {
	for i, word := range words {
		isSetting := strings.Contains(word, "=")
		isLaunchersArgument := i > 0 && strings.IndexAny(word, "-0123456789") == 0
		if !isSetting && !isLaunchersArgument && !slices.Contains(launchers, word) {
			return words[i:]
		}
	}
	return nil
}

// scriptOfShell returns the script of a command such as: bash -lc 'git commit'.
func scriptOfShell(words []string) (script string, isShell bool) {
	if len(words) < 3 || words[1] != "-c" && words[1] != "-lc" {
		return "", false
	}
	return words[2], slices.Contains([]string{"sh", "bash", "zsh"}, path.Base(words[0]))
}

func roleOf(command simpleCommand) role {
	args := command.words[1:]
	switch path.Base(command.words[0]) {
	case "git":
		return roleOfGit(withoutOptions(args, "-C", "-c", "--git-dir", "--work-tree"))
	case "gh":
		return roleOfGh(withoutOptions(args, "-R", "--repo"))
	case "for", "while", "until":
		return loops
	case "cat", "head", "tail", "less", "more", "grep", "rg", "sed", "awk", "jq":
		if !command.isFed && !command.isCaptured {
			return shows
		}
	}
	return other
}

// withoutOptions drops the options before a subcommand. Those named have a value in the next word.
func withoutOptions(args []string, withValue ...string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if slices.Contains(withValue, args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// silentOption keeps git commit from announcing a commit, or from making one.
var silentOption = lazy.Regexp(`^(--quiet|--dry-run|-[ans]*q[a-zA-Z]*)$`)

func roleOfGit(args []string) role {
	if len(args) == 0 {
		return other
	}
	switch args[0] {
	case "commit":
		if !slices.ContainsFunc(args, silentOption().MatchString) {
			return commits
		}
	case "cherry-pick", "revert", "rebase", "merge":
		return replays
	case "log", "show", "reflog":
		if slices.ContainsFunc(args, setsFormat) { // git's own formats start no line with a message
			return shows
		}
	}
	return other
}

func setsFormat(arg string) bool {
	return strings.HasPrefix(arg, "--format") || strings.HasPrefix(arg, "--pretty")
}

func roleOfGh(args []string) role {
	if len(args) >= 2 && args[0] == "pr" && args[1] == "create" && !slices.Contains(args, "--dry-run") {
		return opens
	}
	return shows
}
