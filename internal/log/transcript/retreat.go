package transcript

import "acpfs/internal/event"

// Retreat lets the consumer of a backward scan have some records again. A new scan would read
// and check the rest of the block a second time.
type Retreat struct{ walker *walker }

// Below makes the scan go on with the record below one that it has yielded, and reports
// whether it can. It is for use between two records of the scan.
func (r *Retreat) Below(position event.Position) bool {
	w := r.walker
	if w.current == 0 {
		return false
	}
	for i := w.current + 1; i < len(w.found); i++ {
		raw := &w.found[i]
		if raw.verdict != stays || raw.position <= w.found[i-1].position {
			return false
		}
		if raw.position == position {
			w.current = i
			w.last = position
			return true
		}
	}
	return false
}
