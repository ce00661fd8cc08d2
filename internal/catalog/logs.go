package catalog

import (
	"errors"
	"iter"
	"slices"

	"acpfs/internal/base/parallel"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/trajectories"
)

// LogsOf yields a session's own log and then its agents', less those that a wrapper shows too.
// The agents come last, since listing them may take a pass. An error says why they cannot be listed.
func (c *Choice) LogsOf(session *Described) iter.Seq2[*store.Log, error] {
	return logsOf(session.Session, c.RepeatOf(session))
}

func logsOf(session *store.Session, repeat Repeat) iter.Seq2[*store.Log, error] {
	return func(yield func(*store.Log, error) bool) {
		if repeat.All || !repeat.Log && !yield(&session.Log, nil) {
			return
		}
		agents, err := trajectories.All(session)
		if err != nil {
			yield(nil, err)
		}
		for _, agent := range agents {
			if !slices.Contains(repeat.Agents, agent.Dir()) && !yield(&agent.Log, nil) {
				return
			}
		}
	}
}

// Log is one log of a chosen session: its own, or an agent's if the transcript has a Dir.
type Log struct {
	Session *Described
	// Transcript is open until the reading of this log ends. Source gives it again later.
	Transcript *transcript.Transcript
	Source     *store.Log
}

// ReadLogs calls read for every log that LogsOf yields, on all cores, and returns all that it finds,
// in no set order. It does not wait for a stalled store. What cannot be read goes to TakeLeftOut.
func ReadLogs[V any](c *Choice, read func(Log) ([]V, error)) []V {
	bySource := map[*Source][]*Described{}
	var sources []*Source
	for session := range c.Newest(nil) {
		if bySource[session.Source] == nil {
			sources = append(sources, session.Source)
		}
		bySource[session.Source] = append(bySource[session.Source], session)
	}
	found, leftOut := askAll(c.catalog, sources, func(source *Source, progress func()) ([]V, error) {
		return parallel.Gather(bySource[source], func(session *Described) ([]V, error) {
			defer progress()
			found, err := readSession(session, c.RepeatOf(session), read)
			c.leaveOut(session.omissions(err))
			return found, nil
		})
	})
	c.leaveOut(leftOut)
	return found
}

func readSession[V any](session *Described, repeat Repeat, read func(Log) ([]V, error)) ([]V, error) {
	opened, done := session.Open()
	defer done()
	var logs []*store.Log
	var listErr error
	for log, err := range logsOf(opened, repeat) {
		if err != nil {
			listErr = err
			break
		}
		logs = append(logs, log)
	}
	found, err := parallel.Gather(logs, func(log *store.Log) ([]V, error) {
		t, err := log.Transcript()
		if err != nil {
			return nil, err
		}
		t, done := t.Open()
		defer done()
		if log == &opened.Log {
			log = &session.Log // which outlasts this request
		}
		return read(Log{session, t, log})
	})
	return found, errors.Join(listErr, err)
}
