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
	// AlwaysQuotes looks for a line even in a session whose title has all the words.
	AlwaysQuotes bool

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
	// Page is the path of the page or record that has the line.
	Page string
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
		if !v.find(opened, w) {
			return v
		}
	}
	for _, w := range f.words {
		if f.AlwaysQuotes && v.Line == "" {
			v.find(opened, w)
		}
	}
	v.Matches = v.Line != "" || !session.Empty
	return v
}

// find reports whether a word is in the session's log, or else in an agent's.
func (v *Verdict) find(session *store.Session, w *Search) bool {
	if v.findIn(&session.Log, w) {
		return true
	}
	agents, err := trajectories.All(session)
	if err != nil {
		v.Unread = append(v.Unread, fmt.Errorf("sessions/%s/trajectories: %w", v.Session.Name, err))
	}
	return slices.ContainsFunc(agents, func(agent trajectories.Trajectory) bool { return v.findIn(&agent.Log, w) })
}

func (v *Verdict) findIn(log *store.Log, w *Search) bool {
	for file := range w.log("sessions/"+v.Session.Name+"/", log) {
		if file.Err == nil {
			v.quote(file, w.Pattern)
			return true
		}
		v.Unread = append(v.Unread, fmt.Errorf("%s: %w", file.Path, file.Err))
	}
	return false
}

// quote keeps a file's first hit, unless the verdict has a line already.
func (v *Verdict) quote(file File, word *Pattern) {
	line := string(file.Hits[0].Line)
	if at := word.FindStringIndex(line); at != nil && v.Line == "" {
		v.Line = line
		v.Column = at[0]
		v.Page = file.Path
	}
}
