package codex

import (
	"fmt"
	"slices"

	"acpfs/internal/decode"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/transcript"
)

// A fork copies nothing. Its header names a base, which is another rollout, and the
// ordinal at which it leaves that one. The base may have a base of its own.

// inherited returns the history before a thread's own rollouts, oldest first.
func (t *thread) inherited(own []rollout, links linkRule) ([]ndjson.Source, error) {
	var visited []string
	for _, r := range own {
		visited = append(visited, r.id)
	}
	var sources []ndjson.Source
	h := t.store.header(own[0])
	end := h.baseEnd
	for depth := 0; h.base != ""; depth++ {
		files, err := t.store.filesWith(h.base, noProgress)
		if err != nil {
			return nil, err
		}
		base, found := files.byRollout[h.base]
		switch {
		case !found:
			return slices.Insert(sources, 0, missing(h, "is not in this store")), nil
		case slices.Contains(visited, base.id):
			return slices.Insert(sources, 0, missing(h, "itself continues this one")), nil
		case depth >= MaxDepth:
			return slices.Insert(sources, 0, missing(h, fmt.Sprintf("is more than %d forks away", MaxDepth))), nil
		}
		older, err := t.sourcesOf(cut{base: base.storage(t.store.root, links), end: end})
		if err != nil {
			return nil, err
		}
		sources = slices.Concat(older, sources)
		visited = append(visited, base.id)
		h = t.store.header(base)
		end = min(end, h.baseEnd)
	}
	return sources, nil
}

// cut is a base's lines below an ordinal.
type cut struct {
	base ndjson.Storage
	end  int64
}

// sourcesOf finds a cut by ordinal: the header's byte offset goes stale when a file is rewritten.
func (t *thread) sourcesOf(c cut) ([]ndjson.Source, error) {
	whole := []ndjson.Source{{Storage: c.base, Inherited: true}}
	follower := t.bases.Get(c, func() *transcript.Follower { return new(transcript.Follower) })
	base, err := follower.Get(t.store.engine,
		func() ([]ndjson.Source, error) { return whole, nil },
		func() transcript.Shape { return transcript.Shape{Format: decode.Format{IsRecord: isRecord}} })
	if err != nil {
		return nil, err
	}
	// Whoever reads an unreadable base is told why. No cut is kept, as it may become readable.
	if transcript.IsUnreadable(base.Check()) {
		return whole, nil
	}
	return transcript.Described(base, func() ([]ndjson.Source, error) {
		between, err := base.LocateBy(ordinalOf, c.end)
		if err != nil {
			return nil, err
		}
		return base.Sources(transcript.Span{To: between.To}), nil
	})
}

func ordinalOf(object jsonv.Value) (int64, bool) { return object.Get("ordinal").Number() }

// noticeType is the type of a line that acpfs puts where a log cannot be read.
const noticeType = "acpfs_notice"

// missing returns a line that stands in for the base of a header.
func missing(h header, why string) ndjson.Source {
	const format = `{"timestamp":%q,"type":%q,"payload":{"text":"%s"}}` + "\n"
	text := jsonv.Escape("It is in rollout " + h.base + ", which " + why + ".")
	return ndjson.Source{Storage: ndjson.Literal(fmt.Sprintf(format, h.created.String(), noticeType, text))}
}
