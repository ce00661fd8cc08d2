package markdown

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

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

// KeptBackward is Kept for items that come newest first, and of which the oldest may be given up again.
type KeptBackward struct {
	Layout Layout
	runs   []chunkRun
	chunks []chunk // of all the runs, newest first
	texts  []byte  // of those chunks
}

// chunkRun is an item, and the older chunks of its message that lie next to it.
type chunkRun struct {
	newest *Item
	older  int // how many there are
}

// chunk is all that tells a plain chunk from the others of its message.
type chunk struct {
	from, to int // in texts
	position event.Position
	at       event.Time
}

// Add keeps what the layout needs of an item.
func (k *KeptBackward) Add(it *Item) { k.runs = append(k.runs, chunkRun{newest: k.Layout.Keep(it)}) }

// ShowsOnlyChunk reports whether a record is some text of a streamed message, and no more.
func (l Layout) ShowsOnlyChunk(record *event.Record) bool {
	if len(record.Events) != 1 {
		return false
	}
	e := &record.Events[0]
	return e.Streamed && e.Attachments == nil && !e.Resets && l.Shows(e)
}

// AddChunk is Add for a record of which ShowsOnlyChunk is true.
func (k *KeptBackward) AddChunk(record *event.Record) {
	e := &record.Events[0]
	if record.At == 0 || !k.continuesLast(e) {
		k.Add(&Item{Event: *e, Position: record.Position, At: record.At})
		return
	}
	k.runs[len(k.runs)-1].older++
	from := len(k.texts)
	k.texts = append(k.texts, e.Text...)
	k.chunks = append(k.chunks, chunk{from, len(k.texts), record.Position, record.At})
}

func (k *KeptBackward) continuesLast(e *event.Event) bool {
	if len(k.runs) == 0 {
		return false
	}
	last := k.runs[len(k.runs)-1].newest
	return isJoinable(last) && last.Kind == e.Kind && last.ID == e.ID
}

// isJoinable asks for a time, since a page's period is taken from the first and last items that have one.
func isJoinable(it *Item) bool { return it.isPlainChunk() && !it.Resets && it.At != 0 }

// Retract gives up the items below a position.
func (k *KeptBackward) Retract(first event.Position) {
	for len(k.runs) > 0 {
		run := &k.runs[len(k.runs)-1]
		switch {
		case run.newest.Position < first && run.older == 0:
			k.runs = k.runs[:len(k.runs)-1]
		case run.older > 0 && k.chunks[len(k.chunks)-1].position < first:
			k.chunks = k.chunks[:len(k.chunks)-1]
			run.older--
		default:
			return
		}
	}
}

// Items returns what has been kept, oldest first.
func (k *KeptBackward) Items() []*Item {
	items := make([]*Item, 0, len(k.runs))
	chunks := k.chunks
	for _, run := range slices.Backward(k.runs) {
		if run.older > 0 {
			newer := len(chunks) - run.older
			items = append(items, k.joinBackward(run.newest, chunks[newer:]))
			chunks = chunks[:newer]
		}
		items = append(items, run.newest)
	}
	return items
}

// joinBackward makes one item of the chunks before another of their message, which are newest first.
func (k *KeptBackward) joinBackward(next *Item, chunks []chunk) *Item {
	oldest := chunks[len(chunks)-1]
	var text strings.Builder
	text.Grow(oldest.to - chunks[0].from)
	for _, c := range slices.Backward(chunks) {
		text.Write(k.texts[c.from:c.to])
	}
	joined := *next
	joined.Text = jsonv.Text(text.String())
	joined.Position = oldest.position
	joined.At = oldest.at
	return &joined
}
