package claude

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

var usageHints = store.Hints("output_tokens", "totalCostUSD")

// placeholderModel marks the replies that the client wrote itself.
const placeholderModel = "<synthetic>"

func (o owner) extractUsage(reports []event.Usage, r *store.Record, _ store.Context) []event.Usage {
	l := o.read(r)
	return appendUsage(reports, r, &l, false)
}

// extractUsage also marks what only the start of the session's log shows to be inherited, and
// the replies of inline agents. One that an agent's own log has too is known there by its id and time.
func (s *session) extractUsage(reports []event.Usage, r *store.Record, _ store.Context) []event.Usage {
	l := owner{isAgent: true}.read(r)
	l = l.unwrapped()
	known := len(reports)
	reports = appendUsage(reports, r, &l, s.inherits(r, &l))
	for i := known; i < len(reports); i++ {
		reports[i].IsAgents = l.sidechain
	}
	return reports
}

// origin is all that inherits takes from the start of the log.
func (s *session) origin() string {
	found, _, _ := readEnds(s.current)
	return found.ForkOf + " " + strconv.FormatInt(int64(found.Created), 10)
}

func (s *session) inherits(r *store.Record, l *line) bool {
	switch {
	case l.kind == "cost-state":
		// A fork's total includes its source's, and nothing says how much that was.
		found, _, _ := readEnds(s.current)
		return found.ForkOf != ""
	case l.release.HasPrefix("1."):
		// A resume copied the conversation to a new log, and gave each copy the time of the
		// copying. No model answers so soon after a log's first line.
		const copyingMilliseconds = 10
		found, _, _ := readEnds(s.current)
		return r.At != 0 && r.At >= found.Created && r.At < found.Created+copyingMilliseconds
	}
	return false
}

func appendUsage(reports []event.Usage, r *store.Record, l *line, isInherited bool) []event.Usage {
	var found []event.Usage
	switch {
	case l.kind == "cost-state":
		if cost := r.Line.Get("totalCostUSD").Float(); cost != 0 {
			found = []event.Usage{{At: r.At, CostUSD: cost, IsCopy: isInherited}}
		}
	case l.kind == "assistant" && !l.failedToAsk:
		found = usageOfReply(l)
		isCopy := isInherited || l.copiedFrom() != ""
		for i := range found {
			found[i].IsCopy = isCopy
		}
		if found != nil {
			found[0].PriceUSD = l.costUSD.Float()
		}
	}
	return append(reports, found...)
}

// usageOfReply returns a reply's tokens, then those of each advisor that it asked, which
// are another model's and not part of the reply's own.
func usageOfReply(l *line) []event.Usage {
	var id jsonv.Text
	var model string
	var usage, content jsonv.Value
	for key, value := range l.message.Members() { // one pass, since the content may be long
		switch key {
		case "id":
			id = value.Text()
		case "model":
			model = value.Copy()
		case "usage":
			usage = value
		case "content":
			content = value
		}
	}
	if usage.Get("output_tokens") == "" || model == placeholderModel {
		return nil
	}
	reply := string(cmp.Or(id, l.uuid).Clone())
	link := event.Link{
		ID:        string(l.uuid.Clone()),
		Parent:    string(l.parent.Clone()),
		Original:  l.forkedFrom.Get("messageUuid").Copy(),
		CallsTool: strings.Contains(string(content), `"tool_use"`), // within a text, the quotes would be escaped
	}
	reports := []event.Usage{{
		At: l.time(), Reply: reply, Model: model, Tokens: tokensOf(usage), Billing: billingOf(usage), Link: link,
	}}
	link.CallsTool = true // an advisor is one
	for iteration := range usage.Get("iterations").Items() {
		if iteration.Get("type").Text() != "advisor_message" {
			continue
		}
		reports = append(reports, event.Usage{
			At:      l.time(),
			Reply:   fmt.Sprintf("%s/advisor-%d", reply, len(reports)),
			Model:   iteration.Get("model").Copy(),
			Tokens:  tokensOf(iteration),
			Billing: billingOf(iteration),
			Link:    link,
		})
	}
	return reports
}

func billingOf(usage jsonv.Value) event.Billing {
	return event.Billing{
		HourWrites: usage.Get("cache_creation", "ephemeral_1h_input_tokens").Int(),
		IsFast:     usage.Get("speed").Text() == "fast",
	}
}

func tokensOf(usage jsonv.Value) event.Tokens {
	return event.Tokens{
		Input:      usage.Get("input_tokens").Int(),
		Output:     usage.Get("output_tokens").Int(),
		CacheRead:  usage.Get("cache_read_input_tokens").Int(),
		CacheWrite: usage.Get("cache_creation_input_tokens").Int(),
	}
}
