package sqlitefile

import (
	"slices"

	"acpfs/safeopen"
)

// files is a database's open files. wal is nil if there is none.
type files struct{ main, wal *safeopen.File }

func (f files) close() {
	if f.main != nil {
		f.main.Close()
	}
	if f.wal != nil {
		f.wal.Close()
	}
}

// State is equal for two reads only if the database has not changed between them.
type State struct {
	main        safeopen.Stamp
	wal         walIdentity
	walEnd      int64
	retractions int
}

// version is the database's files, and what had been committed to its log when they were opened.
type version struct {
	files files
	index walIndex
}

func (v version) state() State {
	return State{v.files.main.Stamp, v.index.identity, v.index.end, v.index.retractions}
}

// image is a version as one file, for one attempt to read it.
type image struct {
	version
	hasBeenRead bool
	// fromMain has the pages that have been taken from the main file.
	fromMain []uint32
}

// wasDisturbed ends an attempt. A writer overwrites frames only after it has changed the log's
// header, or to take back a commit. It overwrites a page of the main file only with a frame that it has committed.
func (m *image) wasDisturbed(now version) bool {
	before := m.state()
	after := now.state()
	if after.wal != before.wal || after.retractions != before.retractions || !after.main.SameFile(before.main) {
		return true
	}
	if m.index.pageSize == 0 { // a log may have come and gone
		return after.main != before.main
	}
	return slices.ContainsFunc(m.fromMain, now.index.has)
}

// Size implements ioutil.SizeReaderAt.
func (m *image) Size() (int64, error) {
	if m.index.pageCount == 0 {
		return m.files.main.Stamp.Size, nil
	}
	return m.index.pageCount * m.index.pageSize, nil
}

// ReadAt implements io.ReaderAt for SQLite, which never reads across the end of a page.
func (m *image) ReadAt(p []byte, offset int64) (int, error) {
	m.hasBeenRead = true
	pageSize := m.index.pageSize
	if pageSize == 0 {
		return m.files.main.ReadAt(p, offset)
	}
	page := uint32(offset/pageSize + 1)
	if start, isLogged := m.index.pages[page]; isLogged {
		return m.files.wal.ReadAt(p, start+offset%pageSize)
	}
	m.fromMain = append(m.fromMain, page)
	return m.files.main.ReadAt(p, offset)
}
