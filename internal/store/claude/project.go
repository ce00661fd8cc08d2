package claude

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/cache"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// project is one folder of projects/. It is a root: the user may have made it a link.
type project struct {
	root      safeopen.Root
	listing   cache.Fresh[projectFiles]
	owners    cache.Fresh[map[string]string]
	summaries cache.Fresh[summaries]
}

type projectFiles struct {
	sessions []string
	agents   []string        // release 2.0 kept its agents' files here
	folders  map[string]bool // the sessions that have one
	anyRuns  func() bool
}

func (p *project) files() (projectFiles, error) {
	return p.listing.Get(func(projectFiles) (projectFiles, error) {
		files := projectFiles{folders: map[string]bool{}}
		files.anyRuns = sync.OnceValue(func() bool {
			return slices.ContainsFunc(slices.Collect(maps.Keys(files.folders)), func(id string) bool { return p.root.HasDir(id + runsDir) })
		})
		entries, err := p.root.ReadDir(".")
		for _, entry := range entries {
			switch id, isLog := strings.CutSuffix(entry.Name, logSuffix); {
			case entry.Type.IsDir():
				files.folders[entry.Name] = true
			case !isLog || !entry.Type.IsRegular() && !p.holds(id): // holds logs the refusal
			case isSessionName(id):
				files.sessions = append(files.sessions, id)
			case agentID(entry.Name) != "":
				files.agents = append(files.agents, agentID(entry.Name))
			}
		}
		return files, err
	})
}

// holds reports whether the folder has this session's log, readable or not.
func (p *project) holds(id string) bool {
	file, err := p.root.Open(id + logSuffix)
	if err == nil {
		file.Close()
	}
	return err == nil || !errors.Is(err, fs.ErrNotExist) && p.root.HasDir(".")
}

// firstLine returns the first line of a log, or "" while it has none.
func (p *project) firstLine(path string) jsonv.Value {
	line, _ := ndjson.FirstLine(ndjson.Source{Root: p.root, Path: path}, ndjson.MaxLine)
	object, _ := jsonv.Object(line)
	return object
}

// ownerOf returns the session that a 2.0 agent's file belongs to. The two Warmup
// agents of each launch are nobody's. ok is false while the file is empty.
func (p *project) ownerOf(agent string) (session string, ok bool) {
	first := p.firstLine(agentFile(".", agent))
	if first.Get("message", "content") == `"Warmup"` {
		return "", true
	}
	return first.Get("sessionId").Copy(), first != ""
}

// agentOwners returns the owner of each 2.0 agent, reading each file only once.
func (p *project) agentOwners() (map[string]string, error) {
	return p.owners.Get(func(known map[string]string) (map[string]string, error) {
		files, err := p.files()
		owners := make(map[string]string, len(files.agents))
		for _, agent := range files.agents {
			owner, ok := known[agent]
			if !ok {
				owner, ok = p.ownerOf(agent)
			}
			if ok {
				owners[agent] = owner
			}
		}
		return owners, err
	})
}

// summaries holds the titles that releases before 2.1 wrote at the start of some
// file of the project, each for the conversation that ends in a given line.
type summaries struct {
	read   map[string]bool
	byLeaf map[string]string
}

func (p *project) summaryOf(leaves []string) string {
	found, _ := p.summaries.Get(func(known summaries) (summaries, error) {
		next := summaries{map[string]bool{}, map[string]string{}}
		maps.Copy(next.byLeaf, known.byLeaf)
		files, err := p.files()
		for _, id := range files.sessions {
			next.read[id] = known.read[id] || p.readSummaries(id, next.byLeaf)
		}
		return next, err
	})
	for _, leaf := range leaves {
		if title := found.byLeaf[leaf]; title != "" {
			return title
		}
	}
	return ""
}

// readSummaries reports whether it got past the file's summaries.
func (p *project) readSummaries(id string, byLeaf map[string]string) bool {
	view := ndjson.Refresh(nil, []ndjson.Source{{Root: p.root, Path: id + logSuffix}})
	for line, err := range view.Lines(view.All(), ndjson.Forward) {
		if err != nil {
			break
		}
		object, _ := jsonv.Object(line.Text)
		if object.Get("type") != `"summary"` {
			return true
		}
		// A summary is a model's answer, so a failed request leaves its error there.
		if summary := object.Get("summary").Text(); !summary.HasPrefix("Invalid API key") && !summary.HasPrefix("API Error") {
			byLeaf[object.Get("leafUuid").Copy()] = store.Title(summary)
		}
	}
	return false
}
