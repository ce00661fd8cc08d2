package transcript

import (
	"acpfs/internal/decode"
	"acpfs/internal/needle"
)

// hintless is the latest lines of a forward scan, as far back as none has a hint of an index.
type hintless struct {
	index *decode.Index
	span  Span
}

func (b *lookBack) HasPassedNone(index *decode.Index, since Place) bool {
	if !b.goesForward || index.Hints == nil {
		return false
	}
	b.extendHintless(index)
	seen := b.hintless.span
	return !since.Before(seen.From) && b.record.Span.From.Before(seen.To)
}

// extendHintless searches the block once. A block that nobody has asked about ends the run.
func (b *lookBack) extendHintless(index *decode.Index) {
	earlier := b.hintless
	span := b.block.Span()
	isSameIndex := earlier.index == index
	switch {
	case isSameIndex && earlier.span.To == span.To:
		return
	case b.block.Long != nil, needle.HoldsAny(b.block.Text, index.Hints):
		span.From = span.To
	case isSameIndex && earlier.span.To == span.From:
		span.From = earlier.span.From
	}
	b.hintless = hintless{index, span}
}
