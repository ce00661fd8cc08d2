package whole

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

// account is the replies of a session and of its agents.
type account struct {
	session *catalog.Described
	own     []*reply
	agents  []agentAccount
	// problem is why some are missing.
	problem error
}

type agentAccount struct {
	id      string
	replies []*reply
}

// readAccount reads what it can. hasSource says that the session is a fork of one that is still there.
func readAccount(session *catalog.Described, hasSource bool) account {
	own, ownErr := readReplies(session.Session, hasSource)
	agents, listErr := store.Spenders(session.Session)
	found := account{session: session, own: own, problem: cmp.Or(ownErr, listErr)}
	for _, dir := range slices.Sorted(maps.Keys(agents)) {
		replies, err := readReplies(agents[dir], true)
		if err != nil && found.problem == nil {
			found.problem = fmt.Errorf("%s: %w", dir, err)
		}
		found.agents = append(found.agents, agentAccount{session.ID() + "/" + dir, replies})
	}
	if errors.Is(found.problem, transcript.ErrStale) && !session.Exists() {
		found.problem = nil // it has just been removed
	}
	return found
}

// readReplies leaves out the copies that only a likeness would tie to a source that is known to be there.
func readReplies(log store.Log, hasSource bool) ([]*reply, error) {
	spent, err := transcript.Retry(func() (spending, error) {
		t, err := log.Transcript()
		if err != nil {
			return spending{}, err
		}
		defer t.Hold()()
		return readSpending(t)
	})
	isInSource := func(r *reply) bool { return hasSource && r.isCopy() && r.likeness != 0 }
	return slices.DeleteFunc(spent.replies, isInSource), err
}

// wrappedPart is what the agent's own store has logged of a session that a wrapper ran.
type wrappedPart struct {
	first, last event.Time // of its replies
	tokens      event.Tokens
}

func (a *account) asWrappedPart() wrappedPart {
	var part wrappedPart
	for _, reply := range a.own {
		if reply.isCopy() {
			continue
		}
		part.first = cmp.Or(part.first, reply.at)
		part.last = max(part.last, reply.at)
		part.tokens.Add(reply.tokens)
	}
	return part
}

// ownBeyond returns the session's replies, less those that the sessions which it wraps have
// logged in more detail. A wrapper logs a turn's tokens at its end. The last reply stands for
// what only the store's own total tells of.
func (a *account) ownBeyond(wrapped []wrappedPart) []*reply {
	replies := make([]*reply, 0, len(a.own))
	var inOwnLog, counted event.Tokens
	var turnStart event.Time
	for _, reply := range a.own {
		overlaps := func(part wrappedPart) bool { return part.first <= reply.at && part.last > turnStart }
		isWrapped := slices.ContainsFunc(wrapped, overlaps)
		turnStart = reply.at
		if !isWrapped {
			replies = append(replies, reply)
		}
		if reply.isCopy() {
			continue
		}
		inOwnLog.Add(reply.tokens)
		if !isWrapped {
			counted.Add(reply.tokens)
		}
	}
	for _, part := range wrapped {
		counted.Add(part.tokens)
	}
	recorded := a.session.Info.Totals
	if a.problem == nil && lacksReplies(recorded, inOwnLog) && lacksReplies(recorded, counted) {
		const name = "the store's total"
		rest := replyOf(event.Usage{Reply: name, Likeness: name, Tokens: beyond(recorded.Tokens, counted)})
		replies = append(replies, &rest)
	}
	return replies
}

func beyond(total, part event.Tokens) event.Tokens {
	return event.Tokens{
		Input:      max(0, total.Input-part.Input),
		Output:     max(0, total.Output-part.Output),
		CacheRead:  max(0, total.CacheRead-part.CacheRead),
		CacheWrite: max(0, total.CacheWrite-part.CacheWrite),
	}
}
