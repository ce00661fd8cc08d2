package acpmux

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

const (
	archiveName = "cold.zst"
	cloudName   = "cold.zst.cloud"
	// archiveHeaderLimit is the daemon's own.
	archiveHeaderLimit = 4 << 20
)

// form is how a segment is stored. Of two forms of one segment the greater is used, unless it is out of date.
type form uint8

const (
	notSegment form = iota
	zstdForm
	coldForm
	plainForm
)

var forms = map[string]form{"ndjson": plainForm, "cold.idx": coldForm, "ndjson.zst": zstdForm}

func parseSegmentName(name string) (number uint64, f form) {
	digits, extension, _ := strings.Cut(name, ".")
	number, err := strconv.ParseUint(digits, 10, 63)
	if err != nil || len(digits) < 6 {
		return 0, notSegment
	}
	return number, forms[extension]
}

// ownSources lists the session's own log, without what it takes from a fork's parent.
func (s *session) ownSources() ([]store.Segment, error) {
	if s.lone != nil {
		return []store.Segment{{Storage: s.lone.Storage}}, nil
	}
	entries, err := store.Optional(s.store.root.ReadDir(s.dir + "/events"))
	if err != nil {
		return nil, err
	}
	generation, _ := s.logFile("log-stamp").ReadAll(64)
	names := make(map[uint64]string, len(entries))
	for _, entry := range entries {
		if number, form := parseSegmentName(entry.Name); form != notSegment {
			names[number] = s.betterForm(names[number], entry.Name)
		}
	}
	numbers := slices.Sorted(maps.Keys(names))
	if len(names) == 0 || s.isArchivedSince(names[numbers[len(numbers)-1]]) {
		return s.archiveSources()
	}
	sources := make([]store.Segment, 0, len(names))
	for _, number := range numbers {
		storage := s.segmentStorage(names[number])
		sources = append(sources, store.Segment{Storage: storage, Generation: generation, Inherited: number == 0})
	}
	return sources, nil
}

// betterForm picks one of two names of a segment. The first may be "".
func (s *session) betterForm(one, other string) string {
	if one == "" {
		return other
	}
	_, oneForm := parseSegmentName(one)
	_, otherForm := parseSegmentName(other)
	greater, lesser := one, other
	if otherForm > oneForm {
		greater, lesser = other, one
	}
	events := s.dir + "/events/"
	if max(oneForm, otherForm) == plainForm && store.IsSuperseded(s.store.root, events+greater, events+lesser) {
		return lesser
	}
	return greater
}

func (s *session) isArchivedSince(lastSegment string) bool {
	return store.IsSuperseded(s.store.root, s.dir+"/events/"+lastSegment, s.dir+"/"+archiveName)
}

// segmentStorage returns the lines that a name in events/ stands for.
func (s *session) segmentStorage(name string) store.Storage {
	file := s.logFile("events/" + name)
	switch _, form := parseSegmentName(name); form {
	case zstdForm:
		return store.Zstd(file)
	case coldForm:
		frames := s.logFile("cold-segments/" + strings.TrimSuffix(name, "cold.idx") + "zst")
		return store.Framed{File: frames, Index: coldIndex{s.store, file}}
	}
	return file
}

// logFile returns one of the files that make up the session's log.
func (s *session) logFile(name string) store.LogFile {
	return store.SessionLog(s.store.root, s.dir+"/"+name)
}

// archiveSources lists the segments inside cold.zst, from its header alone.
func (s *session) archiveSources() ([]store.Segment, error) {
	contents, err := s.readArchive()
	switch {
	case err != nil:
		return nil, err
	case contents != nil:
		return contents.segments, nil
	case s.store.root.HasFile(s.dir + "/" + cloudName):
		return []store.Segment{notice(1, s.metadata().updated, "Not on this machine",
			"This session's log is only in cloud storage. Open the session in cmux to fetch it.")}, nil
	}
	return nil, nil
}

