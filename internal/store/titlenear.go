package store

// offerTitlesNearEnds is for a listing, which cannot read all of every log. pi logs a name when the person
// sets it, which may be anywhere. One that is far from both ends shows only once a page or a search has read it.
func (s *Snapshot) offerTitlesNearEnds() error {
	const window = 256 << 10
	if s.Format.Titles == nil || s.IsCompressed() {
		return nil
	}
	hints := s.Format.Titles.Hints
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
		for _, title := range s.Format.Titles.Extract(nil, r, nil) {
			s.OfferTitle(title, r.Position)
		}
	}
	return nil
}
