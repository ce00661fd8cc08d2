package ndjson

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"acpfs/safeopen"
)

// A file whose size, mtime and ctime are unchanged has the same bytes, with one exception. Clocks
// of filesystems tick as seldom as every 2 seconds, so a write just after a look may leave all
// three as they were. git calls such a file racily clean. A file is settled once that cannot happen.
const settlingTime = 2 * time.Second

// Basis names the files that a storage's lines are made from, such as a database and its write-ahead log.
type Basis struct {
	// Files has none if only reading the lines can tell whether they have changed.
	Files []File
	// Session is set if the files hold many sessions. It is the id of the one that the lines belong to.
	Session string
}

// FileState is what stat says of a file. Only Path is set if there is no such file.
type FileState struct {
	_                       struct{} `cbor:",toarray"`
	Path                    string
	Size, Modified, Changed int64
	// Inode is not compared with the others, since a network filesystem may number its files anew.
	Inode uint64
}

func (s FileState) isLike(other FileState) bool {
	s.Inode = other.Inode
	return s == other
}

// filesState is some files at one moment.
type filesState struct {
	files []FileState
	// stamp is that of the first.
	stamp     safeopen.Stamp
	isSettled bool
}

// stateOf looks at files. They are settled if they have been so since a moment.
func stateOf(files []File, since time.Time) filesState {
	state := filesState{files: make([]FileState, len(files)), isSettled: len(files) > 0}
	for i, file := range files {
		stamp, err := file.Root.Lstat(file.Name)
		state.files[i] = FileState{
			Path: file.Path(), Size: stamp.Size, Modified: stamp.Modified, Changed: stamp.Changed, Inode: stamp.Inode,
		}
		if i == 0 {
			state.stamp = stamp
		}
		isKnown := err == nil || safeopen.IsMissing(err)
		state.isSettled = state.isSettled && isKnown && stamp.Changed < since.Add(-settlingTime).UnixNano()
	}
	return state
}

func (s *filesState) addTo(hash *xxhash.Digest) {
	for _, file := range s.files {
		_, _ = hash.WriteString(file.Path)
		addNumbers(hash, file.Size, file.Modified, file.Changed)
	}
}

func addNumbers(hash *xxhash.Digest, numbers ...int64) {
	var bytes [8]byte
	for _, number := range numbers {
		binary.LittleEndian.PutUint64(bytes[:], uint64(number))
		_, _ = hash.Write(bytes[:])
	}
}

// State stands for the bytes of some files, in this process and in others. It is 0 unless they are settled.
type State uint64

// StateOf returns the state of some files now.
func StateOf(files ...File) State {
	state := stateOf(files, time.Now())
	if !state.isSettled {
		return 0
	}
	hash := xxhash.New()
	state.addTo(hash)
	return State(hash.Sum64())
}

// State returns that of the view's lines. It reads none of them.
func (v *View) State() State {
	hash := xxhash.New()
	for _, segment := range v.Segments {
		state := segment.state()
		if !segment.isSettled(state) || segment.mayExpire() {
			return 0
		}
		state.addTo(hash)
		addNumbers(hash, int64(segment.linesHash()), int64(segment.placeHash()))
	}
	return State(hash.Sum64())
}

// Modified returns the newest mtime of the log's files, in Unix nanoseconds.
func (v *View) Modified() (newest int64) {
	for _, segment := range v.Segments {
		newest = max(newest, newestOf(segment.state().files))
	}
	return newest
}

func newestOf(files []FileState) (newest int64) {
	for _, file := range files {
		newest = max(newest, file.Modified)
	}
	return newest
}

// state looks at the segment's files once. They must have been settled before any of its bytes
// were read, or some of what was read may be older than they are.
func (s *Segment) state() *filesState {
	if known := s.files.Load(); known != nil {
		return known
	}
	state := stateOf(s.Storage.basis().Files, s.location.started)
	if _, isLiteral := s.Storage.(Literal); isLiteral {
		state.isSettled = true
	}
	s.files.CompareAndSwap(nil, &state)
	return s.files.Load()
}

// isSettled also sees a file that has changed between the look and the first read.
func (s *Segment) isSettled(state *filesState) bool {
	seen := s.extent()
	isOneFile := seen != nil && seen.stamp.Revision == ""
	return state.isSettled && (!isOneFile || seen.stamp.File == state.stamp)
}

// mayExpire reports whether a read has shown that time alone may bring other lines.
func (s *Segment) mayExpire() bool {
	seen := s.extent()
	return seen != nil && seen.stamp.Expires != 0
}

// isStillSettled reports whether stat alone shows that the lines are unchanged, which spares opening them.
func (s *Segment) isStillSettled() bool {
	known := s.files.Load()
	if known == nil || !s.isSettled(known) || s.mayExpire() {
		return false
	}
	return slices.Equal(known.files, stateOf(s.Storage.basis().Files, time.Now()).files)
}

// hasLeftState reports whether files that were taken for settled have changed since.
func (s *Segment) hasLeftState() bool {
	known := s.files.Load()
	if known == nil || !known.isSettled {
		return false
	}
	return !areAlike(known.files, stateOf(s.Storage.basis().Files, time.Now()).files)
}

// linesHash is the same for two sources if takesSameLines is true of them.
func (s Source) linesHash() uint64 {
	hash := xxhash.New()
	addNumbers(hash, s.Start, s.Limit)
	if s.Inherited {
		addNumbers(hash, 1)
	}
	return hash.Sum64()
}

// placeHash stands for all but the files that says which bytes the segment has.
func (s Source) placeHash() uint64 {
	hash := xxhash.New()
	addNumbers(hash, s.Member.Offset, s.Member.Size)
	literal, _ := s.Storage.(Literal)
	_, _ = hash.WriteString(s.Generation)
	_, _ = hash.WriteString(string(literal))
	return hash.Sum64()
}
