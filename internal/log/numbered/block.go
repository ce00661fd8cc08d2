package numbered

import (
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// record is a line with a seq.
type record struct {
	*split.Record
	// wrongSeq is the seq on the line, if that is out of order and so not its position.
	wrongSeq event.Position
	verdict  verdict
	chunk    chunkLine
}

// detached returns the record apart from its splitter. It still shares the memory of its line.
func (r record) detached() record {
	own := *r.Record
	own.Members = nil
	return record{Record: &own, wrongSeq: r.wrongSeq, verdict: r.verdict}
}

// Damage has no seq, and so no position. It is reported by a record on its line, or else by the next.

// pendingDamage waits for the next record.
type pendingDamage struct {
	size int64
	from ndjson.Place
}

func (d *pendingDamage) add(size int64, from ndjson.Place) {
	if d.size == 0 {
		d.from = from
	}
	d.size += size
}

func (d *pendingDamage) moveTo(next *split.Record) {
	if d.size > 0 {
		next.Damage += d.size
		next.Span.From = d.from
		next.Alone = false
	}
	*d = pendingDamage{}
}

// readSeq gives a record its seq as its position, and reports whether it has one.
func (l log) readSeq(r *split.Record) (hasSeq bool) {
	if r.Members == nil {
		r.Members = r.Line.AppendMembers(nil)
	}
	r.Position, hasSeq = l.Seq(r.Members)
	return hasSeq
}

// readBlock replaces f.found with the records of a block, each at its seq.
func (f *finder) readBlock(block ndjson.Block) {
	f.splitBlock(block)
	f.found = f.found[:0]
	for i := range f.Splitter.Found {
		r := &f.Splitter.Found[i]
		last := len(f.found) - 1
		switch {
		case f.readSeq(r):
			f.pending.moveTo(r)
			f.found = append(f.found, record{Record: r, chunk: f.chunks.lineOf(i)})
		case last >= 0 && f.found[last].Span.To == r.Span.To: // it follows a record on its line
			f.found[last].Damage += r.Size
		default:
			f.pending.add(r.Size, r.Span.From)
		}
	}
}
