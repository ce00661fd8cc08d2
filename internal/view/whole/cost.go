package whole

import (
	"acpfs/internal/event"
	"acpfs/internal/price"
)

// noPrice is the cost of a reply whose model has no price.
const noPrice price.Amount = -1

// pricer prices replies, and looks each model up once.
type pricer struct {
	list   price.List
	models map[string]*price.Model
}

func newPricer(list price.List) pricer { return pricer{list, map[string]*price.Model{}} }

// listCost returns what a reply's tokens cost at list price, or noPrice.
func (p pricer) listCost(r *report) price.Amount {
	model, isKnown := p.models[r.model()]
	if !isKnown {
		model = p.list.Find(r.model())
		p.models[r.model()] = model
	}
	if model == nil {
		return noPrice
	}
	return model.Cost(r.tokens, r.billing())
}

// cost prefers a reply's logged cost. A logged 0 counts as none: clients log that for a model whose price they lack.
func (p pricer) cost(r *report) price.Amount {
	if r.priceUSD > 0 {
		return price.Dollars(r.priceUSD)
	}
	return p.listCost(r)
}

// Spent is a sum of replies.
type Spent struct {
	Tokens event.Tokens
	// Cost is that of the replies that have one.
	Cost price.Amount
	// HasCost is set if some reply has a cost, and LacksCost if some reply has none.
	HasCost, LacksCost bool
}

// Add adds other to s.
func (s *Spent) Add(other Spent) {
	s.Tokens.Add(other.Tokens)
	s.Cost = s.Cost.Plus(other.Cost)
	s.HasCost = s.HasCost || other.HasCost
	s.LacksCost = s.LacksCost || other.LacksCost
}

func (s *Spent) addReply(tokens event.Tokens, cost price.Amount) {
	if tokens != (event.Tokens{}) || cost > 0 {
		s.Add(Spent{Tokens: tokens, Cost: max(0, cost), HasCost: cost != noPrice, LacksCost: cost == noPrice})
	}
}
