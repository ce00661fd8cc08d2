package blame

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A log has /Users/ann/kiln/lib/a.go, and the disk has /src/oven/lib/a.go. That is one file if
// /Users/ann/kiln is a clone of /src/oven. Names cannot tell, since clones are renamed and unrelated
// projects have a lib/a.go too. So the files that were edited below /Users/ann/kiln are looked for
// below /src/oven, and each that is there with its lines is a vote for it.

// pairing is a logged directory that may be a clone of one on the disk.
type pairing struct{ logged, local string }

// EditsOf returns the edits of a file on the disk, in any clone, newest first.
func (h *History) EditsOf(name string) ([]*Edit, error) {
	given, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(given)
	if err != nil {
		return nil, err
	}
	repository := repositoryAbove(resolved)
	var mentions []mention
	candidates := map[pairing][]mention{}
	for _, log := range h.logs {
		for _, logged := range log.paths {
			if logged == given || logged == resolved {
				mentions = append(mentions, mention{log, logged})
			} else if pair, isPaired := h.pair(log, logged, resolved, repository); isPaired {
				candidates[pair] = append(candidates[pair], mention{log, logged})
			}
		}
	}
	isClone := map[pairing]bool{} // by projects, so that one worktree speaks for the others
	for pair := range candidates {
		projects := h.projectsOf(pair)
		isClone[projects] = isClone[projects] || projects.logged == projects.local || h.winsVote(pair)
	}
	for pair, found := range candidates {
		if isClone[h.projectsOf(pair)] {
			mentions = append(mentions, found...)
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int {
		return cmp.Or(cmp.Compare(a.log.rank, b.log.rank), cmp.Compare(a.path, b.path))
	})
	return h.editsOf(mentions), nil
}

// repositoryAbove returns the nearest directory above a file that is the top of a repository, or "".
func repositoryAbove(name string) string {
	for dir := filepath.Dir(name); dir != "/"; dir = filepath.Dir(dir) {
		if isRepository(dir) {
			return dir
		}
	}
	return ""
}

// isRepository passes over a .git directory with no HEAD, as git does. In a worktree, .git is a file.
func isRepository(dir string) bool {
	git, err := os.Stat(dir + "/.git")
	isWorktree := err == nil && git.Mode().IsRegular()
	return isWorktree || exists(dir+"/.git/HEAD") || exists(dir+"/.jj") || exists(dir+"/.hg")
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// pair returns the directories below which a logged path and a file on the disk are the same.
func (h *History) pair(log *editLog, logged, local, repository string) (pair pairing, isPaired bool) {
	if path.Base(logged) != path.Base(local) {
		return pair, false
	}
	top := h.topOf(log, logged)
	below := strings.TrimPrefix(local, repository)
	if repository == "" { // as in an unpacked archive
		below = strings.TrimPrefix(logged, top)
	}
	pair.logged, isPaired = strings.CutSuffix(logged, below)
	if !isPaired || !strings.HasSuffix(local, below) {
		return pair, false
	}
	pair.local = strings.TrimSuffix(local, below)
	// kiln/docs/README.md is not oven/README.md, if there is an oven/docs.
	if inner, isInner := strings.CutPrefix(pair.logged, top+"/"); isInner {
		twin := pair.local + "/" + inner
		return pair, !exists(twin) || isRepository(twin) || inner == path.Base(pair.local)
	}
	return pair, true
}

// topOf returns the top of the worktree that holds a path, or else the directory of its session.
func (h *History) topOf(log *editLog, logged string) string {
	top, _ := h.rules.Checkout(path.Dir(logged))
	return cmp.Or(top, log.session.Absolute("."))
}

// projectsOf replaces each directory that is a worktree, or has a rule, with its project.
func (h *History) projectsOf(pair pairing) pairing {
	projectOf := func(dir string) string {
		if top, project := h.rules.Checkout(dir); top != "" && top == dir {
			return project
		}
		return dir
	}
	return pairing{projectOf(pair.logged), projectOf(pair.local)}
}
