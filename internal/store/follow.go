package store

import (
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

type (
	// Engine holds the memory and the caches that all stores share. A kind only passes it on.
	Engine = transcript.Engine
	// Storage is where some lines are: a LogFile, what Zstd returns, or Derived lines.
	Storage = ndjson.Storage
	// LogFile is a file of JSON lines, which its agent may append to or rewrite.
	LogFile = ndjson.File
)

// MaxWholeLine is the longest line, in bytes, that is ever held in memory.
const MaxWholeLine = ndjson.MaxWholeLine

// ErrStale means that a log was rewritten, moved or removed while it was read. The request is tried again.
var ErrStale = transcript.ErrStale

// SessionLog returns a file of a session's own log. Unlike any other file, it may have several hard links.
func SessionLog(root safeopen.Root, name string) LogFile { return ndjson.SessionLog(root, name) }

// Zstd returns the lines in a file that is one zstd stream.
func Zstd(file LogFile) Storage { return ndjson.Zstd(file) }

// ZstdWithHeader is Zstd for an archive whose header, read earlier, says where its members lie.
func ZstdWithHeader(file LogFile, header string) Storage { return ndjson.ZstdWithHeader(file, header) }

// Owner says whose log it is, which decides the heading of its pages and the paths in their links.
// Use the zero Owner for a log that gets no pages. The cache then keeps it apart from the same file's pages.
type Owner struct {
	ID      string
	IsAgent bool
	Run     string // the workflow run of an agent, if it has one
}

// Shape tells the engine how to show the owner's log. No kind needs it.
func (o Owner) Shape(format Format) transcript.Shape {
	shape := transcript.Shape{Format: format, Heading: o.heading()}
	if o.IsAgent {
		shape.Dir = AgentDir(o.Run, o.ID)
	}
	return shape
}

func (o Owner) heading() string {
	if o.IsAgent {
		return "Agent " + o.ID
	}
	return "Session " + o.ID
}

// Follower keeps up with one log as it grows. Keep one for as long as the log exists: to whoever
// has a page open, a new follower looks like a rewrite. The zero value is ready.
type Follower struct{ follower transcript.Follower }

// Follow returns the log as it is now. It calls format only if the log has changed.
func (f *Follower) Follow(engine *Engine, owner Owner, lines Storage, format func() decode.Format) (*Snapshot, error) {
	t, err := f.follower.GetFile(engine, lines, func() transcript.Shape { return owner.Shape(format()) })
	return (*Snapshot)(t), err
}

// Peek returns some lines as they are now, for one look that need not keep up with them.
func Peek(engine *Engine, lines Storage, format decode.Format) *Snapshot {
	return (*Snapshot)(engine.Snapshot([]Segment{{Storage: lines}}, transcript.Shape{Format: format}))
}
