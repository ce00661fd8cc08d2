package markdown

import "acpfs/internal/jsonv"

// Kept gathers items for Fold, oldest first. It makes one of a message's chunks that lie
// next to each other, since an item is far larger than most chunks.
type Kept struct {
	Layout Layout
	items  []*Item
	chunks []jsonv.Text // of the last item, after its own
}

// Add keeps what the layout needs of an item.
func (k *Kept) Add(it *Item) {
	if !k.continuesLast(it) {
		k.joinChunks()
		k.items = append(k.items, k.Layout.Keep(it))
	} else if k.Layout.Shows(&it.Event) {
		k.chunks = append(k.chunks, it.Text.Clone())
	}
}

func (k *Kept) continuesLast(it *Item) bool {
	if len(k.items) == 0 || !it.Streamed || it.Owner != "" || it.Resets || it.Attachments != nil {
		return false
	}
	last := k.items[len(k.items)-1]
	return last.Streamed && last.Flow() == it.Flow()
}

func (k *Kept) joinChunks() {
	if len(k.chunks) > 0 {
		last := k.items[len(k.items)-1]
		last.Text = concat(append([]jsonv.Text{last.Text}, k.chunks...))
		k.chunks = k.chunks[:0]
	}
}

// Items returns what has been kept.
func (k *Kept) Items() []*Item {
	k.joinChunks()
	return k.items
}
