package search

import (
	"slices"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/needle"
	"acpfs/internal/transcript"
)

// repeats says which newer lines may show a hit again without holding it.
type repeats struct {
	// calls are the ids of those that may match by their names, which a page repeats above their results.
	calls []string
	// mayEcho is set if a line that may hold a hit has one of the format's Echoes.
	mayEcho bool
}

func (r *repeats) add(more repeats) {
	r.calls = append(r.calls, more.calls...)
	r.mayEcho = r.mayEcho || more.mayEcho
}

// mostCalls bounds the calls whose results are looked for, each at the cost of a pass.
const mostCalls = 16

// addRepeats adds to a span's finding the records that may repeat a hit.
func (s sieve) addRepeats(found *finding, span transcript.Span, r repeats) error {
	isTooShort := func(id string) bool { return len(id) < needle.Shortest || strings.Contains(id, `\`) }
	if len(r.calls) > mostCalls || slices.ContainsFunc(r.calls, isTooShort) {
		found.everything = true
	}
	if found.everything {
		return nil
	}
	results, err := s.resultsOf(r.calls, span)
	var echoes finding
	if err == nil && r.mayEcho {
		c := confirmer{transcript: s.transcript, phrases: s.phrases}
		echoes, err = c.confirm(transcript.Scan{Span: span, Hints: s.transcript.Format.Echoes})
	}
	if transcript.IsUnreadable(err) { // paging reports it
		found.everything = true
		return nil
	}
	found.positions = slices.Concat(found.positions, results, echoes.positions)
	slices.Sort(found.positions)
	return err
}

// resultsOf returns the records of a span that may be results of some calls.
func (s sieve) resultsOf(calls []string, span transcript.Span) ([]event.Position, error) {
	if len(calls) == 0 {
		return nil, nil
	}
	var results []event.Position
	scan := transcript.Scan{Span: span, Undecoded: true, Hints: decode.Hints(calls...)}
	for record, err := range s.transcript.Records(scan) {
		if err != nil {
			return nil, err
		}
		results = append(results, record.Position)
	}
	return results, nil
}
