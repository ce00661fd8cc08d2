// Package gitwork finds the commits and pull requests that a shell script made.
//
// git announces a commit as "[main 1a2b3c4] Fix the table", and gh pr create prints the URL.
// But cat may print the same lines from an old log. So a line counts only if the script has a
// command that would write it, and is left out where that is in doubt.
package gitwork

import (
	"regexp"
	"slices"
	"strings"

	"acpfs/internal/base/lazy"
)

// Run is a script that has been run.
type Run struct {
	Script, Output string
	Failed         bool
}

// Commit is a commit as git announced it.
type Commit struct {
	// Branch is "detached HEAD" if there was none.
	Branch, Hash, Subject string
}

var (
	commitLine      = lazy.Regexp(`^\[(detached HEAD|\S+)(?: \([^()]+\))? ([0-9a-f]{7,64})\] (.*)$`)
	pullRequestLine = lazy.Regexp(`^https?://[\w.:-]+/[\w.-]+/[\w.-]+/pull/\d+$`)
)

// MayAnnounce reports whether some script could have made a commit or a pull request with this output.
func MayAnnounce(output string) bool {
	run := Run{Output: output}
	return run.announcements(commitLine()) != nil || run.announcements(pullRequestLine()) != nil
}

// announcements returns the submatches of each distinct line of the output that matches.
func (r Run) announcements(pattern *regexp.Regexp) [][]string {
	const most = 1000 // each commit costs a search of the script
	var found [][]string
	seen := map[string]bool{}
	for line := range strings.Lines(r.Output) {
		line = strings.TrimRight(line, "\r\n")
		match := pattern.FindStringSubmatch(line)
		if match == nil || seen[line] || len(seen) == most {
			continue
		}
		seen[line] = true
		found = append(found, match)
	}
	return found
}

// Commits returns those that the script made. One stands even if a later command failed, as git push may.
func (r Run) Commits() []Commit {
	lines := r.announcements(commitLine())
	if lines == nil {
		return nil
	}
	script := rolesIn(r.Script)
	committers := script.count(commits)
	if r.Failed && script.endWith(commits) {
		committers-- // it failed, or never ran
	}
	if committers == 0 && !script.has(replays) {
		return nil
	}
	explainsAll := len(lines) <= committers || script.has(replays) || script.has(loops)
	isInDoubt := !explainsAll || script.has(shows)
	spelled := unquoter.Replace(r.Script)
	spells := func(text string) bool { return text != "" && strings.Contains(spelled, unquoter.Replace(text)) }
	var made []Commit
	for _, match := range lines {
		commit := Commit{Branch: match[1], Hash: match[2], Subject: match[3]}
		isEchoed := spells(match[0])
		if !isEchoed && (!isInDoubt || spells(commit.Subject)) {
			made = append(made, commit)
		}
	}
	return made
}

// unquoter takes off what a message may gain when it is written in a script.
var unquoter = strings.NewReplacer(`\`, "", `'`, "", `"`, "")

// refusals are what gh pr create says when it opens nothing. After the first comes the older one's URL.
var refusals = []string{"already exists:", "pull request create failed"}

// PullRequests returns the URLs of those that the script opened.
func (r Run) PullRequests() []string {
	lines := r.announcements(pullRequestLine())
	isSaid := func(refusal string) bool { return strings.Contains(r.Output, refusal) }
	if lines == nil || slices.ContainsFunc(refusals, isSaid) {
		return nil
	}
	script := rolesIn(r.Script)
	first := slices.Index(script, opens)
	if first < 0 {
		return nil
	}
	mayNotHaveRun := r.Failed && (script.endWith(opens) || script[:first].has(shows))
	explainsAll := len(lines) <= script.count(opens) || script.has(loops) && !script.has(shows)
	if mayNotHaveRun || !explainsAll {
		return nil
	}
	urls := make([]string, len(lines))
	for i, match := range lines {
		urls[i] = match[0]
	}
	return urls
}
