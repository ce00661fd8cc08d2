package catalog

// Recent returns the newest sessions that are not empty, and that no other wraps.
func (c *Catalog) Recent(count int) []*Described {
	index := c.Index()
	var recent []*Described
	for i := range index {
		if len(recent) >= count {
			break
		}
		if index[i].IsListed() {
			recent = append(recent, &index[i])
		}
	}
	return recent
}
