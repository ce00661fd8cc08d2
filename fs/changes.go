package fs

import (
	"fmt"
	"hash/maphash"
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/catalog"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/view/changes"
	"acpfs/internal/view/whole"
	"acpfs/trajectories"
)

// patchSources is all that one changes.diff is made from.
type patchSources struct {
	cwd        string
	logs       []*transcript.Transcript
	unreadable []string // the directories of agents that are left out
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
	patch := func() (*whole.File, error) { return cache.Load(t.Current(), version, sources.file) }
	size, err := sources.size(patch)
	if err != nil {
		return nil, err
	}
	attr := Attr{Size: size, Modified: r.modified(), Version: uint64(version)}
	return &patchFile{r, attr, t, patch}, nil
}

// patchFile knows its size, and folds its logs' edits when it is opened.
type patchFile struct {
	log        logRef
	attr       Attr
	transcript *transcript.Transcript
	patch      func() (*whole.File, error)
}

var _ File = (*patchFile)(nil)

func (f *patchFile) Stat() (Attr, error) { return f.attr, nil }

func (f *patchFile) Open() (Handle, error) {
	file, err := readFollowing(f.log, f.patch)
	if err != nil {
		return nil, err
	}
	if file.Size() != f.attr.Size {
		return nil, ErrStale
	}
	return (&longFile{f.log, f.attr, file, f.transcript, f.transcript.All()}).Open()
}

func (s *patchSources) addAgents(session *store.Session) error {
	agents, err := trajectories.All(session)
	if err != nil {
		return err
	}
	for _, agent := range agents {
		t, err := agent.Transcript()
		if err == nil {
			_, err = t.Extent()
		}
		if err == nil {
			err = t.Check()
		}
		switch {
		case isStale(err):
			return err
		case err != nil:
			s.unreadable = append(s.unreadable, agent.Dir())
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

// size takes the patch's size from the cache if it can, since folding reads the logs.
func (s *patchSources) size(patch func() (*whole.File, error)) (int64, error) {
	own := s.logs[0]
	if key, isSettled := s.sizeKey(); isSettled {
		if size, isKept := transcript.Recall[int64](own, key); isKept {
			return size, nil
		}
	}
	file, err := patch()
	if err != nil {
		return 0, err
	}
	if key, isSettled := s.sizeKey(); isSettled { // reading may have shown that an agent's log is not
		own.Keep(transcript.Value(key, file.Size(), nil))
	}
	return file.Size(), nil
}

// sizeKey names a digest of the first log. The others stand in it by their states, so they must be settled.
func (s *patchSources) sizeKey() (key transcript.Key, isSettled bool) {
	detail := fmt.Appendf(nil, "%q %q", s.cwd, s.unreadable)
	for _, t := range s.logs[1:] {
		if t.State() == 0 {
			return transcript.Key{}, false
		}
		detail = fmt.Appendf(detail, " %q %d %q", t.Dir, t.State(), t.Setting())
	}
	all, err := s.logs[0].Extent()
	return transcript.Key{Name: "patch size", Span: all, Detail: string(detail)}, err == nil
}

// file also says how many bytes the file holds.
func (s *patchSources) file() (*whole.File, int, error) {
	var notes []changes.Part
	for _, dir := range s.unreadable {
		notes = append(notes, changes.Unreadable(dir))
	}
	parts, err := changes.Patch(s.cwd, s.logs)
	cost := 0
	for _, part := range parts {
		cost += part.Cost
	}
	return whole.Changes(slices.Concat(notes, parts)), cost, err
}
