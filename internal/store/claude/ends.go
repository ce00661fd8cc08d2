package claude

import (
	"cmp"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

// ends is what the two ends of a session's log say. A listing reads them for every session,
// so each line is decoded by itself: a result, for one, is not matched with its call.
type ends struct {
	_ struct{} `cbor:",toarray"`

	Cwd, Branch, Release string
	Prompt               string // the title of last resort
	ForkOf               string
	Worktree, WorktreeOf string // a worktree that the client made, and where from
	Created, Updated     event.Time
	Leaves               []string // the last lines' uuids, for releases that title by them
	MayHideTitle         bool     // the log is longer than titleWindow, so a title may have been missed
	LacksProgress        bool     // the log is short and has no agent_progress line, which spares a pass for those
}

func readEnds(current store.Current) (ends, *store.Snapshot, error) {
	t, err := current()
	if err != nil {
		return ends{}, nil, err
	}
	found, err := store.Described(t, func(t *store.Snapshot) (ends, error) {
		var found ends
		if err := found.readHead(t); err != nil {
			return ends{}, err
		}
		if err := found.readTail(t); err != nil {
			return ends{}, err
		}
		err := found.readTitles(t)
		return found, err
	})
	return found, t, err
}

// readAtEnd parses the line of an undecoded record, sets its time and notes its title.
func readAtEnd(t *store.Snapshot, r *store.Record) line {
	l := owner{}.read(r)
	t.OfferTitle(titleOf(r.Line, &l), r.Position)
	return l
}

// readHead reads up to the first reply, whose line names a fork's source, and on to a request.
func (e *ends) readHead(t *store.Snapshot) error {
	var opening store.Opening
	var command string // the last one before the reply, which is what the agent answered
	replied := false
	for r, err := range t.Head() {
		if err != nil {
			return err
		}
		l := readAtEnd(t, r)
		decodeAlone(r, &l)
		e.noteWorktree(r)
		e.Created = cmp.Or(e.Created, r.At)
		if e.Release == "" {
			e.Release = r.Member("version").Copy()
		}
		if e.Cwd == "" {
			e.Cwd = r.Member("cwd").Copy()
		}
		if opening.Request == "" {
			opening.Request = requestApart(r, &l)
		}
		opening.Read(r)
		if !replied {
			command = cmp.Or(commandTitle(r), command)
		}
		if !replied && isReply(r) {
			replied = true
			e.ForkOf = l.copiedFrom()
		}
		// A fork may start with the command that compacted its source, which makes a poor title.
		titledByCommand := command != "" && e.ForkOf == ""
		if replied && (opening.Request != "" || titledByCommand) {
			break
		}
	}
	e.Prompt = cmp.Or(opening.Request, command, opening.FirstWords)
	return nil
}

// noteWorktree reads a worktree-state line, which has no time.
func (e *ends) noteWorktree(r *store.Record) {
	if r.At != 0 || e.Worktree != "" {
		return
	}
	state := r.Member("worktreeSession")
	e.Worktree = state.Get("worktreePath").Copy()
	e.WorktreeOf = state.Get("originalCwd").Copy()
}

// repository returns where the session's worktree was made from, if it began in one. A hook
// can put a worktree anywhere, so its path may not say.
func (e *ends) repository() string {
	if !strings.HasPrefix(e.Cwd+"/", e.Worktree+"/") {
		return ""
	}
	return e.WorktreeOf
}

// commandTitle returns the title that a record's command would give its session, or "".
func commandTitle(r *store.Record) string {
	for i := range r.Events {
		if e := &r.Events[i]; e.Topic == event.UserCommand && e.Subject != "" {
			return store.Title(e.Subject + " " + e.Text)
		}
	}
	return ""
}

func isReply(r *store.Record) bool {
	for i := range r.Events {
		switch r.Events[i].Kind {
		case event.Answer, event.Thought, event.Call:
			return true
		}
	}
	return false
}

func (e *ends) readTail(t *store.Snapshot) error {
	const leafCandidates = 16
	titledByLeaf := strings.HasPrefix(e.Release, "1.") || strings.HasPrefix(e.Release, "2.0.")
	for r, err := range t.Tail() {
		if err != nil {
			return err
		}
		readAtEnd(t, r)
		e.Updated = max(e.Updated, r.At)
		e.noteWorktree(r)
		uuid := r.Member("uuid")
		if uuid == "" || r.At == 0 {
			continue
		}
		if e.Branch == "" {
			e.Branch = r.Member("gitBranch").Copy()
		}
		if e.Cwd == "" {
			e.Cwd = r.Member("cwd").Copy()
		}
		if !titledByLeaf || len(e.Leaves) == leafCandidates {
			break
		}
		e.Leaves = append(e.Leaves, uuid.Copy())
	}
	return nil
}

// titleWindow is how far from the end a title line is looked for. The client repeats
// its title lines so that they stay this near.
const titleWindow = 64 << 10

// windowHints take in compactions too, as the lines after one may be replays with old times.
var windowHints = store.Hints(titleWord, compactionWord)

func (e *ends) readTitles(t *store.Snapshot) error {
	for r, err := range t.FindInLast(titleWindow, windowHints) {
		if err != nil {
			return err
		}
		readAtEnd(t, r)
		e.Updated = max(e.Updated, r.At)
	}
	e.MayHideTitle = t.Size() > titleWindow
	if e.MayHideTitle {
		return nil
	}
	for _, err := range t.FindInLast(titleWindow, progressFacts.Hints) {
		return err
	}
	e.LacksProgress = true
	return nil
}
