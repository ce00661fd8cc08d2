package ndjson

import (
	"path/filepath"
	"slices"
	"time"

	"acpfs/internal/base/parallel"
	"acpfs/safeopen"
)

// Proof is stored in the cache beside what was worked out from a segment. With it a later process tells
// whether the file is still the same: by stat if it had been at rest, and else by reading the same bytes.
type Proof struct {
	_            struct{} `cbor:",toarray"`
	Segment      int
	Lines, Place uint64 // hashes of the source
	Files        []FileState
	Session      string // set if the files hold many sessions
	IsSettled    bool
	// IsPlain is set for a plain file, and MayGrow for a segment that can be appended to.
	IsPlain, MayGrow bool
	// Extent is nil if the segment was only streamed, and not to its end.
	Extent    *StoredExtent
	Checksums []Checksum
}

// StoredExtent is an extent as the cache on disk keeps it.
type StoredExtent struct {
	_                struct{} `cbor:",toarray"`
	End, HashedTo    int64
	Fingerprint      uint64
	Revision         string
	Revised, Expires int64
}

// Proofs returns one for each segment that has been read. It reports false if a read has failed,
// since readers step over a failure and what they made of the rest may not hold the next time.
func (v *View) Proofs() (proofs []Proof, isComplete bool) {
	v = v.unstreamed()
	for i, segment := range v.Segments {
		checksums := segment.location.read.all()
		if segment.extent() != nil || checksums != nil {
			proof := v.StateProof(i)
			proof.Checksums = checksums
			proofs = append(proofs, proof)
		}
	}
	return proofs, !v.HasFailed()
}

// StateProof returns a segment's proof without its checksums.
func (v *View) StateProof(index int) Proof {
	s := v.Segments[index]
	state := s.state()
	proof := Proof{
		Segment: index, Lines: s.linesHash(), Place: s.placeHash(),
		Files: state.files, Session: s.Storage.basis().Session, IsSettled: s.isSettled(state),
		IsPlain: s.isPlainFile(), MayGrow: index == len(v.Segments)-1 && !s.IsArchive(),
	}
	if seen := s.extent(); seen != nil {
		proof.Extent = seen.stored()
	}
	return proof
}

// Proof returns the proof of files that are no view's. It has no checksums.
func (b Basis) Proof() Proof {
	return Proof{Files: stateOf(b.Files, time.Now()).files, Session: b.Session}
}

func (s *extent) stored() *StoredExtent {
	return &StoredExtent{
		End: s.end, HashedTo: s.hashedTo, Fingerprint: s.fingerprint,
		Revision: s.stamp.Revision, Revised: s.stamp.File.Modified, Expires: s.stamp.Expires,
	}
}

// restore takes the stamp of the file as it is now, whose device and inode may have other numbers.
func (e *StoredExtent) restore(file safeopen.Stamp) *extent {
	stamp := Stamp{File: file}
	if e.Revision != "" {
		stamp = Stamp{File: safeopen.Stamp{Modified: e.Revised}, Revision: e.Revision, Expires: e.Expires}
	}
	return &extent{stamp: stamp, end: e.End, fingerprint: e.Fingerprint, hashedTo: e.HashedTo}
}

// Verdict is what a view makes of some proofs.
type Verdict uint8

// The verdicts.
const (
	Rewritten Verdict = iota
	// Unchanged means that stat has shown the bytes to be the same.
	Unchanged
	// Reread means that reading has. The view's own proofs may spare the next process that.
	Reread
)

// Adopt checks that the log still has all the bytes of some proofs. If so, the view goes on as if it
// had read them itself, and so notices if they change.
func (v *View) Adopt(proofs []Proof) (Verdict, error) {
	v, done := v.unstreamed().Open()
	defer done()
	var unchanged, doubtful []*Proof
	for i := range proofs {
		proof := &proofs[i]
		switch {
		case proof.Segment < 0, proof.Segment >= len(v.Segments), proof.Lines != v.Segments[proof.Segment].linesHash():
			return Rewritten, nil
		case v.Segments[proof.Segment].isAsProved(proof):
			unchanged = append(unchanged, proof)
		default:
			doubtful = append(doubtful, proof)
		}
	}
	verdict := Unchanged
	for _, proof := range doubtful {
		holds, err := v.Segments[proof.Segment].reread(v.reader, proof)
		if !holds || err != nil {
			return Rewritten, err
		}
		verdict = Reread
	}
	for _, proof := range unchanged {
		v.Segments[proof.Segment].adopt(proof)
	}
	return verdict, nil
}

func (s *Segment) isAsProved(proof *Proof) bool {
	state := s.state()
	hasExpired := proof.Extent != nil && proof.Extent.Expires != 0 && proof.Extent.Expires <= time.Now().UnixNano()
	return proof.IsSettled && s.isSettled(state) && !hasExpired &&
		proof.Place == s.placeHash() && areAlike(proof.Files, state.files)
}

func areAlike(a, b []FileState) bool { return slices.EqualFunc(a, b, FileState.isLike) }

func (s *Segment) adopt(proof *Proof) {
	s.location.read.adopt(proof.Checksums)
	file := s.state().stamp
	if proof.Extent == nil {
		s.streamedAt.CompareAndSwap(nil, &Stamp{File: file})
		return
	}
	s.takeExtent(proof.Extent.restore(file))
}

// takeExtent fixes the segment's extent without opening it, unless that is fixed already.
func (s *Segment) takeExtent(found *extent) {
	seen := s.location.adopt(found)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen == nil {
		s.seen = seen
	}
}

// reread reports whether the segment has the bytes of a proof.
func (s *Segment) reread(r *reader, proof *Proof) (holds bool, err error) {
	if proof.Extent == nil {
		return false, nil
	}
	end, err := s.end(r)
	if err != nil || !proof.MayGrow && end != s.clip(proof.Extent.End) {
		return false, err
	}
	known := s.location.read.all()
	isKnown := func(c Checksum) bool { return slices.Contains(known, c) }
	found, err := parallel.Map(slices.DeleteFunc(slices.Clone(proof.Checksums), isKnown), func(c Checksum) (bool, error) {
		lines, err := r.open(s)
		if err != nil {
			return false, err
		}
		defer lines.close()
		return c.isIn(lines)
	})
	return !slices.Contains(found, false), err
}

// IsObsolete reports whether the segment has been deleted or rewritten. It reads at most a KiB, so it
// takes a file that has grown, and still has the lines that were its last, to be appended to.
func (p *Proof) IsObsolete(isListed func(session string) bool) bool {
	files := make([]File, len(p.Files))
	for i, then := range p.Files {
		dir, name := filepath.Split(then.Path)
		files[i] = SessionLog(safeopen.Root(dir), name)
	}
	now := stateOf(files, time.Now()).files
	switch {
	case p.Session != "":
		return !isListed(p.Session)
	case areAlike(now, p.Files):
		return false
	case len(files) != 1 || now[0].Inode != p.Files[0].Inode || now[0].Size <= p.Files[0].Size:
		return true
	case p.Extent == nil:
		return false
	case !p.IsPlain:
		return true
	}
	file, err := files[0].Open()
	if err != nil {
		return !isShortage(err)
	}
	defer file.Close()
	return !hasTail(file, p.Extent.restore(file.Stamp))
}

// Modified returns the newest mtime of the proof's files, in Unix nanoseconds.
func (p *Proof) Modified() int64 { return newestOf(p.Files) }
