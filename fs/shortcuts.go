package fs

import (
	"slices"
	"strings"
)

// A page names `records/4017.md` from its session's directory, but an editor looks for that beside
// the file that is open. The page cannot say `../records/` instead: it is opened both as latest.md
// and in pages/. So each directory whose files name paths also has their first components, as
// links that it does not list.

// startsInSession is what a path in a session's file may start with.
var startsInSession = []string{"info.json", "pages", "processes", "records", "trajectories"}

// shortcut returns the link that stands for a name which dir does not have.
func shortcut(dir Dir, name string) (link Link, found bool) {
	depth := 0
	switch {
	case name == "sessions":
		depth = depthInTree(dir)
	case slices.Contains(startsInSession, name):
		depth = depthInSession(dir)
	}
	if depth == 0 {
		return Link{}, false
	}
	attr, _ := dir.Stat()
	return Link{strings.Repeat("../", depth) + name, attr.Modified}, true
}

// depthInTree is 0 unless the files of dir name paths from the top of the tree.
func depthInTree(dir Dir) int {
	switch d := dir.(type) {
	case rootWholeDir:
		return 1
	case editedDir:
		return 1 + strings.Count(d.path, "/")
	}
	return 0
}

// depthInSession is 0 unless the files of dir name paths from a session's directory.
func depthInSession(dir Dir) int {
	switch d := dir.(type) {
	case sessionDir:
		return d.depth()
	case pagesDir:
		return d.depth() + 1
	case recordsDir:
		return d.depth() + 1
	case wholeDir:
		return d.depth() + 1
	case trajectoriesDir:
		return max(d.depth(), 1)
	case absentAgentDir:
		return 2
	}
	return 0
}

// depth counts the steps from a session's directory to that of its run or agent.
func (r logRef) depth() int {
	switch {
	case r.run != "" && r.agent != "":
		return 3
	case r.run != "" || r.agent != "":
		return 2
	}
	return 0
}
