package search

import (
	"fmt"
	"iter"
	"strings"

	"acpfs/internal/catalog"
	"acpfs/internal/jsonv"
	"acpfs/internal/markdown"
	"acpfs/internal/needle"
	"acpfs/internal/parallel"
	"acpfs/internal/plaintext"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
	"acpfs/pages"
	"acpfs/trajectories"
)

// Finder finds the sessions that hold all of some words.
type Finder struct {
	// Progress, which must be set, is called after each session.
	Progress func()

	words []word
}

// word is a fixed text, in any case.
type word struct {
	*Search
	// hints find most of the lines that hold it. Without any, every line is decoded.
	hints []needle.Needle
	// screen spares a log that lacks it the glance.
	screen *screen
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
		w := word{Search: &Search{Pattern: pattern, Pages: options, FirstOnly: true}, screen: new(screen)}
		if len(text) >= needle.Shortest {
			w.hints = []needle.Needle{needle.New(strings.ToLower(text), true)}
		}
		f.words = append(f.words, w)
	}
	return &f, nil
}

// Run yields a verdict on each session that may match, newest first.
func (f *Finder) Run(sessions *catalog.Choice) iter.Seq2[Verdict, error] {
	const sessionsAhead = 16
	var screen screen
	isWorthJudging := func(entry catalog.Entry) bool {
		passes := screen.passes(func() bool { return f.mayMatch(entry) })
		if !passes {
			f.Progress()
		}
		return passes
	}
	screened := sessions.Newest(isWorthJudging)
	return parallel.Pipe(screened, sessionsAhead, func(session *catalog.Described) (Verdict, error) {
		defer f.Progress()
		if session.Wrapped && (f.words == nil || sessions.RepeatOf(session).All) {
			return Verdict{Session: session}, nil
		}
		return f.judge(session), nil
	})
}

// mayMatch reads a small log once, for its title and for the words.
func (f *Finder) mayMatch(entry catalog.Entry) bool {
	if len(f.words) == 0 {
		return true
	}
	defer store.Hold(entry.Session)()
	session := catalog.Describe(entry)
	if session.Problem != nil {
		return true
	}
	for _, w := range f.words {
		if !w.Pattern.MatchString(session.Info.Title) && !w.sessionMayMatch(entry.Session) {
			return false
		}
	}
	return true
}

func (f *Finder) judge(session *catalog.Described) Verdict {
	v := Verdict{Session: session}
	defer store.Hold(session.Session)()
	for _, w := range f.words {
		if w.Pattern.MatchString(session.Info.Title) {
			continue
		}
		line, found := v.find(w)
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
func (v *Verdict) find(w word) (line string, found bool) {
	if line, found := v.findIn(v.Session.Session, w); found {
		return line, true
	}
	agents, err := trajectories.All(v.Session.Session)
	if err != nil {
		v.Unread = append(v.Unread, fmt.Errorf("sessions/%s/trajectories: %w", v.Session.Name, err))
	}
	for _, agent := range agents {
		if line, found := v.findIn(agent, w); found {
			return line, true
		}
	}
	return "", false
}

func (v *Verdict) findIn(log store.Log, w word) (line string, found bool) {
	if !w.screen.passes(func() bool { return w.mayMatch(log) }) {
		return "", false
	}
	if line, found := w.glance(log); found {
		return line, true
	}
	for file := range w.admitted("sessions/"+v.Session.Name+"/", log) {
		if file.Err == nil {
			return string(file.Hits[0].Line), true
		}
		v.Unread = append(v.Unread, fmt.Errorf("%s: %w", file.Path, file.Err))
	}
	return "", false
}

// glance looks for the word, as it is spelled, in the events of a small log or of the start of a
// long one. It renders nothing and stops at once, but only a search can say that the word is absent.
func (w word) glance(log store.Log) (line string, found bool) {
	t, err := log.Transcript()
	if err != nil || t.HasArchive() {
		return "", false
	}
	records := t.End(transcript.Scan{Direction: transcript.Forward, Hints: w.hints})
	if isSmall(t) {
		records = t.Records(transcript.Scan{Span: t.All(), Hints: w.hints})
	}
	var texts []jsonv.Text
	for record, err := range records {
		if err != nil {
			break
		}
		texts = texts[:0]
		for i := range record.Events {
			if e := &record.Events[i]; e.Owner == "" {
				texts = markdown.AppendTexts(texts, e)
			}
		}
		for _, text := range texts {
			if hits := w.Pattern.hits(w.Pattern.matches, []byte(plaintext.Clean(text.Plain())), true); hits != nil {
				return string(hits[0].Line), true
			}
		}
	}
	return "", false
}
