package store

import (
	"errors"
	"fmt"
	"strings"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

// Skip this file if each log of your agent is one file, and a fork copies what it takes over.
//
// acpmux rolls a log over into numbered files and packs those into archives. Its forks, and those of
// Codex, copy nothing: their logs start with the first part of another session's. Such a log is a
// list of segments.

type (
	// Segment is one part of a log: a Storage, or a range of its bytes.
	Segment = ndjson.Source
	// Member is the range of one file inside an archive.
	Member = ndjson.Member
	// Literal is a Storage of lines that the kind makes up, for instance to say that a fork's source is gone.
	Literal = ndjson.Literal
	// Framed is a Storage of independent zstd frames. Only those that a read touches are decompressed.
	Framed = ndjson.Framed
	// Frame locates one of those.
	Frame = ndjson.Frame
)

// MaxSegmentBytes is more than any segment may hold.
const MaxSegmentBytes = decode.SegmentStride

// FollowSegments is Follow for a log in several parts. segments lists them, oldest first.
func (f *Follower) FollowSegments(
	engine *Engine, owner Owner, segments func() ([]Segment, error), format func() decode.Format,
) (*Snapshot, error) {
	t, err := f.follower.Get(engine, segments, func() transcript.Shape { return owner.Shape(format()) })
	return (*Snapshot)(t), err
}

// FollowGathering is FollowSegments for a log that Gather is usually called on next, with this extractor.
// An archive is then decompressed once for both, not twice.
func FollowGathering[Fact any](
	f *Follower, engine *Engine, owner Owner, segments func() ([]Segment, error), format func() decode.Format,
	extractor *decode.Extractor[Fact],
) (*Snapshot, error) {
	t, err := f.follower.Get(engine, segments, func() transcript.Shape {
		shape := owner.Shape(format())
		shape.Rider = transcript.Gathering(extractor)
		return shape
	})
	return (*Snapshot)(t), err
}

// Segments returns the parts of the log.
func (s *Snapshot) Segments() []Segment { return s.transcript().Sources(s.transcript().All()) }

// ToTheEnd is a position above every record's.
const ToTheEnd = transcript.Newest - 1

// SegmentsBetween returns the parts that hold the records above after, up to and including through.
// A fork that left its source after record 40 starts with SegmentsBetween(0, 40).
func (s *Snapshot) SegmentsBetween(after, through event.Position) ([]Segment, error) {
	t := s.transcript()
	span := t.All()
	if after > 0 {
		found, err := t.Cut(after + 1)
		if err != nil {
			return nil, err
		}
		span.From = found.From
	}
	if through < ToTheEnd {
		found, err := t.Cut(through + 1)
		if err != nil {
			return nil, err
		}
		span.To = found.To
	}
	return t.Sources(span), nil
}

// Counter reads from a line a number that grows through the log, such as Codex's "ordinal", or a time.
type Counter = func(line jsonv.Value) (number int64, found bool)

// SegmentsBelow returns the parts that hold the lines whose numbers are below end. A log must always be
// asked with the same counter. If only the start is going to be read, set onlyStart: a cut that lies
// further in is then not looked for, which spares decompressing up to it.
//
// A log that cannot be read is returned whole, so that whoever reads it is told why.
func (s *Snapshot) SegmentsBelow(counter Counter, end int64, onlyStart bool) ([]Segment, error) {
	find := func(t *transcript.Transcript) (transcript.Place, error) {
		bisect := func() (transcript.Place, error) { return t.CutBy(counter, end) }
		switch {
		case onlyStart:
			return t.CutStartBy(counter, end)
		case t.HasArchive(): // it takes decompressing all that lies before, so it is worth keeping longer
			return transcript.Digest(t, transcript.Key{Name: fmt.Sprint("cut ", end), Span: t.All()}, bisect)
		}
		return bisect()
	}
	type cutKey struct {
		end       int64
		onlyStart bool
	}
	segments, err := Remember(s, cutKey{end, onlyStart}, func() ([]Segment, int, error) {
		const segmentCost = 128
		cut, err := transcript.DescribedAs(s.transcript(), fmt.Sprint("cut at ", end, onlyStart), "", find)
		return s.transcript().Sources(transcript.Span{To: cut}), segmentCost, err
	})
	if transcript.IsUnreadable(err) {
		return s.Segments(), nil
	}
	return segments, err
}

// From yields the records from the first whose number is at least start. It finds that one by bisection.
func (s *Snapshot) From(counter Counter, start int64) Records {
	return func(yield func(*decode.Record, error) bool) {
		t := s.transcript()
		cut, err := t.CutBy(counter, start)
		if err != nil {
			yield(nil, err)
			return
		}
		t.Records(transcript.Scan{Span: transcript.Span{From: cut, To: t.All().To}, Undecoded: true})(yield)
	}
}

// PositionsAround returns the position of the last record in some of the log's segments, and that of the
// first record in others. Either is 0 if there is none.
func (s *Snapshot) PositionsAround(before, after []Segment) (last, next event.Position, err error) {
	engine := s.transcript().Engine()
	last, _, err = outermost(engine.Snapshot(before, s.Shape), transcript.Backward)
	if err == nil {
		next, _, err = outermost(engine.Snapshot(after, s.Shape), transcript.Forward)
	}
	return last, next, err
}

// LastPosition returns that of the log's last record, and whether lines that are no records follow it.
func (s *Snapshot) LastPosition() (last event.Position, endsInDamage bool, err error) {
	t := s.transcript()
	last, span, err := outermost(t, transcript.Backward)
	if err != nil {
		return 0, false, err
	}
	for block, err := range t.Blocks(transcript.Span{From: span.To, To: t.All().To}) {
		if err == nil && (block.Long != nil || strings.TrimSpace(block.Text) != "") {
			return last, true, nil
		}
	}
	return last, false, nil
}

// outermost locates the first record going one way. It passes over the segments that cannot be
// read, which fail the pages that need them.
func outermost(t *transcript.Transcript, direction transcript.Direction) (event.Position, transcript.Span, error) {
	for record, err := range t.Records(transcript.Scan{Span: t.All(), Direction: direction, Undecoded: true}) {
		if transcript.IsUnreadable(err) {
			continue
		}
		if err != nil {
			return 0, transcript.Span{}, err
		}
		return record.Position, record.Span, nil
	}
	return 0, transcript.Span{}, nil
}

// ArchivedAt returns the mtime of the log's last compressed segment, or 0 if it has none.
func (s *Snapshot) ArchivedAt() (event.Time, error) { return s.transcript().ArchivedAt() }

// Answer is Described for a question with a parameter, such as "the turns before 12:00". One answer
// is kept for each wording, and only on disk.
func Answer[V any](log *Snapshot, question string, describe func(log *Snapshot) (V, error)) (V, error) {
	return transcript.DescribedAs(log.transcript(), question, "", func(t *transcript.Transcript) (V, error) {
		return describe((*Snapshot)(t))
	})
}

// RememberFile is Remember for what is parsed from a file that is no log, such as an archive's index.
// One value is kept of each type.
func RememberFile[V any](engine *Engine, file LogFile, parse func(*safeopen.File) (V, int, error)) (V, error) {
	opened, err := file.Open()
	if err != nil {
		var none V
		return none, err
	}
	defer opened.Close()
	type parsedKey struct{ safeopen.Stamp }
	return cache.Load(engine.Tables(file), parsedKey{opened.Stamp}, func() (V, int, error) { return parse(opened) })
}

// MaxLine is the longest line, in bytes, that LogFile.FirstLine reads.
const MaxLine = ndjson.MaxLine

// FirstZstdLine is LogFile.FirstLine for a compressed file, and a line of at most limit bytes.
func FirstZstdLine(compressed LogFile, limit int, use func(line string)) error {
	return ndjson.FirstZstdLine(compressed, limit, use)
}

// Unreadable returns the error for a segment that is there but makes no sense. The others are still read.
func Unreadable(segment Storage, why string) error {
	return &ndjson.UnreadableError{Path: segment.Path(), Cause: errors.New(why)}
}
