package whole

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"acpfs/internal/base/parallel"
	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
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

// Accounts gathers the account of each session as that is described, so that one walk of the stores
// serves both. Its zero value is ready.
type Accounts struct {
	mu     sync.Mutex // guards byName
	byName map[string]account
}

// Describe is catalog.Describe, and keeps the session's account.
func (a *Accounts) Describe(entry catalog.Entry) catalog.Described {
	opened, done := entry.Open()
	defer done()
	session := catalog.DescribeThrough(entry, opened)
	found, err := parallel.Guard(func() (account, error) { return readAccount(opened), nil })
	found.problem = cmp.Or(err, found.problem)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byName == nil {
		a.byName = map[string]account{}
	}
	a.byName[entry.Name] = found
	return session
}

// take hands over the account of a session that Describe has seen.
func (a *Accounts) take(session *catalog.Described) account {
	a.mu.Lock()
	defer a.mu.Unlock()
	found := a.byName[session.Name]
	delete(a.byName, session.Name)
	found.session = session
	return found
}

// replies yields every reply.
func (a *Accounts) replies(yield func(*reply) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	stops := func(r *reply) bool { return !yield(r) }
	stopsIn := func(agent agentAccount) bool { return slices.ContainsFunc(agent.replies, stops) }
	for _, found := range a.byName {
		if slices.ContainsFunc(found.own, stops) || slices.ContainsFunc(found.agents, stopsIn) {
			return
		}
	}
}

// readAccount reads what it can.
func readAccount(session *store.Session) account {
	own, ownErr := readReplies(&session.Log)
	agents, listErr := session.AgentsByDir()
	found := account{own: own, problem: cmp.Or(ownErr, listErr)}
	for _, dir := range slices.Sorted(maps.Keys(agents)) {
		replies, err := readReplies(&agents[dir].Log)
		if err != nil && found.problem == nil {
			found.problem = fmt.Errorf("%s: %w", dir, err)
		}
		found.agents = append(found.agents, agentAccount{session.ID + "/" + dir, withoutCopiesOfSource(replies)})
	}
	if errors.Is(found.problem, transcript.ErrStale) && !session.Exists() {
		found.problem = nil // it has just been removed
	}
	return found
}

func readReplies(log *store.Log) ([]*reply, error) {
	spent, err := transcript.Retry(func() (spending, error) {
		t, err := log.Transcript()
		if err != nil {
			return spending{}, err
		}
		return readSpending(t)
	})
	return spent.replies, err
}

// withoutCopiesOfSource drops the replies that a fork copied under new ids. Call it only if the
// source session exists: they count there.
func withoutCopiesOfSource(replies []*reply) []*reply {
	return slices.DeleteFunc(replies, func(r *reply) bool { return r.isCopy() && r.likeness != 0 })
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
		part.first = cmp.Or(part.first, reply.began)
		part.last = max(part.last, reply.began)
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
		overlaps := func(part wrappedPart) bool { return part.first <= reply.began && part.last > turnStart }
		isWrapped := slices.ContainsFunc(wrapped, overlaps)
		turnStart = reply.began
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
		usage := event.Usage{Reply: name, Likeness: name, Tokens: beyond(recorded.Tokens, counted)}
		if counted == (event.Tokens{}) { // or else nothing says what share of the cost is the rest's
			usage.PriceUSD = recorded.CostUSD
		}
		rest := reportOf(usage)
		replies = append(replies, &reply{report: &rest})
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
