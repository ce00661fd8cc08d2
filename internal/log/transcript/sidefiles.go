package transcript

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/spool"
	"acpfs/internal/base/warn"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// A client may put a long output in a file of its own, and log only a preview and that file's name. Such a
// side file can change or go while the log stays. An open transcript.md must keep its bytes, so it copies them.

// sideText is what a side file adds to an output.
type sideText struct {
	text string
	// isNote is set if text only says why the output cannot be shown.
	isNote bool
	state  State // of the file before it was read
}

func (s sideText) hash() uint64 {
	h := newHasher(s.text, strconv.FormatBool(s.isNote))
	return h.Sum64()
}

// SideFile is a side file as it was when a digest was made from it.
type SideFile struct {
	Name  string
	State State
	Hash  uint64 // of its text
}

// AreSettled reports whether AreUnchanged can ever be true of some side files.
func AreSettled(files []SideFile) bool {
	return !slices.ContainsFunc(files, func(file SideFile) bool { return file.State == 0 })
}

// AreUnchanged reports whether some side files still have their texts. It reads none of them.
func (t *Transcript) AreUnchanged(files []SideFile) bool {
	hasChanged := func(file SideFile) bool { return t.sideFileState(file.Name) != file.State }
	return AreSettled(files) && !slices.ContainsFunc(files, hasChanged)
}

// AreSteady is AreUnchanged for a digest of what RestoreSteadily gave. It then counts them as given.
func (t *Transcript) AreSteady(files []SideFile) bool {
	return files == nil || t.AreUnchanged(files) && t.sides.adopt(files)
}

func (t *Transcript) sideFileState(name string) State {
	return ndjson.StateOf(t.Format.SideFileAt(name)...)
}

func (t *Transcript) readSideFile(name string) sideText {
	state := t.sideFileState(name)
	whole, err := t.Format.SideFile(name)
	switch {
	case err == nil:
		return sideText{text: whole, state: state}
	case safeopen.IsMissing(err):
		return sideText{text: "[… the rest was in " + name + ", which is gone …]", isNote: true, state: state}
	}
	// This has no state, as the failure may pass while the file stays as it is.
	return sideText{text: "[… the rest cannot be shown: " + err.Error() + " …]", isNote: true}
}

func (t *Transcript) restore(used []SideFile, e *event.Event, read func(name string) sideText) []SideFile {
	if e.SideFile == "" || t.Format.SideFile == nil {
		return used
	}
	side := read(e.SideFile)
	if side.isNote {
		e.Text = jsonv.Join(e.Text, jsonv.Escape(side.text))
	} else {
		e.Text = jsonv.Escape(side.text)
	}
	used = append(used, SideFile{Name: strings.Clone(e.SideFile), State: side.state, Hash: side.hash()})
	e.SideFile = ""
	return used
}

// Restore replaces the preview of an output that went to a side file with the whole,
// or says why it cannot. It appends that file to those used so far.
func (t *Transcript) Restore(used []SideFile, e *event.Event) []SideFile {
	return t.restore(used, e, t.readSideFile)
}

// RestoreSteadily is Restore for a file that only appends. It gives the same text each time,
// or else starts a new Edition.
func (t *Transcript) RestoreSteadily(used []SideFile, e *event.Event) []SideFile {
	return t.restore(used, e, t.steadySideFile)
}

// Edition counts the changes in side files that RestoreSteadily could not hide.
func (t *Transcript) Edition() uint64 {
	t.sides.mu.Lock()
	defer t.sides.mu.Unlock()
	return t.sides.edition
}

// KeepSideFiles copies the side files that RestoreSteadily has given or will give, so that
// the Edition stays until release is called.
func (t *Transcript) KeepSideFiles() (release func()) {
	for _, name := range t.sides.keep() {
		t.steadySideFile(name)
	}
	return t.sides.release
}

func (t *Transcript) steadySideFile(name string) sideText {
	if side, kept := t.sides.copyOf(name); kept {
		return side
	}
	side := t.readSideFile(name)
	t.sides.note(name, side)
	return side
}

// sideFiles is the side files of one log as they were first read.
type sideFiles struct {
	mu      sync.Mutex // guards all
	edition uint64
	hashes  map[string]uint64
	// keepers counts the calls of KeepSideFiles that have not been released.
	keepers int
	// While there are keepers, the texts are in a spool.
	texts  spool.Spool
	copies map[string]sideCopy
}

type sideCopy struct {
	offset, size int64
	isNote       bool
	state        State
}

// keep adds a keeper, and returns the names that have no copy yet.
func (s *sideFiles) keep() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepers++
	var names []string
	for name := range s.hashes {
		if _, kept := s.copies[name]; !kept {
			names = append(names, name)
		}
	}
	return names
}

func (s *sideFiles) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepers--
	if s.keepers == 0 {
		s.texts.Reset()
		s.copies = nil
	}
}

func (s *sideFiles) copyOf(name string) (sideText, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, found := s.copies[name]
	if !found {
		return sideText{}, false
	}
	text := make([]byte, kept.size)
	_, err := s.texts.ReadAt(text, kept.offset)
	return sideText{string(text), kept.isNote, kept.state}, err == nil || kept.size == 0
}

// adopt notes files that have not been read. It reports false if there are keepers, who need copies.
func (s *sideFiles) adopt(files []SideFile) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keepers > 0 {
		return false
	}
	for _, file := range files {
		s.noteHash(file.Name, file.Hash)
	}
	return true
}

// noteHash needs the lock.
func (s *sideFiles) noteHash(name string, hash uint64) {
	if first, known := s.hashes[name]; known && first != hash {
		s.edition++
	}
	if s.hashes == nil {
		s.hashes = map[string]uint64{}
	}
	s.hashes[strings.Clone(name)] = hash
}

func (s *sideFiles) note(name string, side sideText) {
	hash := side.hash()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteHash(name, hash)
	if s.keepers == 0 {
		return
	}
	if err := s.copy(name, side); err != nil {
		warn.Once("side files cannot be kept for an open transcript.md: " + err.Error())
	}
}

func (s *sideFiles) copy(name string, side sideText) error {
	offset := s.texts.Size()
	size, err := s.texts.Write([]byte(side.text))
	if err != nil {
		return err
	}
	if s.copies == nil {
		s.copies = map[string]sideCopy{}
	}
	s.copies[strings.Clone(name)] = sideCopy{offset, int64(size), side.isNote, side.state}
	return nil
}
