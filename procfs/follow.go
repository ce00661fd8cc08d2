package procfs

import (
	"cmp"
	"errors"
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/internal/warn"
	"acpfs/trajectories"
)

// follower keeps a table up to date by reading only what its logs have gained.
type follower struct {
	fresh  cache.Fresh[*Table]
	folder *folder
	read   map[string]progress // by the transcript's directory
}

type progress struct {
	epoch, version uint64
	upTo           ndjson.Place
}

// Load returns a session's table as it is now. name is the session's in sessions/.
func Load(session store.Session, name string) (*Table, error) {
	type key struct {
		session store.Session
		name    string
	}
	f, _ := cache.Load(cache.Tables, key{session, name}, func() (*follower, int, error) { return new(follower), 0, nil })
	return f.fresh.Get(func(previous *Table) (*Table, error) {
		changed, err := f.catchUp(session)
		if err != nil {
			return nil, err
		}
		if previous != nil && !changed {
			return previous, nil
		}
		cache.Tables.Put(key{session, name}, f, f.folder.bytes)
		return f.folder.table(name), nil
	})
}

// stretch is a span of one log that has not been read yet.
type stretch struct {
	log        store.Log
	agent      string
	transcript *store.Transcript
	span       ndjson.Span
}

func (f *follower) catchUp(session store.Session) (changed bool, _ error) {
	logs, err := logsOf(session)
	if err != nil {
		return false, err
	}
	if f.folder == nil || slices.ContainsFunc(logs, func(l stretch) bool {
		read, known := f.read[l.transcript.Dir]
		return known && read.epoch != l.transcript.View.Epoch
	}) {
		f.folder, f.read, changed = newFolder(), map[string]progress{}, true
	}
	unread, err := store.Pass(logs, f.unread)
	if err != nil {
		return changed, err
	}
	stretches := slices.Concat(unread...)
	found, err := store.Pass(stretches, changesIn)
	if err != nil {
		return changed, err
	}
	for _, c := range inOrder(stretches, found) {
		f.folder.apply(c)
		changed = true
	}
	for _, s := range stretches {
		f.read[s.transcript.Dir] = progress{s.transcript.View.Epoch, s.transcript.View.Version, s.span.To}
	}
	return changed, nil
}

// logsOf returns the session's log, and its agents' that add to it.
func logsOf(session store.Session) ([]stretch, error) {
	own, err := session.Transcript()
	if err != nil {
		return nil, err
	}
	logs := []stretch{{log: session, transcript: own}}
	agents, err := trajectories.All(session)
	for _, agent := range agents {
		if t, err := agent.Transcript(); err == nil && !t.Repeats {
			logs = append(logs, stretch{log: agent, agent: agent.ID(), transcript: t})
		}
	}
	return logs, err
}

func (f *follower) unread(whole stretch) (stretches []stretch, _ error) {
	read := f.read[whole.transcript.Dir]
	if read.version == whole.transcript.View.Version {
		return nil, nil
	}
	spans, err := whole.transcript.Spans()
	for _, span := range spans {
		if span.From.Before(read.upTo) {
			span.From = read.upTo
		}
		if whole.span = span; !span.To.Before(span.From) {
			stretches = append(stretches, whole)
		}
	}
	return stretches, tolerate(whole, err)
}

// tolerate keeps one agent's broken log from hiding the whole table.
func tolerate(s stretch, err error) error {
	if s.agent != "" && (ndjson.IsUnreadable(err) || errors.Is(err, ndjson.ErrStale)) {
		warn.Once("an agent's processes are left out: " + err.Error())
		return nil
	}
	return err
}

func changesIn(s stretch) ([]*change, error) { return scanChanges(s, false) }

func scanChanges(s stretch, whole bool) (changes []*change, _ error) {
	for record, err := range s.transcript.Records(store.Scan{Span: s.span, Want: store.WantProcesses, Whole: whole}) {
		if err != nil {
			return changes, tolerate(s, err)
		}
		if record.Abridged && !whole && len(record.Processes) > 0 { // only such a line is worth its memory
			line := s
			line.span = record.Span
			found, err := scanChanges(line, true)
			if changes = append(changes, found...); err != nil {
				return nil, err
			}
			continue
		}
		for _, c := range record.Processes {
			c.Subagent = cmp.Or(c.Subagent, s.agent)
			changes = append(changes, &change{c, s.log, record.At})
		}
	}
	return changes, nil
}

// inOrder merges the logs' changes by time, keeping each log's own order. A command
// may start in an agent's log and end in its parent's.
func inOrder(stretches []stretch, found [][]*change) []*change {
	var latest event.Time
	for i := range found {
		if i > 0 && stretches[i].agent != stretches[i-1].agent {
			latest = 0
		}
		for _, c := range found[i] {
			latest = max(latest, c.at)
			c.at = latest
		}
	}
	changes := slices.Concat(found...)
	slices.SortStableFunc(changes, func(a, b *change) int { return cmp.Compare(a.at, b.at) })
	return changes
}
