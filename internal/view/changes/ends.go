package changes

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// A result such as "the file was not found" has none of the words by which edits are found. So it
// is looked for by its call's id, as far as the end of the next section.

// endSearch is one scan, for the edits of a section that have no result yet.
type endSearch struct {
	span  transcript.Span // that section and the next
	edits uint64          // a hash of them
}

func (s endSearch) digestKey() transcript.Key {
	return transcript.Key{Name: "ends of edits", Span: s.span, Detail: strconv.FormatUint(s.edits, 16)}
}

func findEnds(t *transcript.Transcript, edits []*edit) error {
	groups, searches, err := planSearches(t, edits)
	if err != nil {
		return err
	}
	ends, err := transcript.Remembered(t, searches, func(search endSearch) ([]event.Status, int, error) {
		const statusCost = 16
		statuses, err := transcript.Digest(t, search.digestKey(), func() ([]event.Status, error) {
			return readEnds(t, search.span.To, groups[search])
		})
		return statuses, statusCost * len(statuses), err
	})
	for i, statuses := range ends {
		for j, status := range statuses {
			groups[searches[i]][j].status = status
		}
	}
	return err
}

func planSearches(t *transcript.Transcript, edits []*edit) (map[endSearch][]*edit, []endSearch, error) {
	var open []*edit
	for _, e := range edits {
		if !e.status.Ended() && e.best.ID != "" {
			open = append(open, e)
		}
	}
	if len(open) == 0 {
		return nil, nil, nil
	}
	sections, err := t.Sections()
	if err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(open, func(a, b *edit) int { return cmp.Compare(a.best.Position, b.best.Position) })
	groups := map[endSearch][]*edit{}
	var searches []endSearch
	for i, section := range sections {
		count := sort.Search(len(open), func(j int) bool { return !open[j].best.Span.From.Before(section.To) })
		if count == 0 {
			continue
		}
		next := sections[min(i+1, len(sections)-1)]
		search := endSearch{transcript.Span{From: section.From, To: next.To}, hashOf(open[:count])}
		groups[search] = open[:count]
		searches = append(searches, search)
		open = open[count:]
	}
	return groups, searches, nil
}

func hashOf(edits []*edit) uint64 {
	hash := xxhash.New()
	for _, e := range edits {
		fmt.Fprintf(hash, "%d%q", e.best.Position, e.best.ID)
	}
	return hash.Sum64()
}

// readEnds returns how each edit ended, or "" if no line before a place says. The edits are in the log's order.
func readEnds(t *transcript.Transcript, to transcript.Place, edits []*edit) ([]event.Status, error) {
	span := transcript.Span{From: edits[0].best.Span.To, To: to}
	statuses := make([]event.Status, len(edits))
	waiting := map[string][]int{} // the edits that the scan has passed, by id
	passed := 0
	for record, err := range t.Records(transcript.Scan{Span: span, Hints: hintsOf(edits)}) {
		if err != nil {
			return nil, err
		}
		for ; passed < len(edits) && edits[passed].best.Position < record.Position; passed++ {
			id := edits[passed].best.ID
			waiting[id] = append(waiting[id], passed)
		}
		for i := range record.Events {
			e := &record.Events[i]
			status, isOver := endIn(e)
			if !isOver {
				continue
			}
			for _, j := range waiting[string(e.ID)] {
				statuses[j] = status
			}
			delete(waiting, string(e.ID))
		}
		if passed == len(edits) && len(waiting) == 0 {
			break
		}
	}
	return statuses, nil
}

// hintsOf returns none for many edits, as decoding every line then costs less than searching it for each id.
func hintsOf(edits []*edit) []needle.Needle {
	const mostHints = 16
	if len(edits) > mostHints {
		return nil
	}
	words := make([]string, len(edits))
	for i, e := range edits {
		words[i] = `"` + e.best.ID + `"`
	}
	return decode.Hints(words...)
}

// endIn reports whether an event settles the earlier call with its id.
func endIn(e *event.Event) (status event.Status, isOver bool) {
	switch {
	case !isOwnCall(e):
		return "", false
	case e.Kind == event.Call: // the id is used again
		return "", true
	case e.Status == event.Completed:
		return event.Completed, true
	case e.Status == event.Failed:
		return event.Failed, true
	}
	return "", false
}
