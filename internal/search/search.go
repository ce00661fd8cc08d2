// Package search finds a pattern in all history.
//
// Its hits are those of grep over pages/ and records/, because it matches the same bytes. The first
// search renders them all, and leaves them in the cache. A later one reads only the pages whose
// filters say that they may hold the pattern's fixed words.
package search

import (
	"context"
	"iter"
	"slices"

	"acpfs/internal/base/parallel"
	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/view/markdown"
	"acpfs/pages"
	"acpfs/trajectories"
)

// Search is one question.
type Search struct {
	Pattern *Pattern
	Pages   pages.Options
	// Since leaves out the pages that end before it, and Until, unless it is 0, those that begin at it or later.
	Since, Until event.Time
	// FirstOnly stops at a file's first hit.
	FirstOnly bool
	// Progress is called for each session.
	Progress func()
}

// File is a page or record with hits, or the reason why one could not be searched.
type File struct {
	Path string
	Hits []Hit
	Err  error
}

// Run yields the files that match, newest session first and newest page first.
func (s *Search) Run(sessions *catalog.Choice) iter.Seq[File] {
	mayMatch := func(session *catalog.Described) bool {
		isRuledOut := s.rulesOut(session.Session)
		if isRuledOut {
			s.Progress()
		}
		return !isRuledOut
	}
	return inOrder(func(ctx context.Context, yield func(task) bool) {
		for session := range sessions.Newest(mayMatch) {
			if !s.sessionTasks(ctx, "sessions/"+session.Name+"/", sessions.LogsOf(session), yield) {
				return
			}
			s.Progress()
		}
	})
}

// BeginsTooLate reports whether Until leaves out the page or record that has this first line.
func (s *Search) BeginsTooLate(firstLine string) bool {
	return s.Until != 0 && markdown.StartOf(firstLine) >= s.Until
}

// task searches one section, or tells of a failure.
type task func() []File

func failure(path string, err error) task {
	return func() []File { return []File{{Path: path, Err: err}} }
}

// tasksAhead bounds the sections whose hits wait for the reader.
const tasksAhead = 8

// inOrder does the tasks of a plan on all cores. The plan's context ends when the reader stops, as head does.
func inOrder(plan func(ctx context.Context, yield func(task) bool)) iter.Seq[File] {
	return func(yield func(File) bool) {
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		tasks := func(yield func(task) bool) { plan(ctx, yield) }
		for files, err := range parallel.Pipe(tasks, tasksAhead, func(do task) ([]File, error) { return do(), nil }) {
			if err != nil {
				files = []File{{Err: err}}
			}
			for _, file := range files {
				if !yield(file) {
					return
				}
			}
		}
	}
}

func (s *Search) sessionTasks(
	ctx context.Context, dir string, logs iter.Seq2[*store.Log, error], yield func(task) bool,
) (more bool) {
	for log, err := range logs {
		if err != nil {
			return yield(failure(dir+"trajectories", err))
		}
		if !yieldAll(s.logTasks(ctx, dir, log), yield) {
			return false
		}
	}
	return true
}

func yieldAll(tasks []task, yield func(task) bool) (more bool) {
	return !slices.ContainsFunc(tasks, func(t task) bool { return !yield(t) })
}

// log yields the files of one log that match.
func (s *Search) log(dir string, log *store.Log) iter.Seq[File] {
	return func(yield func(File) bool) {
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		tasks := s.logTasks(ctx, dir, log)
		if len(tasks) == 1 {
			slices.Values(tasks[0]())(yield)
			return
		}
		inOrder(func(_ context.Context, yield func(task) bool) { yieldAll(tasks, yield) })(yield)
	}
}

// rulesOut reports whether the cache shows that nothing in a session can match.
func (s *Search) rulesOut(session *store.Session) bool {
	if !s.rulesOutLog(&session.Log) {
		return false
	}
	agents, err := trajectories.All(session)
	mayMatch := func(agent trajectories.Trajectory) bool { return !s.rulesOutLog(&agent.Log) }
	return err == nil && !slices.ContainsFunc(agents, mayMatch)
}

func (s *Search) rulesOutLog(log *store.Log) bool {
	t, err := log.Transcript()
	return err == nil && pages.Book{Transcript: t, Options: s.Pages}.RulesOut(s.Pattern.mayMatchIn)
}
