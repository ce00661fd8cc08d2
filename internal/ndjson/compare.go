package ndjson

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"acpfs/internal/cache"
)

// A copy of a store doubles every log, so telling a copy from another log must not cost a
// read of either. Short segments are compared whole and long ones by samples, of which the
// last is the end of the shorter. An edit that changes a length moves all that follows it,
// so only one that keeps every length can lie unseen between two samples.

// Relation is how one log compares with another.
type Relation int

// The relations. Shorter and Longer mean that one log is the start of the other.
const (
	Different Relation = iota
	Shorter
	Same
	Longer
)

const (
	sampleSize = 4 << 10
	// twinSamples is for files with one size and mtime, which is how rsync knows its own copies.
	twinSamples  = 4
	otherSamples = 64
)

// Compare returns how v compares with other, leaving out what stands in for missing history.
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

func (p sourcePair) areTwins() bool {
	ours := p.ourStamp.File
	theirs := p.theirStamp.File
	return ours.Size > 0 && ours.Size == theirs.Size && ours.Modified == theirs.Modified &&
		p.ourStamp.Revision == p.theirStamp.Revision
}

func (p sourcePair) samples() int64 {
	if p.areTwins() {
		return twinSamples
	}
	return otherSamples
}

// haveOneOriginal reports whether both are derived from copies of one thing, so that neither need be.
func (p sourcePair) haveOneOriginal() bool {
	ours, oursIsDerived := p.ours.Storage.(Derived)
	theirs, theirsIsDerived := p.theirs.Storage.(Derived)
	if !oursIsDerived || !theirsIsDerived || !p.ours.takesSameLines(p.theirs) || p.ours.Member != p.theirs.Member {
		return false
	}
	ourConversion, oursIsFile := ours.Derivation.(conversion)
	theirConversion, theirsIsFile := theirs.Derivation.(conversion)
	if !oursIsFile || !theirsIsFile {
		return p.areTwins()
	}
	return haveSameBytes(ourConversion.file, theirConversion.file, p.samples())
}

func haveSameBytes(ours, theirs File, samples int64) bool {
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
	agree, _ := samplesAgree(ourFile, theirFile, ourFile.Stamp.Size, samples)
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
	agree, err := samplesAgree(ours, theirs, min(ours.Size(), theirs.Size()), p.samples())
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

// samplesAgree compares evenly spaced samples of the first size bytes, from the first byte to
// the last. If there are enough of them, they leave nothing out.
func samplesAgree(ours, theirs io.ReaderAt, size, samples int64) (bool, error) {
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	length := min(size, sampleSize)
	ourSample := buffer[:length]
	theirSample := buffer[length : 2*length]
	samples = min(samples, (size+sampleSize-1)/sampleSize)
	for i := range samples {
		offset := (size - length) * i / max(samples-1, 1)
		ourErr := content{ReaderAt: ours}.fill(ourSample, offset)
		theirErr := content{ReaderAt: theirs}.fill(theirSample, offset)
		if err := cmp.Or(ourErr, theirErr); err != nil || !bytes.Equal(ourSample, theirSample) {
			return false, err
		}
	}
	return true, nil
}
