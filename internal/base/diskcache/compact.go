package diskcache

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
)

const (
	lockName  = "lock"
	newSuffix = ".new"
)

// compact writes the index and the notes anew, without what has been replaced and without the doomed
// entries. What another process appends meanwhile is lost, which costs it only time.
func (j *journal) compact(doomed map[ID]Revision) error {
	unlock, err := j.tryLock()
	if err != nil {
		return err
	}
	defer unlock()
	// Listed before the index is read, so that it has the record of each of these files.
	names, _ := os.ReadDir(j.dir)
	j.catchUp()
	if !j.isWritable {
		return os.ErrPermission
	}
	var kept []*entry
	for id, e := range j.entries {
		if doomed[id] != e.revision {
			kept = append(kept, e)
		}
	}
	j.removeTexts(names, kept) // first, as that makes room on a full disk
	if err = j.rewrite(kept); err != nil {
		j.removeFiles(indexName+newSuffix, notesName+newSuffix)
		err = j.rewriteInPlace(kept)
	}
	if err != nil { // only deleting all gets rid of what must go
		j.removeTexts(names, nil)
		j.removeFiles(indexName, notesName, indexName+newSuffix)
	}
	j.catchUp()
	return err
}

// tryLock fails at once if another process is compacting. The lock ends with the process.
func (j *journal) tryLock() (unlock func(), err error) {
	file, err := os.OpenFile(j.path(lockName), os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() }
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (j *journal) removeFiles(names ...string) {
	for _, name := range names {
		_ = os.Remove(j.path(name))
	}
}

// removeTexts deletes those of some files that hold texts of none of the kept entries.
func (j *journal) removeTexts(files []os.DirEntry, kept []*entry) {
	isKept := map[string]bool{}
	for _, e := range kept {
		for _, name := range e.textFiles() {
			isKept[name] = true
		}
	}
	for _, file := range files {
		if strings.HasPrefix(file.Name(), textPrefix) && !isKept[file.Name()] {
			j.removeFiles(file.Name())
		}
	}
}

func (j *journal) rewrite(entries []*entry) error {
	index, err := j.writeNotes(notesName+newSuffix, entries)
	if err != nil {
		return err
	}
	if err := os.WriteFile(j.path(indexName+newSuffix), index, fileMode); err != nil {
		return err
	}
	if err := os.Rename(j.path(notesName+newSuffix), j.path(notesName)); err != nil {
		return err
	}
	return os.Rename(j.path(indexName+newSuffix), j.path(indexName))
}

// rewriteInPlace is for a disk with no room for a copy. A process that reads meanwhile finds notes
// with the wrong checksums, and takes them for missing.
func (j *journal) rewriteInPlace(entries []*entry) error {
	index, err := j.writeNotes(notesName, entries)
	if err != nil {
		return err
	}
	// Deleting the index would free nothing while a mount has it open.
	if err := j.index.Truncate(0); err != nil {
		return err
	}
	if err := os.WriteFile(j.path(indexName+newSuffix), index, fileMode); err != nil {
		return err
	}
	return os.Rename(j.path(indexName+newSuffix), j.path(indexName))
}

// writeNotes makes a file hold the notes of some entries, and returns the index that goes with it.
func (j *journal) writeNotes(name string, entries []*entry) (index []byte, err error) {
	file, err := os.OpenFile(j.path(name), os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return nil, err
	}
	records := j.soundRecords(entries)
	size, err := j.copyNotes(file, records)
	if err == nil {
		err = file.Truncate(size)
	}
	for _, r := range records {
		index = r.appendFrame(index, j.seed)
	}
	return index, errors.Join(err, file.Close())
}

// soundRecords leaves out whole any entry that has a damaged note, since its values may count only together.
func (j *journal) soundRecords(entries []*entry) []record {
	var records []record
	var buffer []byte
	for _, e := range entries {
		isDamaged := func(v ref) bool {
			_, isSound := j.found(e.id, v).Note(&buffer)
			return !isSound
		}
		if !slices.ContainsFunc(e.refs, isDamaged) {
			r := record{header: e.header, refs: slices.Clone(e.refs)}
			r.base = 0
			records = append(records, r)
		}
	}
	return records
}

// copyNotes gives the records their notes' new places. It keeps the notes' order, so that
// within one file it overwrites only what it has read.
func (j *journal) copyNotes(to io.Writer, records []record) (size int64, err error) {
	var notes []*noteRef
	for _, r := range records {
		for i := range r.refs {
			if r.refs[i].note.size > 0 {
				notes = append(notes, &r.refs[i].note)
			}
		}
	}
	slices.SortFunc(notes, func(a, b *noteRef) int { return cmp.Compare(a.offset, b.offset) })
	writer := bufio.NewWriterSize(to, 256<<10)
	var buffer []byte
	for _, note := range notes {
		buffer = slices.Grow(buffer[:0], int(note.size))[:note.size]
		if _, err := j.notes.ReadAt(buffer, note.offset); err != nil {
			return 0, err
		}
		_, _ = writer.Write(buffer) // Flush reports an error
		note.offset = size
		size += note.size
	}
	return size, writer.Flush()
}
