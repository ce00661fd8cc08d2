package whole

import (
	"cmp"
	"hash/maphash"
	"unique"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// report is an event.Usage in half the memory, since a long log has hundreds of thousands.
// It never changes, as it may be remembered.
type report struct {
	name         nameHash
	line, parent nameHash // of its event.Link
	at           event.Time
	tokens       event.Tokens
	hourWrites   int64
	traits       unique.Handle[traits]
	*extras
}

// extras is what most of Claude Code's reports lack, and they are the most numerous. Those share noExtras.
type extras struct {
	likeness nameHash
	original nameHash // of its event.Link
	priceUSD float64
}

var noExtras extras

func keepExtras(found extras) *extras {
	if found == noExtras {
		return &noExtras
	}
	kept := found // so that only this path allocates
	return &kept
}

// traits is what many reports have in common.
type traits struct {
	model                       string
	isCopy, isAgents, callsTool bool
	isFast, isSum               bool
}

func (r *report) model() string { return r.traits.Value().model }

func (r *report) isCopy() bool { return r.traits.Value().isCopy }

func (r *report) isAgents() bool { return r.traits.Value().isAgents }

func (r *report) callsTool() bool { return r.traits.Value().callsTool }

func (r *report) billing() event.Billing {
	traits := r.traits.Value()
	return event.Billing{HourWrites: r.hourWrites, IsFast: traits.isFast, IsSum: traits.isSum}
}

// promptSize is the tokens that the model was sent, or 0 if the line does not say.
func (r *report) promptSize() int64 { return r.tokens.Input + r.tokens.CacheRead + r.tokens.CacheWrite }

// nameHash stands for a name, and is 0 for none.
type nameHash uint64

var nameSeed = maphash.MakeSeed()

func hashName(name string) nameHash {
	if name == "" {
		return 0
	}
	return nameHash(xxhash.Sum64String(name)) // which is the same in every process
}

func reportOf(usage event.Usage) report {
	return report{
		name:       hashName(usage.Reply),
		line:       hashName(usage.Link.ID),
		parent:     hashName(usage.Link.Parent),
		at:         usage.At,
		tokens:     usage.Tokens,
		hourWrites: usage.Billing.HourWrites,
		extras:     keepExtras(extras{hashName(usage.Likeness), hashName(usage.Link.Original), usage.PriceUSD}),
		traits: unique.Make(traits{
			model:     usage.Model,
			isCopy:    usage.IsCopy,
			isAgents:  usage.IsAgents,
			callsTool: usage.Link.CallsTool,
			isFast:    usage.Billing.IsFast,
			isSum:     usage.Billing.IsSum,
		}),
	}
}

// sectionSpending is what one section says of tokens and cost.
type sectionSpending struct {
	reports []report
	costUSD float64
}

// digestUsage also says how many bytes its result holds.
func digestUsage(usages []event.Usage) (sectionSpending, int) {
	spent := sectionSpending{reports: make([]report, 0, len(usages))}
	for _, usage := range usages {
		switch {
		case usage.CostUSD != 0 && !usage.IsCopy:
			spent.costUSD = usage.CostUSD
		case usage.Reply != "": // or else it is the cost of a fork's source
			spent.reports = append(spent.reports, reportOf(usage))
		}
	}
	size := int(unsafe.Sizeof(report{})) * cap(spent.reports)
	for i := range spent.reports {
		if spent.reports[i].extras != &noExtras {
			size += int(unsafe.Sizeof(noExtras))
		}
	}
	return spent, size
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
	var costUSD float64
	reportCount := 0
	for _, section := range sections {
		reportCount += len(section.reports)
	}
	joiner := newReplyJoiner(reportCount)
	for _, section := range sections {
		costUSD = cmp.Or(section.costUSD, costUSD)
		for i := range section.reports {
			joiner.add(&section.reports[i])
		}
	}
	return spending{joiner.replies, costUSD}, nil
}
