package transcript

import (
	"cmp"
	"errors"
	"sync/atomic"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// Engine is what the transcripts of one tree share: memory, temporary files and the cores.
type Engine struct {
	// The budgets are apart so that what is cheap to repeat never pushes out what took a pass.
	rendered, tables, processes, lookBacks *cache.Budget

	spools ndjson.Spools
	passes passLimit
	// largeSections limits the sections in hand that may hold long lines.
	largeSections passLimit
	// streams limits the archives whose sections are in memory.
	streams passLimit
	// disk is nil unless digests are kept.
	disk *disk
	// passed counts the bytes of logs that passes have read.
	passed atomic.Int64
}

// Budgets bounds an engine's memory, in bytes.
type Budgets struct {
	// Rendered is for text on its way to the kernel's cache.
	Rendered int64
	// Tables is for all that is worked out from logs. Process tables get a third of it, and look-backs a sixth.
	// Theirs are many small objects, of no use once a pass has left their log, and the collector goes through
	// all of them. Benchmark: acpfs grep with an empty cache, on real at ten times its size.
	Tables int64
}

// DefaultBudgets are those of a mount with no settings.
var DefaultBudgets = Budgets{Rendered: 16 << 20, Tables: 32 << 20}

// NewEngine returns an engine that remembers nothing yet.
func NewEngine(budgets Budgets) *Engine {
	forProcesses := budgets.Tables / 3
	forLookBacks := budgets.Tables / 6
	return &Engine{
		rendered:      cache.NewBudget(budgets.Rendered),
		tables:        cache.NewBudget(budgets.Tables - forProcesses - forLookBacks),
		lookBacks:     cache.NewBudget(forLookBacks),
		processes:     cache.NewBudget(forProcesses),
		largeSections: newPassLimit(1),
		streams:       newPassLimit(concurrentStreams),
		passes:        newPassLimit(concurrentPasses),
	}
}

// BytesPassed returns how much of the logs passes have read so far.
func (e *Engine) BytesPassed() int64 { return e.passed.Load() }

// Tables returns the memo of an owner that is no transcript.
func (e *Engine) Tables(owner any) cache.Memo { return e.tables.For(owner) }

// ProcessTables returns a memo that nothing but another process table can push out.
func (e *Engine) ProcessTables(owner any) cache.Memo { return e.processes.For(owner) }

// ErrStale means that a log was rewritten, moved or removed after its transcript was taken.
var ErrStale = ndjson.ErrStale

// IsUnreadable reports whether err concerns one segment, so that others may be read.
func IsUnreadable(err error) bool { return ndjson.IsUnreadable(err) }

// Retry runs a request, and again if it met a log in the middle of a change. The log that
// was found stale is looked at again at once. If that is not enough it has moved, so the
// later tries wait for the listings that lead to it to expire.
//
// The request fails if descriptors ran out meanwhile, as it may have taken files for absent.
func Retry[V any](request func() (V, error)) (V, error) {
	began := safeopen.Now()
	value, err := request()
	for _, wait := range []time.Duration{0, 0, cache.Lifetime, cache.Lifetime} {
		if !errors.Is(err, ErrStale) {
			break
		}
		time.Sleep(wait)
		value, err = request()
	}
	return value, cmp.Or(safeopen.ShortageSince(began), err)
}
