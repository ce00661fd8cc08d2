package fs

import (
	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/pages"
	"acpfs/trajectories"
)

// logName names a session, or one of its agents.
type logName struct {
	tree                *Tree
	session, run, agent string
}

// logRef is the part of any directory in or of a session that finds its log. It holds
// names only, so it follows a session that moves.
type logRef struct{ *logName }

func (r logRef) entry() (catalog.Entry, error) { return r.tree.catalog.Find(r.session) }

func (r logRef) trajectory() (trajectories.Trajectory, error) {
	session, err := r.entry()
	if err != nil {
		return trajectories.Trajectory{}, err
	}
	return trajectories.Find(session.Session, r.run, r.agent)
}

func (r logRef) transcript() (*transcript.Transcript, error) {
	if r.agent != "" {
		agent, err := r.trajectory()
		if err != nil {
			return nil, err
		}
		return agent.Transcript()
	}
	session, err := r.entry()
	if err != nil {
		return nil, err
	}
	return session.Transcript()
}

func (r logRef) book(options pages.Options) (pages.Book, error) {
	t, err := r.transcript()
	return pages.Book{Transcript: t, Options: options}, err
}

// modified returns the time of the newest record, or 0.
func (r logRef) modified() event.Time {
	if r.agent == "" {
		if session, err := r.entry(); err == nil {
			return catalog.Describe(session).Info.UpdatedAt
		}
	} else if agent, err := r.trajectory(); err == nil {
		return agent.UpdatedAt()
	}
	return 0
}

func (r logRef) Stat() (Attr, error) { return Attr{Kind: KindDir, Modified: r.modified()}, nil }

// sessionDir is the directory of a session or of a trajectory.
type sessionDir struct{ logRef }

var (
	trajectoryChildren = children[logRef]{
		subdir("events", func(r logRef) Dir { return pagesDir{r, pages.Events} }),
		{"info.json", KindFile, logRef.infoFile},
		{"latest.md", KindLink, logRef.latestLink},
		subdir("pages", func(r logRef) Dir { return pagesDir{r, pages.Markdown} }),
		subdir("records", func(r logRef) Dir { return recordsDir{r} }),
		subdir("whole", func(r logRef) Dir { return wholeDir{r} }),
	}
	sessionChildren = append(children[logRef]{
		subdir("processes", func(r logRef) Dir { return processesDir{r} }),
		subdir("trajectories", func(r logRef) Dir { return trajectoriesDir{r} }),
	}, trajectoryChildren...)
)

func (d sessionDir) children() children[logRef] {
	if d.agent != "" {
		return trajectoryChildren
	}
	return sessionChildren
}

func (d sessionDir) List() ([]Entry, error) { return d.children().list(d.logRef), nil }

func (d sessionDir) lookup(name string) (Node, error) { return d.children().lookup(d.logRef, name) }

// latestLink leads to the cursor itself where that has no page to give, or fails.
func (r logRef) latestLink() (Node, error) {
	book, err := r.book(r.tree.pageOptions(pages.Markdown))
	var page pages.Range
	if err == nil {
		page, err = book.LatestRange()
	}
	switch {
	case isNotExist(err) || isStale(err):
		return nil, err
	case page.First == 0:
		return Link{"pages/latest.md", r.modified()}, nil
	}
	return Link{"pages/" + pages.Ranked(0, 1, book.Options.FileName(page)), r.modified()}, nil
}
