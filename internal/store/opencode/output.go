package opencode

import (
	"io"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// line is a line that is yet to be written. Its bytes are made only then, where they are wanted.
type line struct {
	kind jsonv.Text
	// at is the time that the line shows, or 0. final is when it became final.
	at, final event.Time
	fill      func(b *jsonv.Builder)
}

// output builds lines in a buffer, and passes them on in large writes.
type output struct {
	to     io.Writer
	buffer *jsonv.Builder
	err    error // of the first write that failed
	// isMuted is set while the lines are an earlier run's.
	isMuted bool
}

// writeBytes is more than most runs have, so that the spool gets one write and need not grow.
const writeBytes = 512 << 10

// buffers spares each session a new one. Benchmark: acpfs cat index/sessions.tsv, on opencode-2000.
var buffers = sync.Pool{New: func() any { return &jsonv.Builder{Bytes: make([]byte, 0, 2*writeBytes)} }}

func newOutput(to io.Writer) *output { return &output{to: to, buffer: buffers.Get().(*jsonv.Builder)} }

func (o *output) release() {
	o.buffer.Bytes = o.buffer.Bytes[:0]
	buffers.Put(o.buffer)
}

// write leaves an error for flush to return.
func (o *output) write(l line) {
	if o.isMuted {
		return
	}
	b := o.buffer
	b.Object("", func() {
		b.Text("type", l.kind)
		b.Number("time", int64(l.at), l.at != 0)
		l.fill(b)
	})
	b.EndLine()
	if len(b.Bytes) >= writeBytes {
		_ = o.flush()
	}
}

func (o *output) flush() error {
	if o.err == nil {
		_, o.err = o.to.Write(o.buffer.Bytes)
	}
	o.buffer.Bytes = o.buffer.Bytes[:0]
	return o.err
}
