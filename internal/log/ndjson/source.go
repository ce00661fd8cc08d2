package ndjson

import (
	"cmp"
	"io"
)

// Source says where a segment's lines are.
type Source struct {
	Storage Storage
	// Member, if it is set, is the part of the storage that is the segment. Offsets count
	// from its start, so they are the same as before the segment was archived.
	Member Member
	// Start and Limit, unless it is 0, bound the lines within the segment.
	Start, Limit int64
	// Generation is the writer's own count of rewrites, where it keeps one.
	Generation string
	// Inherited is set if the lines are those of another log, which this one continues.
	Inherited bool
}

// Member is one file's bytes within an archive, after its header.
type Member struct{ Offset, Size int64 }

// open opens the lines as they are now, or as they were seen if a spool still has those.
func (s Source) open(spools *Spools, seen *extent) (opened, error) {
	storage, err := s.openAsSeen(spools, seen)
	if err != nil || s.Member == (Member{}) {
		return storage, err
	}
	return openMember{storage, s.Member}, nil
}

// inStorage converts an offset in the segment to one in its storage.
func (s Source) inStorage(offset int64) int64 { return s.Member.Offset + offset }

// storageLimit returns where in the storage the lines end, or 0 if they end with it.
func (s Source) storageLimit() int64 { return s.inStorage(cmp.Or(s.Limit, s.Member.Size)) }

func (s Source) clip(end int64) int64 {
	if s.Limit > 0 {
		end = min(end, s.Limit)
	}
	return max(end, s.Start)
}

// takesSameLines reports whether two sources differ at most in where the bytes are kept.
func (s Source) takesSameLines(other Source) bool {
	return s.Start == other.Start && s.Limit == other.Limit && s.Inherited == other.Inherited
}

// mayBe reports whether two sources can be one storage, perhaps renamed, so that an extent
// of one means something to the other.
func (s Source) mayBe(other Source) bool {
	_, isFile := s.Storage.(File)
	_, otherIsFile := other.Storage.(File)
	return s == other || isFile && otherIsFile && s.Generation == other.Generation
}

type openMember struct {
	opened
	Member
}

func (m openMember) ReadAt(p []byte, offset int64) (int, error) {
	return io.NewSectionReader(m.opened, m.Offset, m.Size).ReadAt(p, offset)
}

func (m openMember) extent(limit int64) (*extent, error) {
	archive, err := m.opened.extent(m.Offset + cmp.Or(limit, m.Size))
	if err != nil {
		return nil, err
	}
	seen := *archive
	seen.end = max(archive.end-m.Offset, 0)
	return &seen, nil
}
