package fs

import (
	"fmt"
	"hash/maphash"
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/catalog"
	"acpfs/internal/changes"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
	"acpfs/internal/whole"
	"acpfs/trajectories"
)

// patchSources is all that one changes.diff is made from.
type patchSources struct {
	cwd        string
	logs       []*transcript.Transcript
	unreadable []changes.Part
}

// patchVersion changes whenever any of a patch's sources does.
type patchVersion uint64

func (r logRef) changesFile() (Node, error) {
	session, err := r.entry()
	if err != nil {
		return nil, err
	}
	t, err := r.transcript()
	if err != nil {
		return nil, err
	}
	sources := patchSources{cwd: catalog.Describe(session).Info.Cwd, logs: []*transcript.Transcript{t}}
	if r.agent == "" {
		if err := sources.addAgents(session.Session); err != nil {
			return nil, err
		}
	}
	version := sources.version()
	file, err := cache.Load(t.Current(), version, sources.file)
	if err != nil {
		return nil, err
	}
	attr := Attr{Size: file.Size(), Modified: r.modified(), Version: uint64(version)}
	return &longFile{r, attr, file, t, t.All()}, nil
}

func (s *patchSources) addAgents(session store.Session) error {
	agents, err := trajectories.All(session)
	if err != nil {
		return err
	}
	for _, agent := range agents {
		t, err := agent.Transcript()
		if err == nil {
			err = t.Check()
		}
		switch {
		case isStale(err):
			return err
		case err != nil:
			s.unreadable = append(s.unreadable, changes.Unreadable(agent.Dir()))
		default:
			s.logs = append(s.logs, t)
		}
	}
	return nil
}

func (s *patchSources) version() patchVersion {
	state := fmt.Appendln(nil, s.cwd, len(s.unreadable))
	for _, t := range s.logs {
		state = fmt.Appendln(state, t.Version())
	}
	return patchVersion(maphash.Bytes(versionSeed, state))
}

// file also says how many bytes the file holds.
func (s *patchSources) file() (*whole.File, int, error) {
	parts, err := changes.Patch(s.cwd, s.logs)
	cost := 0
	for _, part := range parts {
		cost += part.Cost
	}
	return whole.Changes(slices.Concat(s.unreadable, parts)), cost, err
}
