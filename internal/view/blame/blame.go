// Package blame says which sessions edited a file, which edit wrote each line, and why.
//
//   - blame.go finds the logs that name a file, and takes each edit once.
//   - clones.go and vote.go tell whether a logged path is a file on the disk, though it lay in another directory.
//   - lines.go and runs.go give the lines to the edits.
//   - why.go finds what was said before an edit, and text.go writes it all down.
//   - mirror.go sorts all edited files by project, for files/.
package blame

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sync"

	"acpfs/internal/base/parallel"
	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/view/changes"
	"acpfs/pages"
)

// History is the logs that have edited any file.
type History struct {
	rules catalog.ProjectRules
	logs  []*editLog // an original before its copies

	mu     sync.Mutex // guards unread
	unread []error
}

// editLog is a session's log or an agent's.
type editLog struct {
	session *catalog.Described
	source  *store.Log
	dir     string   // below the session's directory
	paths   []string // absolute
	gone    []string // those that it has deleted or moved away
	rank    int      // in History.logs
}

// Edit is an edit and the log that has it.
type Edit struct {
	*changes.Edit
	log *editLog
	// Prompt is the start of the person's last words before it. History.Explain sets it.
	Prompt string
}

// Session returns the session that made the edit, itself or by an agent.
func (e *Edit) Session() *catalog.Described { return e.log.session }

// Page returns the path in the tree of the page that starts with the edit.
func (e *Edit) Page() string { return e.log.inTree(pages.PathFrom(e.log.dir, e.Start)) }

// Record returns the path in the tree of the record that shows the edit's lines.
func (e *Edit) Record() string {
	return e.log.inTree(fmt.Sprintf("%srecords/%d.md", e.log.dir, e.Diff))
}

// Time is the edit's time, or its session's last if the log has no times.
func (e *Edit) Time() event.Time { return cmp.Or(e.At, e.log.session.Info.UpdatedAt) }

func (l *editLog) inTree(name string) string { return "sessions/" + l.session.Name + "/" + name }

// Read notes which files the chosen sessions have edited.
func Read(sessions *catalog.Choice, rules catalog.ProjectRules) *History {
	logs := catalog.ReadLogs(sessions, func(log catalog.Log) ([]*editLog, error) {
		logged, err := changes.EditedPaths(log.Transcript)
		if len(logged) == 0 {
			return nil, err
		}
		found := &editLog{session: log.Session, source: log.Source, dir: log.Transcript.Dir}
		for name, isLeft := range logged {
			name = log.Session.Absolute(name)
			found.paths = append(found.paths, name)
			if !isLeft {
				found.gone = append(found.gone, name)
			}
		}
		slices.Sort(found.paths)
		found.paths = slices.Compact(found.paths)
		return []*editLog{found}, err
	})
	sortOriginalsFirst(logs)
	return &History{rules: rules, logs: logs}
}

// sortOriginalsFirst puts a wrapper before the session that it runs, a fork after its source, and a
// session before its agents. A fork may have copied its source's first time too.
func sortOriginalsFirst(logs []*editLog) {
	sources := map[string]string{}
	for _, log := range logs {
		sources[log.session.ID] = log.session.Info.ForkOf
	}
	generations := map[*editLog]int{}
	for _, log := range logs {
		for id := log.session.Info.ForkOf; id != "" && generations[log] <= len(sources); id = sources[id] {
			generations[log]++
		}
		if log.session.Wrapped {
			generations[log] += len(sources) + 1
		}
	}
	slices.SortFunc(logs, func(a, b *editLog) int {
		return cmp.Or(
			cmp.Compare(generations[a], generations[b]),
			cmp.Compare(a.session.Info.CreatedAt, b.session.Info.CreatedAt),
			cmp.Compare(a.session.Info.UpdatedAt, b.session.Info.UpdatedAt),
			cmp.Compare(a.session.Name, b.session.Name),
			cmp.Compare(a.dir, b.dir))
	})
	for i, log := range logs {
		log.rank = i
	}
}

