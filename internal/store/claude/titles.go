package claude

import (
	"slices"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
	"acpfs/internal/store"
)

// titleWindow is how far from the end a title line is looked for. The client repeats
// its title lines so that they stay this near.
const titleWindow = 64 << 10

var titleLine = needle.New(`Title"`, false) // customTitle or aiTitle

func (s *session) readTitles(t *store.Transcript, found *ends) error {
	end, err := t.View.End()
	if err != nil {
		return err
	}
	from, err := t.View.NextLineStart(ndjson.Place{Offset: end.Offset - titleWindow}, end.Offset)
	if err != nil {
		return err
	}
	// The decoder notes the titles that it passes. Compactions come too, as the lines
	// after one may be replays with old times.
	for record, err := range t.Records(store.Scan{Span: ndjson.Span{From: from, To: end}, Want: store.WantTitles}) {
		if err != nil {
			return err
		}
		found.updated = max(found.updated, record.At)
	}
	if from.Offset > 0 { // else the log has been read whole, and the file would only repeat it
		s.titles.note(t.View.Epoch, customTitle, 0, store.Sidecar(s.project.root, s.id+"/custom-title.json").Get("customTitle"))
	}
	return nil
}

// titles keeps the best title line that any read of the log has passed, so that a
// whole pass improves on a title that is far from both ends.
type titles struct {
	mu    sync.Mutex // guards all
	epoch uint64
	rank  []int64 // the title's kind, then its position
	title string
}

const (
	generatedTitle = iota + 1
	customTitle
)

func (t *titles) note(epoch uint64, kind int64, position event.Position, title jsonv.Value) {
	t.mu.Lock()
	defer t.mu.Unlock()
	rank := []int64{kind, int64(position)}
	if title.Text() != "" && (epoch > t.epoch || epoch == t.epoch && slices.Compare(rank, t.rank) >= 0) {
		t.epoch, t.rank, t.title = epoch, rank, store.Title(title.Text())
	}
}

func (t *titles) best(epoch uint64) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if epoch != t.epoch {
		return ""
	}
	return t.title
}
