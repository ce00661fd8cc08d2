package claude

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// After a compaction the client sometimes appends old lines again, with their old
// uuid and time. A line is such a replay if it is older than a compaction before it,
// and its uuid is in the log before that compaction.
//
// Finding the compaction must not cost a page a 16 MiB search. So the log is taken in
// stretches: a line's own and the one before are searched, and earlier ones only
// where samples of the clock, at doubling distances, show it running backward.

const stretchBytes = 256 << 10

// isReplay reports whether a line only repeats an earlier one.
func isReplay(r *store.Record, l *line, c *store.Context) bool {
	// The scans that want something else are not harmed by a repeat.
	if l.uuid == "" || r.At == 0 || c.Want != 0 {
		return false
	}
	offset := r.Span.From.Offset
	near, _ := c.Scratch.(*nearby)
	if near == nil || near.stretch != offset/stretchBytes {
		near = &nearby{offset / stretchBytes, compactionsNear(c.Transcript.View, offset/stretchBytes)}
		c.Scratch = near
	}
	for _, before := range near.compactions {
		if before.offset < offset && r.At < before.at {
			return before.follows(c.Transcript.View, l.uuid, r.At)
		}
	}
	return false
}

// nearby is a scan's memory of the stretch that it is in.
type nearby struct {
	stretch     int64
	compactions []*compaction // newest first
}

func compactionsNear(view *ndjson.View, stretch int64) (found []*compaction) {
	search := func(newest, oldest int64) {
		for i := newest; i >= max(oldest, 0); i-- {
			found = append(found, compactionsIn(view, i)...)
		}
	}
	search(stretch, stretch-1)
	for back := int64(1); back < store.LookBackBytes/stretchBytes && back < stretch; back *= 2 {
		newer, older := stretch-back, max(stretch-2*back, 0)
		if at := clockAt(view, newer); at != 0 && clockAt(view, older) > at {
			search(newer-1, older)
		}
	}
	return found
}

// remember keeps a fact about the bytes of a stretch: for the epoch if the log has grown
// past the stretch, and else until the log grows.
func remember[V any](view *ndjson.View, fact string, stretch int64, find func(from, limit int64) (V, error)) V {
	type key struct {
		fact    string
		stretch int64
	}
	type known struct {
		value V
		limit int64
	}
	end, _ := view.End()
	limit := min((stretch+1)*stretchBytes, end.Offset)
	if memo, found := view.Memo.Load(key{fact, stretch}); found && memo.(known).limit >= limit {
		return memo.(known).value
	}
	value, err := find(stretch*stretchBytes, limit)
	if err == nil { // else the scan that asks meets the same error
		view.Memo.Store(key{fact, stretch}, known{value, limit})
	}
	return value
}

var timestampKey = needle.New(`"timestamp"`, false)

// clockAt returns the first time in a stretch, or 0. It is a sample, so no line is parsed.
func clockAt(view *ndjson.View, stretch int64) event.Time {
	return remember(view, "clock", stretch, func(from, limit int64) (event.Time, error) {
		const overlap = 64
		buffer := samples.Get().(*sample)
		defer samples.Put(buffer)
		for ; limit-from > overlap; from += int64(len(buffer)) - overlap {
			data := buffer[:min(int64(len(buffer)), limit-from)]
			if _, err := view.Segments[0].ReadAt(data, from); err != nil {
				return 0, err
			}
			if at := timestampKey.Index(unsafe.String(&data[0], len(data))); at >= 0 && at+overlap <= len(data) {
				return event.ParseTime(jsonv.Text(tool.Between(string(data[at+len(`"timestamp"`):at+overlap]), `"`, `"`))), nil
			}
		}
		return 0, nil
	})
}

type sample [4 << 10]byte

var samples = sync.Pool{New: func() any { return new(sample) }}

// boundaryLine is a key with a capital letter, which a search finds far sooner than the subtype.
var boundaryLine = needle.New("compactMetadata", false)

// compactionsIn returns those whose lines start in a stretch, newest first.
func compactionsIn(view *ndjson.View, stretch int64) []*compaction {
	return remember(view, "compactions", stretch, func(from, limit int64) (found []*compaction, _ error) {
		const boundaryLineBytes = 32 << 10
		// Starting a byte early, the first line is empty or else another stretch's.
		span := ndjson.Span{From: ndjson.Place{Offset: max(from-1, 0)}, To: ndjson.Place{Offset: limit + boundaryLineBytes}}
		for block, err := range view.Blocks(span, ndjson.Forward, ndjson.MaxLine) {
			if err != nil || block.Place.Offset >= limit {
				return found, err
			}
			if !boundaryLine.In(block.Text) {
				continue
			}
			for _, candidate := range block.AppendLines(nil) {
				start := candidate.Span.From
				if start.Offset < from || start.Offset >= limit || !boundaryLine.In(candidate.Text) {
					continue
				}
				var l line
				object, _ := jsonv.Object(candidate.Text)
				if l.parse(object); l.subtype == "compact_boundary" {
					found = slices.Insert(found, 0, newCompaction(start, event.ParseTime(l.timestamp)))
				}
			}
		}
		return found, nil
	})
}

// compaction is a compact_boundary line, and the uuids before it as far back as any
// replay has needed them.
type compaction struct {
	offset int64
	at     event.Time

	mu     sync.Mutex // guards the rest
	uuids  map[uint64]bool
	from   ndjson.Place // uuids has the lines from here on
	oldest event.Time   // the time of that line
}

func newCompaction(place ndjson.Place, at event.Time) *compaction {
	return &compaction{offset: place.Offset, at: at, uuids: map[uint64]bool{}, from: place, oldest: at}
}

var uuidSeed = maphash.MakeSeed()

// follows reports whether the compaction follows a line with this uuid and time.
func (c *compaction) follows(view *ndjson.View, uuid jsonv.Text, at event.Time) bool {
	const disorder = 60_000 // lines are in order of time, give or take these milliseconds
	c.mu.Lock()
	defer c.mu.Unlock()
	want := maphash.String(uuidSeed, string(uuid))
	settled := func() bool {
		return c.uuids[want] || c.oldest < at-disorder || c.offset-c.from.Offset > 4*store.LookBackBytes
	}
	if settled() {
		return c.uuids[want]
	}
	for earlier, err := range view.Lines(ndjson.Span{To: c.from}, ndjson.Backward) {
		if err != nil {
			break
		}
		if c.from = earlier.Span.From; strings.Contains(earlier.Text, `"uuid"`) {
			var l line
			object, _ := jsonv.Object(earlier.Text)
			if l.parse(object); l.timestamp != "" && (l.kind == "user" || l.kind == "assistant") {
				c.oldest = event.ParseTime(l.timestamp)
			}
			c.uuids[maphash.String(uuidSeed, string(l.uuid))] = true
		}
		if settled() {
			break
		}
	}
	return c.uuids[want]
}
