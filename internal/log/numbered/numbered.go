// Package numbered reads a log whose lines carry their own positions, as acpmux's do:
//
//	{"seq":7,"at":1700000000000,"kind":"turn_started",…}
//
// Seqs should rise by one. But compaction leaves gaps, a crash may have some lines logged twice, and
// a seq may be plainly wrong. This package gives each record one position all the same, wherever
// a scan starts and whichever way it goes.
package numbered

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// BySeq is the decode.Numbering of such a log.
type BySeq struct {
	// Seq returns a line's seq, if it has one.
	Seq func(line []jsonv.Member) (position event.Position, ok bool)
	// Chunks, if it is set, spares a streamed log most of its decoding.
	Chunks *Chunks
}

// NewFinder starts a scan.
func (n BySeq) NewFinder(l decode.Log, request decode.Request) decode.Finder {
	return log{l, n}.newFinder(request)
}

// IsRepeat reports whether a record's line was logged shortly before too.
func (n BySeq) IsRepeat(l decode.Log, r *decode.Record) bool {
	_, found := log{l, n}.sameLine(r.Line, r.Span, backward)
	return found
}

// log is a numbered log at one moment.
type log struct {
	decode.Log
	BySeq
}

const (
	forward  = ndjson.Forward
	backward = ndjson.Backward
)
