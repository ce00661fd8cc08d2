package diskcache

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

const (
	indexName = "index"
	notesName = "notes"
	// largestInline spares a small note a read of its own.
	largestInline = 512
	// largestValue bounds the memory that reading a note or a text takes.
	largestValue = 32 << 20
)

// journal is the index and the notes, as far as this process has read them. Both files only grow,
// until a compaction puts new ones in their place.
type journal struct {
	top, dir string
	seed     uint64
	readAt   time.Time
	contents
}

type contents struct {
	index, notes *os.File    // nil if there are none
	identity     os.FileInfo // of index
	isWritable   bool
	// indexRead is where the last sound record ends.
	indexRead, indexSize, notesSize int64

	entries map[ID]*entry
	records int
	// recordedBytes is the size of all the sound frames and of their notes, live or not.
	recordedBytes int64
	live          weight
	// hasRemnants is set if the notes of a removed entry are still in the files.
	hasRemnants bool
}

func (j *journal) path(name string) string { return filepath.Join(j.dir, name) }

func (j *journal) found(id ID, v ref) Found { return Found{ref: v, id: id, dir: j.dir, notes: j.notes} }

func (j *journal) revisionOf(id ID) Revision {
	if e := j.entries[id]; e != nil {
		return e.revision
	}
	return 0
}

// bytesInUse includes room for a compaction, and the directories' own blocks.
func (j *journal) bytesInUse() int64 {
	const fixedFiles = 8 * blockBytes
	return fixedFiles + j.indexSize + j.notesSize + j.live.shared + j.live.texts
}

func (j *journal) close() {
	if j.index != nil {
		_ = j.index.Close()
		_ = j.notes.Close()
	}
	j.contents = contents{}
}

// catchUp reads the records that are new, or all of them if the index has been replaced.
func (j *journal) catchUp() {
	j.readAt = time.Now()
	now, err := os.Stat(j.path(indexName))
	if err != nil {
		j.close()
		return
	}
	if j.index == nil || !os.SameFile(now, j.identity) || now.Size() < j.indexRead {
		if j.open(os.O_RDWR|os.O_APPEND) != nil && j.open(os.O_RDONLY) != nil {
			return
		}
		now = j.identity
	}
	j.readUpTo(now.Size())
}

// open takes the index first. A compaction replaces it last, so the notes are never the older.
func (j *journal) open(flags int) error {
	j.close()
	if err := checkOwner(j.dir); err != nil {
		return err
	}
	index, indexErr := os.OpenFile(j.path(indexName), flags, fileMode)
	notes, notesErr := os.OpenFile(j.path(notesName), flags, fileMode)
	identity, identityErr := index.Stat()
	notesSize, sizeErr := notes.Seek(0, io.SeekEnd)
	if err := errors.Join(indexErr, notesErr, identityErr, sizeErr); err != nil {
		_ = index.Close()
		_ = notes.Close()
		return err
	}
	const usualEntry = 512
	j.contents = contents{
		index: index, notes: notes, identity: identity, isWritable: flags != os.O_RDONLY, notesSize: notesSize,
		entries: make(map[ID]*entry, min(identity.Size()/usualEntry, 1<<16)),
	}
	return nil
}

func (j *journal) readUpTo(size int64) {
	j.indexSize = size
	const largestIndex = 1 << 30 // which no cache reaches unless it is damaged
	if size <= j.indexRead || size > largestIndex {
		return
	}
	data := make([]byte, size-j.indexRead)
	n, _ := j.index.ReadAt(data, j.indexRead)
	j.takeIn(data[:n])
}

// takeIn applies the frames that start at indexRead.
func (j *journal) takeIn(frames []byte) { j.indexRead += int64(readFrames(frames, j.seed, j.apply)) }

// apply takes in a record whose frame has a size.
func (j *journal) apply(r record, size int) {
	j.records++
	j.recordedBytes += int64(size)
	for i := range r.refs {
		if note := r.refs[i].note; note.size > 0 {
			j.recordedBytes += note.size
			j.notesSize = max(j.notesSize, note.offset+note.size)
		}
	}
	e := j.entries[r.id]
	if r.base != 0 && e == nil {
		j.hasRemnants = true
		return
	}
	if r.base != 0 && r.base != e.revision {
		return
	}
	if r.base == 0 && e != nil {
		j.live.subtract(e.weight())
		delete(j.entries, r.id)
	}
	if r.revision == 0 {
		j.hasRemnants = true
		return
	}
	if r.base == 0 {
		e = &entry{refs: r.refs[:0]} // each ref is taken from there before its place is written to
		j.entries[r.id] = e
	} else {
		j.live.subtract(e.header.weight())
	}
	e.header = r.header
	j.live.add(e.header.weight())
	for _, v := range r.refs {
		j.live.subtract(e.put(v))
		j.live.add(v.weight())
	}
}

// hasStrayBytes reports whether the files hold what no record accounts for, as after damage, a full disk
// or a killed writer. Nothing tells which log such bytes came from, so they must not stay.
func (j *journal) hasStrayBytes() bool { return j.indexSize+j.notesSize > j.recordedBytes }

// prepareToWrite makes the files if there are none.
func (j *journal) prepareToWrite() error {
	j.catchUp()
	if j.isWritable {
		return nil
	}
	if j.index != nil {
		return os.ErrPermission
	}
	if err := makeDirectories(j.top, j.dir); err != nil {
		return err
	}
	if err := j.open(os.O_RDWR | os.O_APPEND | os.O_CREATE); err != nil {
		return err
	}
	j.readUpTo(j.identity.Size())
	return nil
}

// store writes a value's note, unless that goes into its record.
func (j *journal) store(value Value) (ref, error) {
	v := ref{Key: value.Key, texts: value.Texts.ref()}
	size := int64(len(value.Note))
	if size <= largestInline {
		v.inline = value.Note
		return v, nil
	}
	end, err := appendTo(j.notes, value.Note)
	v.note = noteRef{offset: end - size, size: size, sum: xxhash.Sum64(value.Note)}
	return v, err
}

// appendTo returns where the data ends, which may be after what others have just appended.
func appendTo(file *os.File, data []byte) (end int64, err error) {
	if _, err := file.Write(data); err != nil {
		return 0, err
	}
	return file.Seek(0, io.SeekCurrent)
}

// append writes a record and takes it in, after any that others have just written, which tells whether
// it counts. The texts that it has replaced are deleted.
func (j *journal) append(r record) error {
	before := j.entries[r.id].textFiles()
	const usualFrame = 1024
	frame := r.appendFrame(make([]byte, 0, usualFrame), j.seed)
	end, err := appendTo(j.index, frame)
	if err != nil {
		return err
	}
	if isNext := end-int64(len(frame)) == j.indexRead; isNext {
		j.indexSize = end
		j.takeIn(slices.Clone(frame)) // its small notes stay in memory, and so would its spare room
	} else {
		j.readUpTo(end)
	}
	after := j.entries[r.id].textFiles()
	for _, name := range before {
		if !slices.Contains(after, name) {
			j.removeFiles(name)
		}
	}
	return nil
}

func (j *journal) remove(id ID) error { return j.append(record{header: header{id: id}}) }
