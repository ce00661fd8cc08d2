package store

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// LoneFile is a transcript that the user has named by itself. Nothing beside it may be read.
type LoneFile struct {
	File ndjson.File
	// Start is the file's first 4 KiB, less any byte-order mark.
	Start string
	// Storage is the file's lines, decompressed or converted if need be.
	Storage ndjson.Storage
	// Head is the JSON objects among its first lines, and Tail those among its last, newest
	// first. Only a plain file of JSON Lines has a Tail.
	Head, Tail []jsonv.Value
}

// Nowhere is a directory that nobody can make. It is the root of code that would look beside a lone file.
const Nowhere safeopen.Root = "/dev/fd/nowhere"

// ReadLoneFile reads the ends of the regular file at an absolute path, which may be a link.
func ReadLoneFile(path string) (*LoneFile, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	file := ndjson.SessionLog(safeopen.Root(filepath.Dir(target)), filepath.Base(target))
	start, err := readStart(file)
	if err != nil {
		return nil, err
	}
	lone := &LoneFile{File: file, Start: start, Storage: file}
	if lone.IsDatabase() {
		return lone, nil
	}
	const zstdMagic = "\x28\xb5\x2f\xfd"
	if strings.HasPrefix(start, zstdMagic) {
		lone.Storage = ndjson.Zstd(file)
		return lone, lone.readHead()
	}
	if err := lone.readHead(); err != nil {
		return nil, err
	}
	lone.Tail, err = objectsAtEnd(lone.view(), ndjson.Backward)
	return lone, err
}

func readStart(file ndjson.File) (string, error) {
	const size = 4 << 10
	opened, err := file.Open()
	if err != nil {
		return "", err
	}
	defer opened.Close()
	start, err := io.ReadAll(io.NewSectionReader(opened, 0, size))
	return strings.TrimPrefix(string(start), ByteOrderMark), err
}

// IsDatabase reports whether the file is an SQLite database.
func (f *LoneFile) IsDatabase() bool { return strings.HasPrefix(f.Start, "SQLite format 3\x00") }

func (f *LoneFile) view() *ndjson.View {
	return ndjson.NewView([]ndjson.Source{{Storage: f.Storage}}, new(ndjson.Spools))
}

func (f *LoneFile) readHead() (err error) {
	streamed, done := f.view().Streamed()
	defer done()
	f.Head, err = objectsAtEnd(streamed, ndjson.Forward)
	return err
}

func objectsAtEnd(view *ndjson.View, direction ndjson.Direction) ([]jsonv.Value, error) {
	const mostLines, mostBytes = 64, 4 << 20
	var objects []jsonv.Value
	var lines, bytes int
	for line, err := range view.Lines(view.All(), direction) {
		if err != nil && objects == nil {
			return nil, err
		}
		if err != nil || lines == mostLines || bytes > mostBytes {
			break // whoever reads as far as the damage is told of it
		}
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		lines++
		bytes += len(line.Text)
		if object, ok := jsonv.Object(strings.Clone(line.Text)); ok {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// First returns the first value at a path of keys that some records have, as plain text.
func First(records []jsonv.Value, keys ...jsonv.Text) string {
	for _, record := range records {
		if text := record.Get(keys...).Copy(); text != "" {
			return text
		}
	}
	return ""
}

// SessionID returns a recorded id as a session's name. If there is none, it makes one from the
// first record, so that the name is the same on any machine.
func (f *LoneFile) SessionID(recorded string) string {
	if IsListable(recorded) {
		return recorded
	}
	start := f.Location()
	if len(f.Head) > 0 {
		start = string(f.Head[0])
	}
	return fmt.Sprintf("file-%.6x", sha256.Sum256([]byte(start)))
}

// Location returns the file's path.
func (f *LoneFile) Location() string { return f.File.Path() }

// Exists reports whether the file is still there.
func (f *LoneFile) Exists() bool {
	_, err := f.File.Root.Modified(f.File.Name)
	return !errors.Is(err, fs.ErrNotExist)
}

// Modified returns the file's mtime.
func (f *LoneFile) Modified() event.Time { return Modified(f.File.Root, f.File.Name) }

// OpenFile returns the store whose one session is a file that it recognises, and reads nothing yet.
func (k Kind) OpenFile(file *LoneFile, engine *Engine) Store {
	if k.OpenLone != nil {
		return k.OpenLone(file, engine)
	}
	return file.OpenAs(k, engine, cmp.Or(file.facts(&k.Header).ID, uuidIn(file.File.Name)))
}

// facts finds the header even if something has been put before it.
func (f *LoneFile) facts(header *Header) Facts {
	if header.Is == nil {
		return Facts{}
	}
	start := slices.IndexFunc(f.Head, header.Is)
	return header.factsIn(f.Head[max(start, 0):])
}

// uuidIn returns the UUID that a file is named after, or "".
func uuidIn(name string) string {
	const uuidSize, uuidHyphens = 36, 4
	id, _, _ := strings.Cut(name, ".")
	if len(id) != uuidSize || strings.Count(id, "-") != uuidHyphens {
		return ""
	}
	return id
}

// OpenAs is for a Kind.OpenLone that has worked out the id, and any lines that must stand before the file's.
// The session is read and described as the given kind says.
func (f *LoneFile) OpenAs(kind Kind, engine *Engine, id string, preface ...Segment) Store {
	empty := &fileStore{kind: &kind, root: Nowhere, engine: engine}
	disk := &onDisk{store: empty, file: f.File, lines: f.Storage}
	if plain, isPlain := f.Storage.(LogFile); isPlain {
		plain.Trailer = kind.Logs.Trailer
		disk.lines = plain
	}
	disk.facts.Store(new(f.facts(&kind.Header)))
	return f.Only(newFileSession(empty.fileOf(f.SessionID(id), empty.top(), disk), preface...))
}

// Only returns the store of one session, whose log is the file. It tells the session where it lies.
func (f *LoneFile) Only(session *Session) Store {
	session.Location = f.Location
	session.Exists = f.Exists
	session.Modified = f.Modified
	session.SourcePaths = func() []string { return []string{f.Location()} }
	return only{session}
}

type only struct{ session *Session }

func (o only) List(progress func()) ([]*Session, error) { return o.Find(o.session.ID, progress) }

func (o only) Find(id string, _ func()) ([]*Session, error) {
	if id != o.session.ID || !o.session.Exists() {
		return nil, nil
	}
	return []*Session{o.session}, nil
}
