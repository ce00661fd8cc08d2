// Package pi reads the store of the pi coding agent.
//
// A session is one file, whose entries form a tree: each names its parent. A fork is a file
// that starts with copies of another's entries. Subagents come from extensions: see agents.go and children.go.
package pi

import (
	"cmp"
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

const (
	project = "--*--"
	// A log is named after its start and its id, unless the person has chosen another name.
	startTime = "????-??-??T??-??-??-???Z_"
	datedLog  = startTime + "{id}.jsonl"
)

// Kind is pi. Its store is its own directory, or one that stands in for its sessions/.
var Kind = store.Kind{
	Name:   "pi",
	Places: places,
	Logs: store.Logs{AgentInTree: childID, Sessions: []store.Pattern{
		{Path: "sessions/" + project + "/" + datedLog},
		{Path: "sessions/" + project + "/{id}.jsonl"},
		{Path: "sessions/" + datedLog},
		{Path: project + "/" + datedLog},
		{Path: project + "/{id}.jsonl"},
		{Path: datedLog},
	}},
	Header:        store.Header{Is: isHeader, ID: "id", Cwd: "cwd", Time: "timestamp", Complete: addSource},
	Format:        formatOf,
	Describe:      describe,
	DescribeAgent: describeChild,
	Embedded:      &store.Embedding{Find: embeddedAgents, Lines: entriesOf},
	History:       []string{"sessions", project},
	Known: []string{
		"sessions/*/" + artifactsDir, "sessions/*/*/*/*/" + artifactsDir,
		project + "/" + artifactsDir, project + "/*/*/*/" + artifactsDir,
	},
	Home: ".pi/agent",
	Marks: []string{
		"sessions/" + project + "/", "sessions/" + startTime + "*.jsonl",
		startTime + "*.jsonl", project + "/" + startTime + "*.jsonl",
	},
}

func places(getenv func(string) string) []string {
	found := store.UsualPlaces("PI_CODING_AGENT_DIR", ".pi/agent")(getenv)
	if dir := getenv("PI_CODING_AGENT_SESSION_DIR"); dir != "" {
		found = append(found, dir)
	}
	return found
}

func isHeader(line jsonv.Value) bool {
	return line.Get("type").Text() == "session" && line.Get("id").IsString() && line.Get("cwd").IsString()
}

func addSource(facts *store.Facts, header, _ jsonv.Value) { facts.ForkOf = sourceOf(header) }

// sourceOf returns the id of the session that a fork was made from, whose path is in its header.
// Format 1 has it as branchedFrom.
func sourceOf(header jsonv.Value) string {
	source := cmp.Or(header.Get("parentSession"), header.Get("branchedFrom")).Copy()
	name := source[strings.LastIndexAny(source, `/\`)+1:]
	if id, isDated := store.IDIn(datedLog, name); isDated {
		return id
	}
	return strings.TrimSuffix(name, ".jsonl")
}

// isCopy reports whether an entry of this time came from a fork's source. Copies keep their times.
func isCopy(header store.Facts, at event.Time) bool {
	return header.ForkOf != "" && at != 0 && at < header.Created
}

func describe(info *store.Info, file store.File, log *store.Snapshot) error {
	if !file.IsLone() {
		info.Resume = resumeCommand(file)
	}
	if info.Title == clearedName {
		ends, err := log.Ends(nil)
		info.Title = ends.Prompt
		return err
	}
	return nil
}

// resumeCommand names the file where pi would not find it by its id. It goes by the one in the
// header, which in format 1 can differ from the one in the name.
func resumeCommand(file store.File) []string {
	dir, name := path.Split(file.Name)
	_, isDated := store.IDIn(datedLog, name)
	isInProject, _ := path.Match(project, path.Base(dir))
	if isDated && isInProject && cmp.Or(file.Header().ID, file.ID) == file.ID {
		return []string{"pi", "--session", file.ID}
	}
	return []string{"pi", "--session", file.Path()}
}
