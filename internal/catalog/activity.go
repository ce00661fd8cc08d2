package catalog

import (
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// A wrapped session can be resumed outside its wrapper, and then inside it again. Neither log
// says so. It shows only in that the session was active while its wrapper was not.

// moment is a time in steps of WrapperSlack.
type moment int64

// activity is when a log was written, and how often the agent was spoken to.
type activity struct {
	// Written has the moments of all its records, and Shown of those with events. Neither falls.
	Written, Shown []moment
	// Speeches are the prompts and the messages of others. A wrapped agent takes both for prompts.
	Prompts, Speeches int
}

// isActiveOnlyWith reports whether a wrapper can have seen all that happened in a session.
func isActiveOnlyWith(session, wrapper *transcript.Transcript) bool {
	inner, err := activityOf(session)
	if err != nil {
		return false
	}
	outer, err := activityOf(wrapper)
	if err != nil || inner.Prompts > outer.Speeches {
		return false
	}
	for _, at := range inner.Shown {
		next, _ := slices.BinarySearch(outer.Written, at-1)
		if next == len(outer.Written) || outer.Written[next] > at+1 {
			return false
		}
	}
	return true
}

// activityOf is worked out by section, so an append costs only the last.
func activityOf(t *transcript.Transcript) (activity, error) {
	// A section has one fact, to which each of its records adds.
	extract := func(facts []activity, r *decode.Record, c decode.Context) []activity {
		if len(facts) == 0 {
			facts = append(facts, activity{})
		}
		t.Format.Decode(r, c)
		facts[0].add(&r.Record)
		return facts
	}
	extractor := &decode.Extractor[activity]{Extract: extract}
	sections, err := transcript.Digests(t, extractor, func(facts []activity) (activity, int) {
		const momentCost = 8
		section := sumOf(facts)
		return section, momentCost * (len(section.Written) + len(section.Shown))
	})
	return sumOf(sections), err
}

func sumOf(parts []activity) activity {
	var sum activity
	for _, part := range parts {
		sum.Written = append(sum.Written, part.Written...)
		sum.Shown = append(sum.Shown, part.Shown...)
		sum.Prompts += part.Prompts
		sum.Speeches += part.Speeches
	}
	slices.Sort(sum.Written)
	slices.Sort(sum.Shown)
	return sum
}

func (a *activity) add(record *event.Record) {
	for i := range record.Events {
		if record.Events[i].Arrival == event.Queued { // it counts when it runs
			continue
		}
		kind := record.Events[i].Kind
		if kind == event.Prompt {
			a.Prompts++
		}
		if kind.IsSpeech() {
			a.Speeches++
		}
	}
	if record.At == 0 {
		return
	}
	at := moment(record.At / WrapperSlack)
	a.Written = withMoment(a.Written, at)
	if len(record.Events) > 0 {
		a.Shown = withMoment(a.Shown, at)
	}
}

func withMoment(rising []moment, at moment) []moment {
	i, isKnown := slices.BinarySearch(rising, at)
	if isKnown {
		return rising
	}
	return slices.Insert(rising, i, at)
}
