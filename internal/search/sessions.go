package search

import (
	"fmt"
	"iter"
	"slices"

	"acpfs/internal/base/parallel"
	"acpfs/internal/catalog"
	"acpfs/internal/store"
	"acpfs/pages"
	"acpfs/trajectories"
)

// Finder finds the sessions that hold all of some words.
type Finder struct {
	// Progress, which must be set, is called after each session.
	Progress func()

	// words has a search for each word, as a fixed text in any case.
	words []*Search
}

// Verdict is what a Finder says of one session.
type Verdict struct {
	Session *catalog.Described
	Matches bool
	// Line holds one of the words, unless the title has them all. Column is the byte at which it starts.
	Line   string
	Column int
	// Unread is why parts of the session could not be searched.
	Unread []error
}

// NewFinder returns a finder of words. With none, it finds every session that is not empty.
func NewFinder(words []string, options pages.Options) (*Finder, error) {
	var f Finder
	for _, text := range words {
		pattern, err := Syntax{Fixed: true, IgnoreCase: true}.Compile(text)
		if err != nil {
			return nil, err
		}
		f.words = append(f.words, &Search{Pattern: pattern, Pages: options, FirstOnly: true})
	}
	return &f, nil
}

// Run yields a verdict on each session that may match, newest first.
func (f *Finder) Run(sessions *catalog.Choice) iter.Seq2[Verdict, error] {
	const sessionsAhead = 16
	mayMatch := func(session *catalog.Described) bool {
		isRuledOut := slices.ContainsFunc(f.words, func(w *Search) bool {
			return !w.Pattern.MatchString(session.Info.Title) && w.rulesOut(session.Session)
		})
		if isRuledOut {
			f.Progress()
		}
		return !isRuledOut
	}
	return parallel.Pipe(sessions.Newest(mayMatch), sessionsAhead, func(session *catalog.Described) (Verdict, error) {
		defer f.Progress()
		if session.Wrapped && (f.words == nil || sessions.RepeatOf(session).All) {
			return Verdict{Session: session}, nil
		}
		return f.judge(session), nil
	})
}

func (f *Finder) judge(session *catalog.Described) Verdict {
	v := Verdict{Session: session}
	opened, done := session.Open()
	defer done()
	for _, w := range f.words {
		if w.Pattern.MatchString(session.Info.Title) {
			continue
		}
		line, found := v.find(opened, w)
		if !found {
			return v
		}
		if at := w.Pattern.FindStringIndex(line); at != nil && v.Line == "" {
			v.Line = line
			v.Column = at[0]
		}
	}
	v.Matches = v.Line != "" || !session.Empty
	return v
}

// find returns the first line that it meets with a word, in the session's log or else in an agent's.
func (v *Verdict) find(session *store.Session, w *Search) (line string, found bool) {
	if line, found := v.findIn(&session.Log, w); found {
		return line, true
	}
	agents, err := trajectories.All(session)
	if err != nil {
		v.Unread = append(v.Unread, fmt.Errorf("sessions/%s/trajectories: %w", v.Session.Name, err))
	}
	for _, agent := range agents {
		if line, found := v.findIn(&agent.Log, w); found {
			return line, true
		}
	}
	return "", false
}

func (v *Verdict) findIn(log *store.Log, w *Search) (line string, found bool) {
	for file := range w.log("sessions/"+v.Session.Name+"/", log) {
		if file.Err == nil {
			return string(file.Hits[0].Line), true
		}
		v.Unread = append(v.Unread, fmt.Errorf("%s: %w", file.Path, file.Err))
	}
	return "", false
}
