package safeopen

import (
	"strings"
	"sync"
	"time"
)

// A call into a filesystem that has lost its server neither fails nor returns. The calls
// under way are noted, since only they tell such a store from one that is slow to go through.
var pending = struct {
	sync.Mutex
	calls map[uint64]call
	last  uint64
}{calls: map[uint64]call{}}

type call struct {
	about   target
	started time.Time
}

// target is what a call is about. Few calls fail or hang, so its path is made only when needed.
type target struct {
	root Root
	rel  string
}

func (t target) path() string { return t.root.Path(t.rel) }

// begin notes a call, and returns its number for end.
func begin(about target) uint64 {
	started := time.Now()
	pending.Lock()
	defer pending.Unlock()
	pending.last++
	pending.calls[pending.last] = call{about, started}
	return pending.last
}

func end(number uint64) {
	pending.Lock()
	defer pending.Unlock()
	delete(pending.calls, number)
}

// Patience is how long a call may go unanswered before its filesystem counts as stalled.
const Patience = 2 * time.Second

// IsStalled reports whether a call at or below the root has gone unanswered for Patience.
func (r Root) IsStalled() bool {
	below := strings.TrimSuffix(r.Path(""), "/") + "/"
	pending.Lock()
	defer pending.Unlock()
	for _, c := range pending.calls {
		if time.Since(c.started) >= Patience && strings.HasPrefix(c.about.path()+"/", below) {
			return true
		}
	}
	return false
}
