package store

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/safeopen"
)

// Header describes the line with which a kind starts each log, such as
//
//	{"type":"session","id":"4f2a","timestamp":"2026-01-01T10:00:00Z","cwd":"/home/dev/shop"}
type Header struct {
	// Is tells that line from others. It is nil if there is no such line.
	Is func(line jsonv.Value) bool
	// These are its keys, with dots between nested ones, as in "data.context.cwd". Each may be "".
	ID, Cwd, Branch, Time string
	// Complete adds what no key gives. next is the line after the header if ReadsNext is set and there is one.
	Complete  func(facts *Facts, header, next jsonv.Value)
	ReadsNext bool
}

// Facts is what a log's header says. It is empty if that line is lost.
type Facts struct {
	_                       struct{} `cbor:",toarray"`
	ID, Cwd, Branch, ForkOf string
	Created                 event.Time
	IsAgent                 bool
}

// factsIn reads a header from the first objects of a log.
func (h *Header) factsIn(lines []jsonv.Value) Facts {
	if h.Is == nil || len(lines) == 0 || !h.Is(lines[0]) {
		return Facts{}
	}
	facts := Facts{
		ID:      valueAt(lines[0], h.ID).Copy(),
		Cwd:     valueAt(lines[0], h.Cwd).Copy(),
		Branch:  valueAt(lines[0], h.Branch).Copy(),
		Created: event.ParseTime(valueAt(lines[0], h.Time).Text()),
	}
	var next jsonv.Value
	if h.ReadsNext && len(lines) > 1 {
		next = lines[1]
	}
	if h.Complete != nil {
		h.Complete(&facts, lines[0], next)
	}
	return facts
}

func valueAt(object jsonv.Value, keys string) jsonv.Value {
	if keys == "" {
		return ""
	}
	for key := range strings.SplitSeq(keys, ".") {
		object = object.Get(jsonv.Text(key))
	}
	return object
}

// factsSoFar is what the start of a file says, and whether all the lines that can say it were there.
type factsSoFar struct {
	_       struct{} `cbor:",toarray"`
	Facts   Facts
	IsFinal bool
}

// Header returns what the log's header says, or for an Embedded agent its session's. It is empty if the
// file cannot be read: whoever reads the log is told why.
func (f *onDisk) Header() Facts {
	if known := cmp.Or(f.seenFacts.Load(), f.facts.Load()); known != nil {
		return *known
	}
	if f.store.kind.Header.Is == nil {
		return Facts{}
	}
	found, err := readOnce(f.store.engine, f.file, f.readFacts)
	if err == nil && found.IsFinal {
		f.facts.Store(&found.Facts)
	}
	return found.Facts
}

// Setting is Format.DescribedSetting for a decoder that asks for the Header or for IsElsewhere.
func (f File) Setting() string { return SettingOf(f.Header()) + strconv.FormatBool(f.IsElsewhere) }

// lineCount is how many lines the facts are read from.
func (h *Header) lineCount() int {
	if h.ReadsNext {
		return 2
	}
	return 1
}

// factsAtStart reads the header of a log that is open anyway, which spares a listing a second open of
// each file. It returns nil unless the lines that it needs are there, and whole.
func (h *Header) factsAtStart(log *Snapshot) *Facts {
	if h.Is == nil {
		return nil
	}
	var lines []jsonv.Value
	for r, err := range log.Head() {
		if err != nil || !r.Alone || r.Line == "" || lines == nil && r.Position != 1 {
			break
		}
		lines = append(lines, jsonv.Value(strings.Clone(string(r.Line))))
		if len(lines) == h.lineCount() {
			return new(h.factsIn(lines))
		}
	}
	return nil
}

func (f *onDisk) readFacts(opened *safeopen.File) (factsSoFar, error) {
	const longestStart = 1 << 20
	start := &watchedReader{Reader: io.NewSectionReader(opened, 0, longestStart)}
	if f.readID != nil {
		id := f.readID(start)
		return factsSoFar{Facts: Facts{ID: id}, IsFinal: id != ""}, start.failure
	}
	header := &f.store.kind.Header
	needed := header.lineCount()
	lines := FirstObjects(start, needed)
	isFinal := len(lines) == needed || opened.Stamp.Size > longestStart
	return factsSoFar{Facts: header.factsIn(lines), IsFinal: isFinal}, start.failure
}

// watchedReader notes a failure, which a parser would take for the end of the file.
type watchedReader struct {
	io.Reader
	failure error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	size, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return size, err
}

// ByteOrderMark is what some editors put at the start of a file that they save.
const ByteOrderMark = "\ufeff"

// FirstObjects returns the first so many lines that are JSON objects.
func FirstObjects(log io.Reader, count int) []jsonv.Value {
	var objects []jsonv.Value
	lines := bufio.NewReader(log)
	for len(objects) < count {
		line, err := lines.ReadString('\n')
		if object, isObject := jsonv.Object(strings.TrimPrefix(line, ByteOrderMark)); isObject {
			objects = append(objects, object)
		}
		if err != nil {
			break
		}
	}
	return objects
}
