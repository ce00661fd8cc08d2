package ndjson

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"acpfs/internal/cache"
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
// It remembers in memo its verdict on each two segments, for as long as their stamps stay.
func (v *View) Compare(other *View, memo cache.Memo) (Relation, error) {
	ours := v.logged()
	theirs := other.logged()
	for i := range min(len(ours), len(theirs)) {
		relation, err := compareSources(ours[i], theirs[i], v.Segments[0].backing.spools, memo)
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

func (v *View) logged() []Source {
	return slices.DeleteFunc(v.Sources(v.All()), func(source Source) bool {
		_, isLiteral := source.Storage.(Literal)
		return isLiteral
	})
}

func byLength(ours, theirs int64) Relation { return Same + Relation(cmp.Compare(ours, theirs)) }

// sourcePair is two segments, each in one state.
type sourcePair struct {
	ours, theirs         Source
	ourStamp, theirStamp Stamp
}

func compareSources(ours, theirs Source, spools *Spools, memo cache.Memo) (Relation, error) {
	ourStamp, ourErr := ours.Storage.stamp()
	theirStamp, theirErr := theirs.Storage.stamp()
	if err := cmp.Or(ourErr, theirErr); err != nil {
		return Different, err
	}
	pair := sourcePair{ours, theirs, ourStamp, theirStamp}
	return cache.Load(memo, pair, func() (Relation, int, error) {
		const pairCost = 512
		if pair.haveOneOriginal() {
			return Same, pairCost, nil
		}
		relation, err := pair.compareLines(spools)
		return relation, pairCost, err
	})
}

// haveOneOriginal reports whether both are made from files with the same bytes, such as two
// copies of an archive. Neither then has to be decoded.
func (p sourcePair) haveOneOriginal() bool {
	ours, _ := p.ours.Storage.(Derived)
	theirs, _ := p.theirs.Storage.(Derived)
	ourConversion, oursIsFile := ours.Derivation.(conversion)
	theirConversion, theirsIsFile := theirs.Derivation.(conversion)
	if !oursIsFile || !theirsIsFile || !p.ours.takesSameLines(p.theirs) || p.ours.Member != p.theirs.Member {
		return false
	}
	return haveSameBytes(ourConversion.file, theirConversion.file)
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

func (p sourcePair) compareLines(spools *Spools) (Relation, error) {
	ours, closeOurs, err := p.ours.openLines(spools)
	if err != nil {
		return Different, err
	}
	defer closeOurs()
	theirs, closeTheirs, err := p.theirs.openLines(spools)
	if err != nil {
		return Different, err
	}
	defer closeTheirs()
	agree, err := startAlike(ours, theirs, min(ours.Size(), theirs.Size()))
	if !agree {
		return Different, err
	}
	return byLength(ours.Size(), theirs.Size()), nil
}

// openLines opens the segment's whole lines as they are now, apart from any view.
func (s Source) openLines(spools *Spools) (lines *io.SectionReader, done func(), err error) {
	storage, err := s.open(spools, nil)
	if err != nil {
		return nil, nil, err
	}
	now, err := storage.snapshot(s.Limit)
	if err != nil {
		storage.Close()
		return nil, nil, err
	}
	return io.NewSectionReader(storage, s.Start, s.clip(now.end)-s.Start), storage.Close, nil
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
