package acpmux

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

const (
	archiveName = "cold.zst"
	cloudName   = "cold.zst.cloud"
	// archiveHeaderLimit is the daemon's own.
	archiveHeaderLimit = 4 << 20
)

// form is how a segment is stored. Of two forms of one segment the greater is used.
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
func (s *session) ownSources() ([]ndjson.Source, error) {
	root := s.store.root
	entries, err := store.Optional(root.ReadDir(s.dir + "/events"))
	if err != nil {
		return nil, err
	}
	generation, _ := root.ReadFile(s.dir+"/log-stamp", 64)
	names := make(map[uint64]string, len(entries))
	for _, entry := range entries {
		number, form := parseSegmentName(entry.Name)
		if _, best := parseSegmentName(names[number]); form > best {
			names[number] = entry.Name
		}
	}
	if len(names) == 0 {
		return s.archiveSources()
	}
	sources := make([]ndjson.Source, 0, len(names))
	for _, number := range slices.Sorted(maps.Keys(names)) {
		source := ndjson.Source{Root: root, Path: s.dir + "/events/" + names[number], Generation: generation, LooseEnd: true, Inherited: number == 0}
		switch _, form := parseSegmentName(names[number]); form {
		case zstdForm:
			source.Coding = ndjson.Zstd
		case coldForm:
			source.Coding, source.Frames = ndjson.Framed, coldIndex{root, source.Path}
			source.Path = s.dir + "/cold-segments/" + strings.TrimSuffix(names[number], "cold.idx") + "zst"
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// archiveSources lists the segments inside cold.zst, from its header alone.
func (s *session) archiveSources() ([]ndjson.Source, error) {
	archive := ndjson.Source{Root: s.store.root, Path: s.dir + "/" + archiveName, Coding: ndjson.Zstd, LooseEnd: true}
	file, err := store.Optional(archive.Root.Open(archive.Path))
	switch {
	case err != nil:
		return nil, err
	case file == nil && archive.Root.HasFile(s.dir+"/"+cloudName):
		return []ndjson.Source{notice(1, s.metadata().updated, "Not on this machine",
			"This session's log is only in cloud storage. Open the session in cmux to fetch it.")}, nil
	case file == nil:
		return nil, nil
	}
	file.Close()
	return s.archive.Get(file.Stamp, func() ([]ndjson.Source, error) {
		header, err := ndjson.FirstLine(archive, archiveHeaderLimit)
		if err != nil {
			return nil, err
		}
		return archiveMembers(archive, header)
	})
}

// archiveMembers locates the segments that a header lists back to back after itself.
func archiveMembers(archive ndjson.Source, header string) (members []ndjson.Source, _ error) {
	malformed := func(why string) error {
		return &ndjson.UnreadableError{Path: archive.Root.Path(archive.Path), Cause: errors.New(why)}
	}
	object, _ := jsonv.Object(header)
	if object.Get("schema") != `"acpmux.cold.v1"` {
		return nil, malformed("its header is not acpmux.cold.v1")
	}
	offset := int64(len(header))
	for file := range object.Get("files").Items() {
		size, ok := file.Get("len").Number()
		if !ok || size < 0 || size >= store.SegmentStride {
			return nil, malformed("its header gives a file no valid length")
		}
		if number, form := parseSegmentName(file.Get("name").Str()); form == plainForm && size > 0 {
			archive.Start, archive.Limit, archive.Inherited = offset, offset+size, number == 0
			members = append(members, archive)
		}
		offset += size
	}
	return members, nil
}

// coldIndex is a cold segment's .cold.idx.
type coldIndex struct {
	root safeopen.Root
	path string
}

func (c coldIndex) Frames() ([]ndjson.Frame, error) {
	file, err := c.root.Open(c.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	type key struct{ safeopen.Stamp }
	return cache.Load(cache.Tables, key{file.Stamp}, func() (frames []ndjson.Frame, _ int, _ error) {
		text, err := file.ReadAll(store.SidecarLimit)
		index, _ := jsonv.Object(text)
		if err == nil && index.Get("schema") != `"acpmux.cold-seg.v1"` {
			err = errors.New("its index is not acpmux.cold-seg.v1")
		}
		var end int64
		for chunk := range index.Get("chunks").Items() {
			if n := slices.Collect(chunk.Items()); len(n) >= 4 {
				frames = append(frames, ndjson.Frame{Offset: n[0].Int(), Size: n[1].Int(), CompressedOffset: n[2].Int(), CompressedSize: n[3].Int()})
				end += n[1].Int()
			}
		}
		if err == nil && end != index.Get("rawLen").Int() {
			err = errors.New("its index does not cover it")
		}
		return frames, 32 * len(frames), err
	})
}

// noticeKind is the kind of a record that acpfs puts where a log cannot be read.
const noticeKind = "_acpfs/notice"

func notice(seq event.Position, at event.Time, title, text string) ndjson.Source {
	return ndjson.Source{Coding: ndjson.Literal, Text: fmt.Sprintf(
		`{"seq":%d,"at":%d,"dir":"mux","kind":%q,"msg":{"title":"%s","text":"%s"}}`+"\n",
		seq, at, noticeKind, jsonv.Escape(title), jsonv.Escape(text))}
}
