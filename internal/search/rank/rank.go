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
	chat := options
	chat.Chat = true
	chat.Suffix = ",chat"
	return &Ranker{question: q, pages: options, chat: chat}, err
}

// candidate is a session, and what is known of it so far.
type candidate struct {
	session *catalog.Described
	// logs are its own and its agents'.
	logs  []*store.Log
	title wordSet
	// chat is of its own log only: what an agent says is tool output to the session.
	chat     tally
	promised tally
	// isDamaged is set if the survey has told of something that it could not read.
	isDamaged bool
	// score is the most that it can be, until the session has been read.
	score float64
	found reading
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
	best, err := r.readLikeliest(all, s, limit)
	verdicts := make([]search.Verdict, len(best))
	for i, c := range best {
		verdicts[i] = c.verdict()
	}
	return verdicts, err
}

func likelierFirst(a, b *candidate) int {
	return cmp.Or(
		cmp.Compare(b.score, a.score),
		cmp.Compare(b.session.Info.UpdatedAt, a.session.Info.UpdatedAt),
		cmp.Compare(a.session.Name, b.session.Name))
}

// survey reads every session's title, conversation and filters, newest first.
func (r *Ranker) survey(sessions *catalog.Choice, progress func()) (all []*candidate) {
	byLog := catalog.ReadLogs(sessions, func(log catalog.Log) ([]candidate, error) {
		c := candidate{session: log.Session, logs: []*store.Log{log.Source}}
		var chatErr, err error
		if log.Transcript.Dir == "" {
			defer progress()
			c.chat, chatErr = r.question.tallyChat(pages.Book{Transcript: log.Transcript, Options: r.chat})
		}
		c.promised, err = r.question.promiseOf(pages.Book{Transcript: log.Transcript, Options: r.pages})
		err = cmp.Or(err, chatErr)
		c.isDamaged = err != nil
		return []candidate{c}, err
	})
	bySession := map[*catalog.Described]*candidate{}
	for session := range sessions.Newest(nil) {
		c := &candidate{session: session}
		for _, hits := range r.question.lines(session.Info.Title) {
			for _, h := range hits {
				c.title = c.title.with(h.word)
			}
		}
		bySession[session] = c
		all = append(all, c)
	}
	for _, part := range byLog {
		c := bySession[part.session]
		c.logs = append(c.logs, part.logs...)
		c.chat.add(part.chat)
		c.promised.add(part.promised)
		c.isDamaged = c.isDamaged || part.isDamaged
	}
	return slices.DeleteFunc(all, func(c *candidate) bool { return c.logs == nil }) // as of one that a wrapper shows
}

// readsPerPlace is how many sessions are read for each that is listed. Common words are on nearly every page, so
// the filters rule little out, and then the conversations decide which sessions those are.
const readsPerPlace = 6

// usualLimit is the fewest places that reads are counted for, so that a shorter list is the start of the usual one.
const usualLimit = 10

// readLikeliest reads sessions in the order of their promise, and returns the best of them. One that lacks a word that
// its filters let through does not count as a read, so such sessions never hide the only one that has the word.
func (r *Ranker) readLikeliest(all []*candidate, s scale, limit int) (best []*candidate, failures error) {
	const sessionsAhead = 4
	reads := 0
	for c, err := range parallel.Stream(all, sessionsAhead, func(c *candidate) (candidate, error) { return r.read(*c, s) }) {
		if c.session == nil { // after a panic
			return best, err
		}
		if len(best) == limit && likelierFirst(best[limit-1], &c) < 0 {
			break
		}
		if err != nil && !c.isDamaged {
			failures = errors.Join(failures, fmt.Errorf("sessions/%s: %w", c.session.Name, err))
		}
		if c.score = s.score(&c, c.found.tally); c.score > 0 {
			place, _ := slices.BinarySearchFunc(best, &c, likelierFirst)
			best = slices.Insert(best, place, &c)
			best = best[:min(len(best), limit)]
		}
		if c.found.tally.words == c.promised.words {
			reads++
		}
		if reads/readsPerPlace >= max(limit, usualLimit) {
			break
		}
	}
	return best, failures
}

// chatPreference is how much better a line of tool output must match, to be quoted in place of the conversation.
const chatPreference = 1.5

// read fills in what a session's pages hold, and the line to quote.
func (r *Ranker) read(c candidate, s scale) (_ candidate, failures error) {
	for _, log := range c.logs {
		t, err := log.Transcript()
		if err != nil {
			failures = cmp.Or(failures, err)
			continue
		}
		t, done := t.Open()
		found, err := r.question.read(pages.Book{Transcript: t, Options: r.pages}, s)
		c.found.add(found)
		if t.Dir == "" && err == nil {
			found, err = r.question.read(pages.Book{Transcript: t, Options: r.chat}, s)
			found.best.score *= chatPreference
			c.found.add(reading{best: found.best})
		}
		done()
		failures = cmp.Or(failures, err)
	}
	return c, failures
}

func (c *candidate) verdict() search.Verdict {
	v := search.Verdict{Session: c.session, Matches: true}
	if best := c.found.best; best.line != "" {
		v.Line = best.line
		v.Column = best.column
		v.Page = "sessions/" + c.session.Name + "/" + best.path
	}
	return v
}
