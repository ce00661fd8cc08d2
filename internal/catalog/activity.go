package catalog

import (
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/transcript"
)

// A wrapped session can be resumed outside its wrapper, and then inside it again. Neither log
// says so. It shows only in that the session was active while its wrapper was not.

// mostCompared bounds the bytes of two logs that are compared, since any reader of .ignore
// waits for that. Longer ones are both searched.
const mostCompared = 8 << 20

// moment is a time in steps of wrapperSlack.
type moment int64

// activity is when a log was written, and how often the agent was spoken to.
type activity struct {
	// Written has the moments of all its records, and Shown of those with events. Both rise.
	Written, Shown []moment
	// Speeches are the prompts and the messages of others. A wrapped agent takes both for prompts.
	Prompts, Speeches int
}

func isComparable(session, wrapper *transcript.Transcript) bool {
	if session.HasArchive() || wrapper.HasArchive() {
		return false
	}
	return session.Bytes(session.All())+wrapper.Bytes(wrapper.All()) <= mostCompared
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

func activityOf(t *transcript.Transcript) (activity, error) {
	return transcript.Described(t, func() (activity, error) {
		var a activity
		for record, err := range t.Records(transcript.Scan{Span: t.All()}) {
			if err != nil {
				return activity{}, err
			}
			a.add(&record.Record)
		}
		return a, nil
	})
}

func (a *activity) add(record *event.Record) {
	for i := range record.Events {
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
	at := moment(record.At / wrapperSlack)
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
