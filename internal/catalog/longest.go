package catalog

import (
	"cmp"
	"io/fs"
	"slices"
	"sync/atomic"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// sessionOrAgent is either of the things that have a log.
type sessionOrAgent interface {
	*store.Session | *store.Agent
	Transcript() (*transcript.Transcript, error)
}

// copies is one log that lies in several places, such as a live store and its backup. It lasts
// while they come and go, so that a file that is open goes on reading.
type copies[Log sessionOrAgent] struct {
	logs     atomic.Pointer[[]Log]
	chosen   cache.Fresh[Log]
	follower transcript.Follower
}

// all returns the copies, earlier ones first in a tie.
func (c *copies[Log]) all() []Log { return *c.logs.Load() }

func (c *copies[Log]) set(logs []Log) {
	previous := c.logs.Swap(&logs)
	if previous != nil && !slices.Equal(*previous, logs) {
		c.chosen.Expire()
	}
}

// longest returns the copy to read.
func (c *copies[Log]) longest() Log {
	longest, _ := c.chosen.Get(func(Log) (Log, error) {
		isReadable := func(log Log) bool {
			_, err := log.Transcript()
			return err == nil
		}
		logs := c.all()
		first := max(slices.IndexFunc(logs, isReadable), 0)
		longest := logs[first]
		for _, log := range logs[first+1:] {
			if compare(log, longest) == transcript.Longer {
				longest = log
			}
		}
		return longest, nil
	})
	return longest
}

// longestFirst returns every copy.
func (c *copies[Log]) longestFirst() []Log {
	longest := c.longest()
	others := slices.DeleteFunc(slices.Clone(c.all()), func(log Log) bool { return log == longest })
	return slices.Insert(others, 0, longest)
}

// follow returns the longest copy's transcript, with the side files of all. reshape may change its shape.
func (c *copies[Log]) follow(reshape func(*transcript.Shape)) (*store.Snapshot, error) {
	longest, err := c.longest().Transcript()
	if err != nil {
		c.chosen.Expire() // the next try takes another
		return nil, err
	}
	shape := longest.Shape
	if shape.Format.SideFile != nil {
		shape.Format.SideFile = c.sideFile
		shape.Format.SideFileAt = c.sideFileAt
	}
	reshape(&shape)
	t, err := c.follower.GetCopy(longest, shape)
	return (*store.Snapshot)(t), err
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
