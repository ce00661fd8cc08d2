package store

import "acpfs/internal/log/decode"

// These are for the few decoders that have to choose where to look back. See decode.History.
type (
	// History is what Context.History returns.
	History = decode.History
	// Query is a look-back that ends at a place or a time.
	Query = decode.Query
	// Stretch is 256 KiB of a log.
	Stretch = decode.Stretch
	// Fact is worked out once for a stretch.
	Fact = decode.Fact
)

// The limits of a look-back, and the size of a stretch.
const (
	LookBackRecords = decode.LookBackRecords
	LookBackBytes   = decode.LookBackBytes
	StretchBytes    = decode.StretchBytes
)

// StretchOf returns the stretch of the line that starts at an offset.
func StretchOf(at Offset) Stretch { return decode.StretchOf(at) }
