package trajectories

import (
	"fmt"
	"io/fs"
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/view/markdown"
	"acpfs/safeopen"
)

// A transcript that was copied alone names agents whose logs stayed behind. Its pages cannot say so: a
// page never changes, and an agent's log may come a moment after its start is logged, or with the
// next rsync. So the path that they give leads to a file which says it.

// Absence returns that file for an agent or a run that Find does not find. It fails with
// fs.ErrNotExist unless one of the session's logs names the id.
func Absence(session *store.Session, id string) ([]byte, error) {
	if !safeopen.IsPlainName(id) {
		return nil, fs.ErrNotExist
	}
	agents, err := All(session)
	if err != nil {
		return nil, err
	}
	logs := []*store.Log{&session.Log}
	for _, agent := range agents {
		logs = append(logs, &agent.Log)
	}
	for _, log := range logs {
		t, err := log.Transcript()
		if err != nil {
			continue // it has no page that could name the id
		}
		position, err := lastMention(t, id)
		if err != nil {
			return nil, err
		}
		if position != 0 {
			const text = "\nThe store has no log of this agent that acpfs can open. It is last named in `%srecords/%d.md`.\n"
			return fmt.Appendf(markdown.Title("Agent "+id), text, t.Dir, position), nil
		}
	}
	return nil, fs.ErrNotExist
}

type mentionKey struct{ id string }

// lastMention returns the newest record that links to a trajectory, or 0.
func lastMention(t *transcript.Transcript, id string) (event.Position, error) {
	linksToIt := func(e event.Event) bool { return e.Trajectory.ID == id }
	return cache.Load(t.Current(), mentionKey{id}, func() (event.Position, int, error) {
		scan := transcript.Scan{Span: t.All(), Direction: transcript.Backward}
		if len(id) >= needle.Shortest {
			scan.Hints = store.Hints(id)
		}
		for record, err := range t.Records(scan) {
			if err != nil {
				return 0, 0, err
			}
			if slices.ContainsFunc(record.Events, linksToIt) {
				return record.Position, len(id), nil
			}
		}
		return 0, len(id), nil
	})
}
