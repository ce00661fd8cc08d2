package store

// TitleNearEnds returns the title that a log's lines give it, or "". It is for an agent that logs a name
// only when the person sets it, which may be anywhere. A listing cannot read all of every log, so a name
// that is far from both ends shows only once a page or a search has read it.
func (s *Snapshot) TitleNearEnds() (string, error) {
	type hasLooked bool // the cache keeps the best title with any description
	_, err := Described(s, func(log *Snapshot) (hasLooked, error) { return true, log.offerTitlesNearEnds() })
	return s.Title().Text, err
}

func (s *Snapshot) offerTitlesNearEnds() error {
	const window = 256 << 10
	if s.IsCompressed() {
		return nil
	}
	hints := s.transcript().Format.Titles.Hints
	err := s.offerTitlesIn(s.FindInLast(window, hints))
	if err != nil || s.Size() <= window {
		return err
	}
	return s.offerTitlesIn(s.FindBetween(1, window, hints))
}

func (s *Snapshot) offerTitlesIn(records Records) error {
	for r, err := range records {
		if err != nil {
			return err
		}
		for _, title := range s.transcript().Format.Titles.Extract(nil, r, nil) {
			s.OfferTitle(title, r.Position)
		}
	}
	return nil
}
