package diskcache

import (
	"bufio"
	"errors"
	"os"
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
	err = j.rewrite(kept)
	if err != nil { // with no room for a copy, only deleting all gets rid of what must go
		j.removeTexts(names, nil)
		j.removeFiles(indexName, notesName, indexName+newSuffix, notesName+newSuffix)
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
	const flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	notes, err := os.OpenFile(j.path(notesName+newSuffix), flags, fileMode)
	if err != nil {
		return err
	}
	index, copyErr := j.copyNotes(bufio.NewWriterSize(notes, 256<<10), entries)
	if err := errors.Join(copyErr, notes.Close()); err != nil {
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

// copyNotes returns the index that goes with the copy. It leaves out whole any entry that has a
// damaged note, since its values may count only together.
func (j *journal) copyNotes(notes *bufio.Writer, entries []*entry) (index []byte, err error) {
	var offset int64
	var buffer []byte
nextEntry:
	for _, e := range entries {
		r := record{header: e.header}
		r.base = 0
		for _, v := range e.refs {
			note, isSound := j.found(e.id, v).Note(&buffer)
			if !isSound {
				continue nextEntry
			}
			if v.note.size > 0 {
				_, _ = notes.Write(note) // Flush reports an error
				v.note.offset = offset
				offset += v.note.size
			}
			r.refs = append(r.refs, v)
		}
		index = r.appendFrame(index, j.seed)
	}
	return index, notes.Flush()
}
