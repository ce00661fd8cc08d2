package codex

import (
	"fmt"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// A fork copies nothing. Its header names a base, which is another rollout, and the
// ordinal at which it leaves that one. The base may have a base of its own.

// base is a file that a fork continues. With an end of 40, the fork starts with its lines 0 to 39.
type base struct {
	rollout
	end int64
}

// bases returns the rollouts before a thread's own, oldest first. If the chain is broken,
// gap has a line that stands in for the rest.
func (t *thread) bases(own []rollout) (bases []base, gap []store.Segment, err error) {
	var visited []string
	for _, r := range own {
		visited = append(visited, r.id)
	}
	h := t.store.header(own[0])
	end := h.BaseEnd
	for h.Base != "" {
		files, err := t.store.filesWith(h.Base, noProgress)
		if err != nil {
			return nil, nil, err
		}
		older, found := files.rollout(h.Base)
		switch {
		case !found:
			return bases, missing(h, "is not in this store"), nil
		case slices.Contains(visited, older.id):
			return bases, missing(h, "itself continues this one"), nil
		case len(bases) >= store.MaxDepth:
			return bases, missing(h, fmt.Sprintf("is more than %d forks away", store.MaxDepth)), nil
		}
		bases = slices.Insert(bases, 0, base{older, end})
		visited = append(visited, older.id)
		h = t.store.header(older)
		end = min(end, h.BaseEnd)
	}
	return bases, nil, nil
}

// extent says how much of a log is going to be read.
type extent uint8

const (
	allOfIt extent = iota
	// onlyEnds leaves a compressed base uncut, unless the cut is near its start.
	onlyEnds
)

// inherited returns the history before a thread's own rollouts, oldest first.
func (t *thread) inherited(own []rollout, as role, wanted extent) ([]store.Segment, error) {
	bases, sources, err := t.bases(own)
	if err != nil {
		return nil, err
	}
	for _, b := range bases {
		c := cut{base: b.storage(t.store.root, as), end: b.end, onlyStart: b.compressed && wanted == onlyEnds}
		part, err := t.store.sourcesOf(b.thread, c)
		if err != nil {
			return nil, err
		}
		sources = append(sources, part...)
	}
	return sources, nil
}

// cut is the lines of a file whose "ordinal" is below end.
type cut struct {
	base      store.Storage
	end       int64
	onlyStart bool
}

// sourcesOf cuts by ordinal, since the byte offset in the header goes stale when a file is rewritten.
// The base's thread keeps the follower, which all the forks from there share.
func (s *codexStore) sourcesOf(baseThread string, c cut) ([]store.Segment, error) {
	whole := func() ([]store.Segment, error) { return []store.Segment{{Storage: c.base, Inherited: true}}, nil }
	format := func() store.Format { return store.Format{IsRecord: isRecord} }
	follower := s.thread(threadKey{id: baseThread}).cuts.Get(c, func() *store.Follower { return new(store.Follower) })
	log, err := follower.FollowSegments(s.engine, store.Owner{}, whole, format)
	if err != nil {
		return nil, err
	}
	return log.SegmentsBelow(ordinalOf, c.end, c.onlyStart)
}

func ordinalOf(object jsonv.Value) (int64, bool) { return object.Get("ordinal").Number() }

// noticeType is the type of a line that acpfs puts where a log cannot be read.
const noticeType = "acpfs_notice"

// missing returns a line that stands in for the base of a header.
func missing(h header, why string) []store.Segment {
	const format = `{"timestamp":%q,"type":%q,"payload":{"text":"%s"}}` + "\n"
	text := jsonv.Escape("It is in rollout " + h.Base + ", which " + why + ".")
	return []store.Segment{{Storage: store.Literal(fmt.Sprintf(format, h.Created.String(), noticeType, text))}}
}
