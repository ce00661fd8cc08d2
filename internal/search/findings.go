package search

import (
	"acpfs/internal/decode"
	"acpfs/internal/parallel"
	"acpfs/pages"
)

// findings examines each of a long log's sections when it is first needed.
type findings struct {
	logSearch
	sections []pages.Section // newest first
	// brief examines a section until its hits prove dense. If that gives up, thorough goes
	// to the end, for what newer pages repeat.
	brief, thorough []*parallel.Once[finding]
}

// denseInSection is how many hits lie on most of a whole section's pages.
const denseInSection = 32

func (l logSearch) newFindings(sections []pages.Section) findings {
	examination := func(section pages.Section, enough int) *parallel.Once[finding] {
		s := l.sieve
		s.enough = enough
		return parallel.NewOnce(func() (finding, error) {
			defer l.book.Admit(section.Span)()
			return s.examine(section.Span)
		})
	}
	f := findings{logSearch: l, sections: sections}
	for _, section := range sections {
		f.brief = append(f.brief, examination(section, denseInSection))
		f.thorough = append(f.thorough, examination(section, 0))
	}
	return f
}

func (f findings) indexes() []int {
	indexes := make([]int, len(f.sections))
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// search returns the hits of one section.
func (f findings) search(i int) ([]File, error) {
	found, err := f.brief[i].Get()
	if err != nil {
		return nil, err
	}
	if !found.everything {
		inReach, err := f.repeatsInReach(i)
		if err != nil {
			return nil, err
		}
		if err := f.sieve.addRepeats(&found, f.sections[i].Span, inReach); err != nil {
			return nil, err
		}
	}
	if found.isEmpty() {
		return nil, nil
	}
	return f.pages(f.book.CutsOf(f.sections[i]), found)
}

// repeatsInReach returns what a section may repeat of its own hits, and of older ones.
func (f findings) repeatsInReach(i int) (repeats, error) {
	end := i + 1 + f.reachFrom(i)
	for _, examination := range f.brief[i:end] {
		examination.Start() // what another core is examining is waited for only afterwards
	}
	var all repeats
	for older := i; older < end; older++ {
		found, err := f.brief[older].Get()
		if found.gaveUp {
			found, err = f.thorough[older].Get()
		}
		if err != nil {
			return repeats{}, err
		}
		all.add(found.repeats)
	}
	return all, nil
}

// reachFrom counts the older sections that a look-back from a section can get to.
func (f findings) reachFrom(i int) int {
	count := 0
	var between int64
	for _, older := range f.sections[i+1:] {
		if between > decode.LookBackBytes {
			break
		}
		count++
		between += f.book.Bytes(older.Span)
	}
	return count
}
