package catalog

import (
	"cmp"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// copies is one log that lies in several places. It lasts while they come and go, so that a
// file that is open goes on reading.
type copies[Log store.Log] struct {
	places   atomic.Pointer[[]Log]
	leader   cache.Fresh[Log]
	follower transcript.Follower
}

// all returns the copies, earlier ones first in a tie.
func (c *copies[Log]) all() []Log { return *c.places.Load() }

func (c *copies[Log]) set(logs []Log) {
	previous := c.places.Swap(&logs)
	if previous != nil && !slices.EqualFunc(*previous, logs, isSameLog) {
		c.leader.Expire()
	}
}

func isSameLog[Log store.Log](a, b Log) bool { return store.Log(a) == store.Log(b) }

// longest returns the copy to read.
func (c *copies[Log]) longest() Log {
	leader, _ := c.leader.Get(func(Log) (Log, error) {
		isReadable := func(log Log) bool {
			_, err := log.Transcript()
			return err == nil
		}
		logs := c.all()
		first := max(slices.IndexFunc(logs, isReadable), 0)
		leader := logs[first]
		for _, log := range logs[first+1:] {
			if compare(log, leader) == transcript.Longer {
				leader = log
			}
		}
		return leader, nil
	})
	return leader
}

// longestFirst returns every copy.
func (c *copies[Log]) longestFirst() []Log {
	longest := c.longest()
	others := slices.DeleteFunc(slices.Clone(c.all()), func(log Log) bool { return isSameLog(log, longest) })
	return slices.Insert(others, 0, longest)
}

// follow returns the longest copy's transcript, with the side files of all. reshape may change its shape.
func (c *copies[Log]) follow(reshape func(*transcript.Shape)) (*transcript.Transcript, error) {
	longest, err := c.longest().Transcript()
	if err != nil {
		c.leader.Expire() // the next try takes another
		return nil, err
	}
	shape := longest.Shape
	if shape.Format.SideFile != nil {
		shape.Format.SideFile = c.sideFile
		shape.Format.SideFileAt = c.sideFileAt
	}
	reshape(&shape)
	return c.follower.GetCopy(longest, shape)
}

// sideFile returns the longest text that any copy has, since one may have been made during a write.
func (c *copies[Log]) sideFile(name string) (string, error) {
	var texts []string
	var failure error
	for _, log := range c.longestFirst() {
		t, err := log.Transcript()
		if err != nil || t.Format.SideFile == nil {
			continue
		}
		text, err := t.Format.SideFile(name)
		if err == nil {
			texts = append(texts, text)
		} else if !safeopen.IsMissing(err) {
			failure = cmp.Or(failure, err)
		}
	}
	if texts == nil {
		return "", cmp.Or(failure, fs.ErrNotExist)
	}
	return slices.MaxFunc(texts, func(a, b string) int { return cmp.Compare(len(a), len(b)) }), nil
}

func (c *copies[Log]) sideFileAt(name string) (files []transcript.File) {
	for _, log := range c.longestFirst() {
		if t, err := log.Transcript(); err == nil && t.Format.SideFileAt != nil {
			files = append(files, t.Format.SideFileAt(name)...)
		}
	}
	return files
}

// merged is a session that has several copies. It has every optional interface of package
// store, and where its copies lack one it answers as if it did too.
type merged struct {
	copies[store.Session]
	agents sync.Map // of *mergedAgent, by mergedAgentKey
}

func (m *merged) ID() string { return m.all()[0].ID() }

func (m *merged) Location() string { return m.all()[0].Location() }

func (m *merged) Exists() bool { return slices.ContainsFunc(m.all(), store.Session.Exists) }

func (m *merged) Transcript() (*transcript.Transcript, error) {
	return m.follow(func(*transcript.Shape) {})
}

func (m *merged) Modified() event.Time {
	var newest event.Time
	for _, session := range m.all() {
		newest = max(newest, session.Modified())
	}
	return newest
}

func (m *merged) SourcePaths() []string {
	var paths []string
	for _, session := range m.longestFirst() {
		for _, path := range session.SourcePaths() {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Info is the longest copy's. A live client may have left its sign beside another.
func (m *merged) Info() (store.Info, error) {
	sessions := m.longestFirst()
	info, err := sessions[0].Info()
	if err != nil {
		m.leader.Expire()
	}
	for _, session := range sessions[1:] {
		if client, canTell := session.(store.Attended); canTell {
			info.Status = cmp.Or(info.Status, client.Client().Status)
		}
	}
	return info, err
}

func (m *merged) Client() store.Client {
	var client store.Client
	for _, session := range m.all() {
		if attended, canTell := session.(store.Attended); canTell {
			client = cmp.Or(client, attended.Client())
		}
	}
	return client
}

func (m *merged) Observe(process event.Process) event.Process {
	for _, session := range m.all() {
		observer, canObserve := session.(store.Observer)
		if !canObserve {
			continue
		}
		if observed := observer.Observe(process); observed != process {
			return observed
		}
	}
	return process
}

func (m *merged) IsComplete() bool {
	wrapper, canTell := m.longest().(store.Wrapper)
	return canTell && wrapper.IsComplete()
}

// TaskOutput opens the longest output that any copy has.
func (m *merged) TaskOutput(taskID string) (*safeopen.Pieces, error) {
	var longest *safeopen.Pieces
	var failure error
	for _, session := range m.longestFirst() {
		runner, runsTasks := session.(store.TaskRunner)
		if !runsTasks {
			continue
		}
		output, err := runner.TaskOutput(taskID)
		switch {
		case err != nil:
			failure = cmp.Or(failure, err)
		case longest == nil:
			longest = output
		case output.Stamp.Size > longest.Stamp.Size:
			longest.Close()
			longest = output
		default:
			output.Close()
		}
	}
	if longest == nil {
		return nil, cmp.Or(failure, fs.ErrNotExist)
	}
	return longest, nil
}
