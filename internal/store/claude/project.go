package claude

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// project is one folder of projects/. The user may have made it a link, so it is a safeopen.Root of its own.
type project struct {
	root      safeopen.Root
	engine    *store.Engine
	listing   store.Fresh[projectFiles]
	owners    store.Fresh[agentOwners]
	summaries store.Fresh[summaries]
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
		files.anyRuns = sync.OnceValue(func() bool { return p.anyHasRuns(files.folders) })
		entries, err := p.root.ReadDir(".")
		for _, entry := range entries {
			if entry.Type.IsDir() {
				files.folders[entry.Name] = true
				continue
			}
			id, isLog := strings.CutSuffix(entry.Name, logSuffix)
			if !isLog {
				continue
			}
			if !entry.Type.IsRegular() && !p.holds(id) { // holds logs the refusal
				continue
			}
			if isSessionName(id) {
				files.sessions = append(files.sessions, id)
			} else if agent := agentID(entry.Name); agent != "" {
				files.agents = append(files.agents, agent)
			}
		}
		return files, err
	})
}

func (p *project) anyHasRuns(folders map[string]bool) bool {
	for id := range folders {
		if p.root.HasDir(id + runsDir) {
			return true
		}
	}
	return false
}

// holds reports whether the folder has this session's log, readable or not.
func (p *project) holds(id string) bool {
	_, err := p.root.Stat(id + logSuffix)
	if err == nil {
		return true
	}
	return !errors.Is(err, fs.ErrNotExist) && p.root.HasDir(".")
}

// sessionOf returns the session that an agent's file of release 2.0 belongs to. That release also ran
// two "Warmup" agents at each launch, for which it returns warmupOf(session). ok is false while the file is empty.
func (p *project) sessionOf(agent string) (session string, ok bool) {
	file := store.LogFile{Root: p.root, Name: agentFile(".", agent)}
	found, _ := store.DescribedFile(p.engine, file, func() (found agentOwner, err error) {
		err = file.FirstLine(func(line string) { found = ownerIn(line) })
		return found, err
	})
	return found.Session, found.IsKnown
}

// agentOwner is what the first line of a 2.0 agent's file says.
type agentOwner struct {
	Session string
	IsKnown bool
}

func ownerIn(line string) agentOwner {
	first, _ := jsonv.Object(line)
	session := first.Get("sessionId").Copy()
	if first.Get("message", "content") == `"Warmup"` {
		session = warmupOf(session)
	}
	return agentOwner{Session: session, IsKnown: first != ""}
}

// warmupOf names the owner of a session's Warmup agents, which is no session.
func warmupOf(session string) string { return session + "/warmup" }

// agentOwners says which session each 2.0 agent belongs to.
type agentOwners struct {
	byAgent   map[string]string
	bySession map[string][]string // sorted
}

// agentOwners reads each agent's file only once.
func (p *project) agentOwners() (agentOwners, error) {
	return p.owners.Get(func(known agentOwners) (agentOwners, error) {
		files, err := p.files()
		next := agentOwners{map[string]string{}, map[string][]string{}}
		for _, agent := range slices.Sorted(slices.Values(files.agents)) {
			session, ok := known.byAgent[agent]
			if !ok {
				session, ok = p.sessionOf(agent)
			}
			if ok {
				next.byAgent[agent] = session
				next.bySession[session] = append(next.bySession[session], agent)
			}
		}
		return next, err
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
			if known.read[id] {
				next.read[id] = true
				continue
			}
			log := store.SessionLog(p.root, id+logSuffix)
			own, _ := store.DescribedFile(p.engine, log, func() (fileSummaries, error) { return p.readSummaries(log) })
			maps.Copy(next.byLeaf, own.ByLeaf)
			next.read[id] = own.AreAll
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

// fileSummaries is the summaries at the start of one file.
type fileSummaries struct {
	ByLeaf map[string]string
	// AreAll is set once another kind of line follows them.
	AreAll bool
}

func (p *project) readSummaries(log store.LogFile) (fileSummaries, error) {
	found := fileSummaries{ByLeaf: map[string]string{}}
	for r, err := range store.Peek(p.engine, log, store.Format{IsRecord: isRecord}).Find(nil) {
		if err != nil {
			return found, err
		}
		if r.Line.Get("type") != `"summary"` {
			found.AreAll = true
			break
		}
		// A summary is a model's answer, so a failed request leaves its error there.
		summary := r.Line.Get("summary").Text()
		if !summary.HasPrefix("Invalid API key") && !summary.HasPrefix("API Error") {
			found.ByLeaf[r.Line.Get("leafUuid").Copy()] = store.Title(summary)
		}
	}
	return found, nil
}
