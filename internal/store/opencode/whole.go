package opencode

import (
	"iter"

	"acpfs/internal/store"
)

// unindexed is an origin that has no index of a session's messages: the older releases' files, or an export.
type unindexed interface {
	messages(id string) iter.Seq2[message, error]
	revision(id string) (revision, error)
}

// wholeOutline is a session of such an origin, as a store.Outline of one item.
type wholeOutline struct {
	look
	from unindexed
}

func (wholeOutline) Len() int { return 1 }

func (wholeOutline) Footprint() int { return 0 }

func (wholeOutline) MayStartRun(int) (bool, error) { return false, nil }

func (o wholeOutline) OpenRun(_, _ int) (store.Original, error) {
	current, err := o.from.revision(o.header.id)
	current.digest += " " + o.header.undoneFrom
	return original{o.look, run{revision: current, messages: o.from.messages(o.header.id)}}, err
}
