package ndjson

import (
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"acpfs/internal/base/cache"
)

// Each benchmark exercises one mechanism for speed, whose comment names it.

var usualLine = `{"text":"` + strings.Repeat("x", 500) + `"}` + "\n"

func readFirstBlock(b *testing.B, view *View, span Span, direction Direction) {
	for _, err := range view.Blocks(span, direction, MaxLine) {
		mustSucceed(b, err)
		return
	}
}

// benchmarkRequest reads a log at eight places, as one page does.
func benchmarkRequest(b *testing.B, lines int) {
	_, sources := writeLog(b, strings.Repeat(usualLine, lines))
	for b.Loop() {
		view, done := NewView(sources, nil).Open()
		for i := range 8 {
			from := Place{Offset: int64(i * lines / 8 * len(usualLine))}
			readFirstBlock(b, view, from.restOfSegment(), Forward)
		}
		done()
	}
}

func BenchmarkSmallReads(b *testing.B) { benchmarkRequest(b, 2000) }

func BenchmarkSmallLog(b *testing.B) { benchmarkRequest(b, 40) }

// BenchmarkLongLine comes upon one line from both sides, as the pages on each side of a picture do.
func BenchmarkLongLine(b *testing.B) {
	for name, size := range map[string]int{"whole": 4 << 20, "abridged": MaxLine + 1} {
		b.Run(name, func(b *testing.B) {
			_, sources := writeLog(b, `{"image":"`+strings.Repeat("x", size)+`"}`+"\n")
			view := NewView(sources, nil)
			for b.Loop() {
				readFirstBlock(b, view, view.All(), Forward)
				readFirstBlock(b, view, view.All(), Backward)
			}
		})
	}
}

// document is a derivation whose lines the benchmark appends to.
type document struct{ lines int }

func (*document) Path() string { return "document" }

func (*document) Basis() Basis { return Basis{} }

func (d *document) Open() (Original, error) { return new(*d), nil }

func (d *document) Stamp() Stamp { return Stamp{Revision: strconv.Itoa(d.lines)} }

func (d *document) WriteLines(w io.Writer) error {
	_, err := io.WriteString(w, strings.Repeat(usualLine, d.lines))
	return err
}

func (*document) Close() {}

// BenchmarkOlderView reads on in a view whose own spool has given way to that of a longer state.
func BenchmarkOlderView(b *testing.B) {
	d, spools := &document{lines: 10_000}, new(Spools)
	view := NewView([]Source{{Storage: Derived{d}}}, spools)
	readFirstBlock(b, view, view.All(), Forward)
	spools.dropIdle()
	d.lines++
	defer spools.dropIdle()
	for b.Loop() {
		readFirstBlock(b, view, view.All(), Forward)
	}
}

// BenchmarkSmallDerived makes the lines of many small sessions, as a listing of a database does.
func BenchmarkSmallDerived(b *testing.B) {
	spools := new(Spools)
	defer spools.dropIdle()
	for b.Loop() {
		view := NewView([]Source{{Storage: Derived{&document{lines: 20}}}}, spools)
		readFirstBlock(b, view, view.All(), Forward)
	}
}

// BenchmarkBisectSegments finds a key in a log of many segments.
func BenchmarkBisectSegments(b *testing.B) {
	const segments, linesEach = 64, 10
	_, one := writeLog(b, strings.Repeat(usualLine, linesEach))
	var sources []Source
	for range segments {
		sources = append(sources, one...)
	}
	view := NewView(sources, nil)
	keys := func(span Span, _ bool) iter.Seq2[Keyed, error] {
		return func(yield func(Keyed, error) bool) {
			for line, err := range view.Lines(span, Forward) {
				at := line.Span.From
				key := int64(at.Segment*linesEach) + at.Offset/int64(len(usualLine))
				if !yield(Keyed{key, line.Span}, err) {
					return
				}
			}
		}
	}
	for b.Loop() {
		_, err := view.Bisect(keys, segments*linesEach/3)
		mustSucceed(b, err)
	}
}

func compress(b *testing.B, text string) string {
	encoder, err := zstd.NewWriter(nil)
	mustSucceed(b, err)
	return string(encoder.EncodeAll([]byte(text), nil))
}

// BenchmarkCompareArchives compares an archive with its backup.
func BenchmarkCompareArchives(b *testing.B) {
	archive := compress(b, strings.Repeat(usualLine, 1000))
	_, ours := writeLog(b, archive)
	_, theirs := writeLog(b, archive)
	for b.Loop() {
		spools := new(Spools)
		viewOf := func(file []Source) *View { return NewView([]Source{{Storage: Zstd(file[0].Storage.(File))}}, spools) }
		_, err := viewOf(ours).Compare(viewOf(theirs), cache.NewBudget(1<<20).For(nil))
		mustSucceed(b, err)
		spools.dropIdle()
	}
}

// BenchmarkCompareAfterAppend compares a live log with its backup after each new line.
func BenchmarkCompareAfterAppend(b *testing.B) {
	text := strings.Repeat(usualLine, 10_000)
	path, live := writeLog(b, text)
	_, backup := writeLog(b, text)
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	mustSucceed(b, err)
	defer file.Close()
	ours, theirs, memo := NewView(live, nil), NewView(backup, nil), cache.NewBudget(1<<20).For(nil)
	for b.Loop() {
		_, err = file.WriteString(usualLine)
		mustSucceed(b, err)
		ours, err = ours.Refresh(live, nil)
		mustSucceed(b, err)
		_, err = ours.Compare(theirs, memo)
		mustSucceed(b, err)
	}
}

type oneFrame Frame

func (f oneFrame) Frames() ([]Frame, error) { return []Frame{Frame(f)}, nil }

// BenchmarkScanFrame reads a frame that is larger than one read.
func BenchmarkScanFrame(b *testing.B) {
	text := strings.Repeat(usualLine, 2000)
	frame := compress(b, text)
	_, file := writeLog(b, frame)
	index := oneFrame{Size: int64(len(text)), CompressedSize: int64(len(frame))}
	view := NewView([]Source{{Storage: Framed{file[0].Storage.(File), index}}}, nil)
	for b.Loop() {
		for _, err := range view.Blocks(view.All(), Forward, MaxLine) {
			mustSucceed(b, err)
		}
	}
}
