package procfs

import (
	"errors"
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/warn"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/trajectories"
)

// follower keeps a table up to date by reading only what its logs have gained.
type follower struct {
	fresh   cache.Fresh[*Table]
	builder *builder
	logged  *Table              // as the logs have it, without signs of life
	read    map[string]progress // by the transcript's directory
}

type progress struct {
	epoch, version uint64
	upTo           transcript.Place
}

// Load returns a session's table as it is now. name is the session's in sessions/.
func Load(session *store.Session, name string) (*Table, error) {
	own, err := session.Transcript()
	if err != nil {
		return nil, err
	}
	memo := own.Engine().ProcessTables(session)
	f, _ := cache.Load(memo, name, func() (*follower, int, error) { return new(follower), 0, nil })
	return f.fresh.Get(func(previous *Table) (*Table, error) {
		changed, err := f.catchUp(session, own)
		if err != nil {
			return nil, err
		}
		if previous == nil || changed {
			memo.Put(name, f, f.builder.bytes)
			f.logged = f.builder.table(name)
		}
		return f.logged.observed(session, previous), nil
	})
}

// unread is a span of one log that has not been read yet.
type unread struct {
	log        *store.Log
	agent      string // "" for the session's own log
	transcript *transcript.Transcript
	span       transcript.Span
}

func (f *follower) catchUp(session *store.Session, own *transcript.Transcript) (changed bool, err error) {
	logs, err := logsOf(session, own)
	if err != nil {
		return false, err
	}
	if f.builder == nil || slices.ContainsFunc(logs, f.wasRewritten) {
		f.builder = newBuilder()
		f.read = map[string]progress{}
		changed = true
	}
	byLog, err := transcript.Pass(own.Engine(), logs, f.unreadSections)
	if err != nil {
		return changed, err
	}
	applied, err := f.builder.applySections(own.Engine(), byLog[0], slices.Concat(byLog[1:]...))
	if err != nil {
		f.builder = nil // it has only some of the changes
		return false, err
	}
	for _, s := range slices.Concat(byLog...) {
		f.read[s.transcript.Dir] = progress{s.transcript.Epoch(), s.transcript.Version(), s.span.To}
	}
	return changed || applied > 0, nil
}

func (f *follower) wasRewritten(log unread) bool {
	read, known := f.read[log.transcript.Dir]
	return known && read.epoch != log.transcript.Epoch()
}

// logsOf returns the session's log, and its agents' that add to it.
func logsOf(session *store.Session, own *transcript.Transcript) ([]unread, error) {
	logs := []unread{{log: &session.Log, transcript: own}}
	agents, err := trajectories.All(session)
	for _, agent := range agents {
		if t, err := agent.Transcript(); err == nil && t.Format.Processes != nil {
			logs = append(logs, unread{log: &agent.Log, agent: agent.ID, transcript: t})
		}
	}
	return logs, err
}

func (f *follower) unreadSections(log unread) ([]unread, error) {
	read := f.read[log.transcript.Dir]
	if read.version == log.transcript.Version() {
		return nil, nil
	}
	spans, err := log.transcript.Sections()
	var sections []unread
	for _, span := range spans {
		if span.From.Before(read.upTo) {
			span.From = read.upTo
		}
		if !span.To.Before(span.From) {
			log.span = span
			sections = append(sections, log)
		}
	}
	return sections, tolerate(log, err)
}

// tolerate keeps one agent's broken log from hiding the whole table.
func tolerate(log unread, err error) error {
	if log.agent != "" && (transcript.IsUnreadable(err) || errors.Is(err, transcript.ErrStale)) {
		warn.Once("an agent's processes are left out: " + err.Error())
		return nil
	}
	return err
}
