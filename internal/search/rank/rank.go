// Package rank finds the sessions that some words most likely mean.
//
// A session scores for each word in its conversation (Okapi BM25), in its title and anywhere on its pages, and for
// words that lie near each other in a line. The conversation is on the pages too, so it counts above tool output.
//
// Conversations are a tenth of the text, so all of them are read. Of the full pages only the filters are, which
// say the most that each session can score. The sessions are then read in that order, until enough have been.
package rank

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"acpfs/internal/base/parallel"
	"acpfs/internal/catalog"
	"acpfs/internal/search"
	"acpfs/internal/store"
	"acpfs/pages"
)

// Ranker is one question.
type Ranker struct {
	question *question
	// pages are all that is searched. They may be the same as chat.
	pages, chat pages.Options
}

// New returns a ranker for some words. Each matches in any case, at the start of a word or of a part of a name.
func New(words []string, options pages.Options) (*Ranker, error) {
	q, err := newQuestion(words)
	return &Ranker{question: q, pages: options, chat: options.ForChat()}, err
}

// candidate is a session, and what is known of it so far.
type candidate struct {
	surveyed
	title wordSet
	// score is the most that it can be, until the session has been read.
	score float64
	found reading
}

// surveyed is what the conversation and the filters tell of a log, or of all a session's logs.
type surveyed struct {
	session *catalog.Described
	// chat is of a session's own log only: what an agent says is tool output to the session.
	chat, promised tally
	// isDamaged is set if something could not be read, which has then been told.
	isDamaged bool
}

// Best returns up to limit sessions that hold any of the words, the likeliest first, and among equals the newest.
// What cannot be read is left out, and told by the error or by sessions.TakeLeftOut. progress is called for each session.
func (r *Ranker) Best(sessions *catalog.Choice, limit int, progress func()) ([]search.Verdict, error) {
	all := r.survey(sessions, progress)
	s := newScale(r.question, all)
	for _, c := range all {
		c.score = s.score(c, c.promised)
	}
	all = slices.DeleteFunc(all, func(c *candidate) bool { return c.score == 0 })
	slices.SortFunc(all, likelierFirst)
	best, err := r.readLikeliest(sessions, all, s, limit)
	verdicts := make([]search.Verdict, len(best))
	for i, c := range best {
		verdicts[i] = r.verdict(c, s)
	}
	return verdicts, err
}

func likelierFirst(a, b *candidate) int {
	return cmp.Or(
		cmp.Compare(b.score, a.score),
		cmp.Compare(b.session.Info.UpdatedAt, a.session.Info.UpdatedAt),
		cmp.Compare(a.session.Name, b.session.Name))
}

// survey reads every session's title, conversation and filters.
func (r *Ranker) survey(sessions *catalog.Choice, progress func()) (all []*candidate) {
	byLog := catalog.ReadLogs(sessions, func(log catalog.Log) ([]*surveyed, error) {
		part := &surveyed{session: log.Session}
		var chatErr, err error
		if log.Transcript.Dir == "" {
			defer progress()
			part.chat, chatErr = r.question.tallyChat(pages.Book{Transcript: log.Transcript, Options: r.chat})
		}
		part.promised, err = r.question.promiseOf(pages.Book{Transcript: log.Transcript, Options: r.pages})
		err = cmp.Or(err, chatErr)
		part.isDamaged = err != nil
		return []*surveyed{part}, err
	})
	bySession := map[*catalog.Described]*candidate{}
	for _, part := range byLog {
		c := bySession[part.session]
		if c == nil {
			c = &candidate{surveyed: surveyed{session: part.session}}
			for _, hits := range r.question.lines(part.session.Info.Title) {
				c.title |= wordsOf(hits)
			}
			bySession[part.session] = c
			all = append(all, c)
		}
		c.chat.add(part.chat)
		c.promised.add(part.promised)
		c.isDamaged = c.isDamaged || part.isDamaged
	}
	return all
}

// readsPerPlace is how many sessions are read for each that is listed. Common words are on nearly every page, so
// the filters rule little out, and then the conversations decide which sessions those are.
const readsPerPlace = 4

// usualLimit is the fewest places that reads are counted for, so that a shorter list is the start of the usual one.
const usualLimit = 10

// readLikeliest reads sessions in the order of their promise, and returns the best of them. One that lacks the
// rarest word that its filters let through does not count as a read, so such sessions never hide the one that has it.
func (r *Ranker) readLikeliest(
	sessions *catalog.Choice, all []*candidate, s scale, limit int,
) (best []*candidate, failures error) {
	const sessionsAhead = 4
	reads := 0
	telling := r.question.only(s.telling())
	read := func(c *candidate) (_ *candidate, err error) {
		c.found, err = r.read(sessions.LogsOf(c.session), telling, s)
		return c, err
	}
	for c, err := range parallel.Stream(all, sessionsAhead, read) {
		if c == nil { // after a panic
			return best, err
		}
		if len(best) == limit && likelierFirst(best[limit-1], c) < 0 {
			break
		}
		if err != nil && !c.isDamaged {
			failures = errors.Join(failures, fmt.Errorf("sessions/%s: %w", c.session.Name, err))
		}
		if c.score = s.score(c, c.found.tally); c.score > 0 {
			place, _ := slices.BinarySearchFunc(best, c, likelierFirst)
			best = slices.Insert(best, place, c)
			best = best[:min(len(best), limit)]
		}
		if s.rarest(c.found.tally.words) == s.rarest(c.promised.words&telling.sought) {
			reads++
		}
		if reads/readsPerPlace >= max(limit, usualLimit) {
			break
		}
	}
	return best, failures
}

// read returns what the pages of some logs hold, and the first reason why any cannot be read.
func (r *Ranker) read(logs iter.Seq2[*store.Log, error], q *question, s scale) (total reading, failure error) {
	for log, err := range logs {
		if err == nil {
			var found reading
			found, err = q.read(log, r.pages, s)
			total.add(found)
		}
		failure = cmp.Or(failure, err)
	}
	return total, failure
}

// chatPreference is how much better a line of tool output must match, to be quoted in place of the conversation.
const chatPreference = 1.5

// verdict chooses the line to quote.
func (r *Ranker) verdict(c *candidate, s scale) search.Verdict {
	best := c.found.best
	if c.chat.words != 0 {
		said, _ := r.question.read(&c.session.Log, r.chat, s) // the survey has told of what cannot be read
		if chatPreference*said.best.score >= best.score {
			best = said.best
		}
	}
	v := search.Verdict{Session: c.session, Matches: true, Line: best.line, Column: best.column}
	if best.line != "" {
		v.Page = "sessions/" + c.session.Name + "/" + best.path
	}
	return v
}