// TakeUnread says what could not be read since Read, or since the last call.
func (h *History) TakeUnread() []error {
	h.mu.Lock()
	defer h.mu.Unlock()
	unread := h.unread
	h.unread = nil
	slices.SortFunc(unread, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return slices.CompactFunc(unread, func(a, b error) bool { return a.Error() == b.Error() })
}

// ask reads something of a log, and notes a failure for TakeUnread.
func ask[V any](h *History, log *store.Log, name string, read func(*transcript.Transcript) (V, error)) V {
	value, err := transcript.Retry(func() (none V, err error) {
		t, err := log.Transcript()
		if err != nil {
			return none, err
		}
		return parallel.Guard(func() (V, error) { return read(t) })
	})
	if err != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.unread = append(h.unread, fmt.Errorf("%s cannot be read: %w", name, err))
	}
	return value
}

func (h *History) editsIn(log *editLog) []changes.Edit {
	return ask(h, log.source, log.inTree(log.dir), changes.Edits)
}

// mention is a path by which a log names a file.
type mention struct {
	log  *editLog
	path string
}

// editsOf returns the edits of the file that has some names, newest first. It follows the file back through moves.
func (h *History) editsOf(mentions []mention) []*Edit {
	edits := h.editsUnder(mentions)
	isFollowed := map[string]bool{}
	for _, m := range mentions {
		isFollowed[m.path] = true
	}
	for i := 0; i < len(edits); i++ {
		move := edits[i]
		if move.MovedTo == "" {
			continue
		}
		if former := move.Session().Absolute(move.Path); !isFollowed[former] {
			isFollowed[former] = true
			isAfterMove := func(e *Edit) bool { return newestFirst(e, move) <= 0 }
			edits = append(edits, slices.DeleteFunc(h.editsUnder(h.mentionsOf(former)), isAfterMove)...)
		}
	}
	edits = withoutRepeats(edits)
	slices.SortStableFunc(edits, newestFirst)
	return edits
}

func newestFirst(a, b *Edit) int {
	return cmp.Or(cmp.Compare(b.Time(), a.Time()), cmp.Compare(b.log.rank, a.log.rank), cmp.Compare(b.Start, a.Start))
}

func (h *History) mentionsOf(name string) (mentions []mention) {
	for _, log := range h.logs {
		if slices.Contains(log.paths, name) {
			mentions = append(mentions, mention{log, name})
		}
	}
	return mentions
}

func (h *History) editsUnder(mentions []mention) []*Edit {
	edits, _ := parallel.Gather(mentions, func(m mention) (found []*Edit, _ error) {
		for _, edit := range h.editsIn(m.log) {
			isNamed := m.log.session.Absolute(edit.Path) == m.path
			if isNamed || edit.MovedTo != "" && m.log.session.Absolute(edit.MovedTo) == m.path {
				found = append(found, &Edit{Edit: &edit, log: m.log})
			}
		}
		return found, nil
	})
	return edits
}

// withoutRepeats drops the edits that a fork, a copy or an agent's log has from another log.
func withoutRepeats(edits []*Edit) []*Edit {
	slices.SortStableFunc(edits, func(a, b *Edit) int { return cmp.Compare(a.log.rank, b.log.rank) })
	firstLog := map[identity]*editLog{}
	return slices.DeleteFunc(edits, func(e *Edit) bool {
		key := identityOf(e)
		firstLog[key] = cmp.Or(firstLog[key], e.log)
		return firstLog[key] != e.log
	})
}

// identity is the same for an edit and its repeats.
type identity struct {
	callID, file string
	lines        changes.Line
}

// identityOf goes by the lines too if the call's id, such as "call_1", is too short to be unique.
// A long one must do alone, as a wrapper logs the same edit in another form.
func identityOf(e *Edit) identity {
	const uniqueLength = 20
	key := identity{callID: e.CallID, file: path.Base(e.Session().Absolute(e.Path))}
	if len(e.CallID) < uniqueLength {
		for _, hunk := range e.Hunks {
			for _, line := range hunk.Lines {
				key.lines = key.lines*31 + line
			}
		}
	}
	return key
}
