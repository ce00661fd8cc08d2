package ndjson

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"sync"
	"weak"

	"acpfs/internal/base/cache"
)

// Relation is how one log compares with another.
type Relation int

// The relations. Shorter and Longer mean that one log is the start of the other.
const (
	Different Relation = iota
	Shorter
	Same
	Longer
)

// Compare returns how v compares with other, byte for byte, leaving out what stands in for missing history.
// It remembers in memo how far each two segments agree, so after an append it reads only what is new.
func (v *View) Compare(other *View, memo cache.Memo) (Relation, error) {
	ours := v.logged()
	theirs := other.logged()
	for i := range min(len(ours), len(theirs)) {
		relation, err := compareSegments(ours[i], theirs[i], memo)
		switch {
		case err != nil:
			return Different, err
		case relation == Same:
		case relation == Shorter && i == len(ours)-1, relation == Longer && i == len(theirs)-1:
			return relation, nil
		default:
			return Different, nil
		}
	}
	return byLength(int64(len(ours)), int64(len(theirs))), nil
}

func (v *View) logged() []*Segment {
	return slices.DeleteFunc(slices.Clone(v.Segments), func(segment *Segment) bool {
		_, isLiteral := segment.Storage.(Literal)
		return isLiteral
	})
}

func byLength(ours, theirs int64) Relation { return Same + Relation(cmp.Compare(ours, theirs)) }

func compareSegments(ours, theirs *Segment, memo cache.Memo) (Relation, error) {
	if haveOneOriginal(ours.Source, theirs.Source, memo) {
		return Same, nil
	}
	r := new(reader)
	defer r.close()
	ourLines, err := ours.lines(r)
	if err != nil {
		return Different, err
	}
	theirLines, err := theirs.lines(r)
	if err != nil {
		return Different, err
	}
	// A log may start a new epoch with no change to its file, so the verdict also goes by the stamps.
	type stampedPair struct {
		ours, theirs         Source
		ourStamp, theirStamp Stamp
	}
	pair := stampedPair{ours.Source, theirs.Source, ours.extent().stamp, theirs.extent().stamp}
	return cache.Load(memo, pair, func() (Relation, int, error) {
		const pairCost = 512
		agree, err := agreementOf(ours, theirs, memo).extend(ourLines, theirLines)
		if !agree {
			return Different, pairCost, err
		}
		return byLength(ourLines.Size(), theirLines.Size()), pairCost, nil
	})
}

// agreement is how far two segments have been compared, so that a live log and its backup are not read
// again after each append. It holds until either is rewritten. BenchmarkCompareAfterAppend shows what it saves.
type agreement struct {
	mu   sync.Mutex // guards both; held while comparing
	size int64
	// differsBefore, unless it is 0, is a size within which they are known to differ.
	differsBefore int64
}

func agreementOf(one, other *Segment, memo cache.Memo) *agreement {
	if other.epoch.number < one.epoch.number {
		one, other = other, one
	}
	// The key must not keep the segments alive.
	type pair struct{ one, other weak.Pointer[location] }
	key := pair{weak.Make(one.location), weak.Make(other.location)}
	known, _ := cache.Load(memo, key, func() (*agreement, int, error) { return new(agreement), 0, nil })
	return known
}

// extend reports whether the shorter of two runs of lines is the start of the other.
func (a *agreement) extend(ours, theirs *io.SectionReader) (agree bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	size := min(ours.Size(), theirs.Size())
	if size <= a.size {
		return true, nil
	}
	if a.differsBefore != 0 && a.differsBefore <= size {
		return false, nil
	}
	rest := size - a.size
	agree, err = startAlike(io.NewSectionReader(ours, a.size, rest), io.NewSectionReader(theirs, a.size, rest), rest)
	if agree {
		a.size = size
	} else if err == nil {
		a.differsBefore = size
	}
	return agree, err
}

// haveOneOriginal reports whether both are made from files with the same bytes, such as two
// copies of an archive. Neither then has to be decoded. BenchmarkCompareArchives shows what that saves.
func haveOneOriginal(ours, theirs Source, memo cache.Memo) bool {
	ourFile, oursIsFile := ours.original()
	theirFile, theirsIsFile := theirs.original()
	if !oursIsFile || !theirsIsFile || !ours.takesSameLines(theirs) || ours.Member != theirs.Member {
		return false
	}
	ourStamp, ourErr := ourFile.stamp()
	theirStamp, theirErr := theirFile.stamp()
	if ourErr != nil || theirErr != nil {
		return false
	}
	type originals struct{ ours, theirs Stamp }
	areSame, _ := cache.Load(memo, originals{ourStamp, theirStamp}, func() (bool, int, error) {
		return haveSameBytes(ourFile, theirFile), 0, nil
	})
	return areSame
}

// original returns the file that the lines are converted from, if there is one.
func (s Source) original() (file File, exists bool) {
	derived, _ := s.Storage.(Derived)
	converted, exists := derived.Derivation.(conversion)
	return converted.file, exists
}

func haveSameBytes(ours, theirs File) bool {
	ourFile, err := ours.Open()
	if err != nil {
		return false
	}
	defer ourFile.Close()
	theirFile, err := theirs.Open()
	if err != nil {
		return false
	}
	defer theirFile.Close()
	if ourFile.Stamp.Size != theirFile.Stamp.Size {
		return false
	}
	agree, _ := startAlike(ourFile, theirFile, ourFile.Stamp.Size)
	return agree
}

// lines returns the segment's lines. It opens them, so that a rewrite shows now.
func (s *Segment) lines(r *reader) (*io.SectionReader, error) {
	c, err := r.open(s)
	if err != nil {
		return nil, err
	}
	c.close()
	return io.NewSectionReader(segmentBytes{s, r}, s.Start, c.end-s.Start), nil
}

// startAlike reports whether the first size bytes are the same. It stops at the first difference.
func startAlike(ours, theirs io.ReaderAt, size int64) (bool, error) {
	const blockSize = largestRead / 2 // the two share a buffer
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	for offset := int64(0); offset < size; offset += blockSize {
		length := min(size-offset, blockSize)
		ourBlock := buffer[:length]
		theirBlock := buffer[length : 2*length]
		ourErr := content{ReaderAt: ours}.fill(ourBlock, offset)
		theirErr := content{ReaderAt: theirs}.fill(theirBlock, offset)
		if err := cmp.Or(ourErr, theirErr); err != nil || !bytes.Equal(ourBlock, theirBlock) {
			return false, err
		}
	}
	return true, nil
}