// archiveContents is what the header of cold.zst lists.
type archiveContents struct {
	names    []string // of all its files, as events/ had them
	segments []store.Segment
}

// readArchive returns nil if the session has no cold.zst.
func (s *session) readArchive() (*archiveContents, error) {
	archive := s.logFile(archiveName)
	const memberCost = 96
	parse := func(*safeopen.File) (*archiveContents, int, error) {
		header, err := store.DescribedFile(s.store.engine, archive, func() (header string, err error) {
			err = store.FirstZstdLine(archive, archiveHeaderLimit, func(lent string) { header = strings.Clone(lent) })
			return header, err
		})
		if err != nil {
			return nil, 0, err
		}
		contents, err := parseArchiveHeader(archive, header)
		if err != nil {
			return nil, 0, err
		}
		return contents, len(header) + memberCost*len(contents.names), nil
	}
	return store.Optional(store.RememberFile(s.store.engine, archive, parse))
}

// parseArchiveHeader locates the segments that a header lists back to back after itself.
func parseArchiveHeader(file store.LogFile, header string) (*archiveContents, error) {
	archive := store.ZstdWithHeader(file, header)
	object, _ := jsonv.Object(header)
	if object.Get("schema") != `"acpmux.cold.v1"` {
		return nil, store.Unreadable(archive, "its header is not acpmux.cold.v1")
	}
	contents := new(archiveContents)
	offset := int64(len(header))
	for file := range object.Get("files").Items() {
		size, ok := file.Get("len").Number()
		if !ok || size < 0 || size >= store.MaxSegmentBytes {
			return nil, store.Unreadable(archive, "its header gives a file no valid length")
		}
		name := file.Get("name").Copy()
		contents.names = append(contents.names, name)
		number, form := parseSegmentName(name)
		if form == plainForm {
			member := store.Member{Offset: offset, Size: size}
			segment := store.Segment{Storage: archive, Member: member, Inherited: number == 0}
			contents.segments = append(contents.segments, segment)
		}
		offset += size
	}
	return contents, nil
}

// coldIndex is a cold segment's .cold.idx.
type coldIndex struct {
	store *muxStore
	file  store.LogFile
}

func (c coldIndex) Frames() ([]store.Frame, error) {
	const frameCost = 32
	return store.RememberFile(c.store.engine, c.file, func(file *safeopen.File) ([]store.Frame, int, error) {
		text, err := file.ReadAll(store.SidecarLimit)
		if err != nil {
			return nil, 0, err
		}
		frames, err := parseColdIndex(text)
		return frames, frameCost * len(frames), err
	})
}

func parseColdIndex(text string) ([]store.Frame, error) {
	index, _ := jsonv.Object(text)
	if index.Get("schema") != `"acpmux.cold-seg.v1"` {
		return nil, errors.New("its index is not acpmux.cold-seg.v1")
	}
	var frames []store.Frame
	var end int64
	for chunk := range index.Get("chunks").Items() {
		numbers := slices.Collect(chunk.Items())
		if len(numbers) < 4 {
			continue
		}
		frame := store.Frame{
			Offset: numbers[0].Int(), Size: numbers[1].Int(),
			CompressedOffset: numbers[2].Int(), CompressedSize: numbers[3].Int(),
		}
		frames = append(frames, frame)
		end += frame.Size
	}
	if end != index.Get("rawLen").Int() {
		return nil, errors.New("its index does not cover it")
	}
	return frames, nil
}

// noticeKind is the kind of a record that acpfs puts where a log cannot be read.
const noticeKind = "_acpfs/notice"

func notice(seq event.Position, at event.Time, title, text string) store.Segment {
	line := fmt.Sprintf(`{"seq":%d,"at":%d,"dir":"mux","kind":%q,"msg":{"title":"%s","text":"%s"}}`+"\n",
		seq, at, noticeKind, jsonv.Escape(title), jsonv.Escape(text))
	return store.Segment{Storage: store.Literal(line)}
}
