package whole

import (
	"cmp"
	"hash/maphash"
	"unique"
	"unsafe"

	"acpfs/internal/event"
	"acpfs/internal/transcript"
)

// reply is an event.Usage in half the memory, since a long log has hundreds of thousands.
// It never changes, as it may be remembered.
type reply struct {
	name, likeness nameHash
	at             event.Time
	tokens         event.Tokens
	priceUSD       float64
	origin         unique.Handle[origin]
}

// origin is what many replies have in common.
type origin struct {
	model            string
	isCopy, isAgents bool
}

func (r *reply) model() string { return r.origin.Value().model }

func (r *reply) isCopy() bool { return r.origin.Value().isCopy }

func (r *reply) isAgents() bool { return r.origin.Value().isAgents }

// nameHash stands for a name, and is 0 for none.
type nameHash uint64

var nameSeed = maphash.MakeSeed()

func hashName(name string) nameHash {
	if name == "" {
		return 0
	}
	return nameHash(maphash.String(nameSeed, name))
}

func replyOf(report event.Usage) reply {
	return reply{
		name:     hashName(report.Reply),
		likeness: hashName(report.Likeness),
		at:       report.At,
		tokens:   report.Tokens,
		priceUSD: report.PriceUSD,
		origin:   unique.Make(origin{report.Model, report.IsCopy, report.IsAgents}),
	}
}

// sectionSpending is what one section says of tokens and cost.
type sectionSpending struct {
	replies []reply // as often as they are logged
	costUSD float64
}

// digestUsage also says how many bytes its result holds.
func digestUsage(reports []event.Usage) (sectionSpending, int) {
	spent := sectionSpending{replies: make([]reply, 0, len(reports))}
	for _, report := range reports {
		switch {
		case report.CostUSD != 0 && !report.IsCopy:
			spent.costUSD = report.CostUSD
		case report.Reply != "": // or else it is the cost of a fork's source
			spent.replies = append(spent.replies, replyOf(report))
		}
	}
	return spent, int(unsafe.Sizeof(reply{})) * cap(spent.replies)
}

// spending is what one log says of tokens and cost.
type spending struct {
	replies []*reply // each once, in the log's order
	costUSD float64
}

func readSpending(t *transcript.Transcript) (spending, error) {
	sections, err := transcript.Digests(t, t.Format.Usage, digestUsage)
	if err != nil {
		return spending{}, err
	}
	var spent spending
	places := map[nameHash]int{}
	for _, section := range sections {
		spent.costUSD = cmp.Or(section.costUSD, spent.costUSD)
		for i := range section.replies {
			spent.add(&section.replies[i], places)
		}
	}
	return spent, nil
}

// add takes a reply, which may be among those so far. places has their indexes.
func (s *spending) add(r *reply, places map[nameHash]int) {
	key := r.name
	if r.isCopy() {
		key = ^key // a copy is counted apart from its original
	}
	place, isKnown := places[key]
	if !isKnown {
		places[key] = len(s.replies)
		s.replies = append(s.replies, r)
		return
	}
	known := s.replies[place]
	if r.tokens.Output >= known.tokens.Output { // early lines can be partial
		fuller := *r
		fuller.at = cmp.Or(known.at, r.at)
		s.replies[place] = &fuller
	}
}
