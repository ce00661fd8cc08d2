package safeopen

import (
	"strings"
	"sync"
	"time"
)

// A call into a filesystem that has lost its server neither fails nor returns. The calls
// under way are noted, since only they tell such a store from one that is slow to go through.
var pending struct {
	sync.Mutex
	calls []call
	free  []int // the places in calls that hold none
}

// call is zero in a free place.
type call struct {
	about   target
	started time.Duration
}

var processStart = time.Now()

// uptime reads one clock, where time.Now reads two.
func uptime() time.Duration { return time.Since(processStart) }

// target is what a call is about. Few calls fail or hang, so its path is made only when needed.
type target struct {
	root Root
	rel  string
}

func (t target) path() string { return t.root.Path(t.rel) }

// begin notes a call, and returns its place for end.
func begin(about target) int {
	started := uptime()
	pending.Lock()
	defer pending.Unlock()
	if len(pending.free) == 0 {
		pending.calls = append(pending.calls, call{about, started})
		return len(pending.calls) - 1
	}
	last := len(pending.free) - 1
	place := pending.free[last]
	pending.free = pending.free[:last]
	pending.calls[place] = call{about, started}
	return place
}

func end(place int) {
	pending.Lock()
	defer pending.Unlock()
	pending.calls[place] = call{}
	pending.free = append(pending.free, place)
}

// Patience is how long a call may go unanswered before its filesystem counts as stalled.
const Patience = 2 * time.Second

// IsStalled reports whether a call at or below the root has gone unanswered for Patience.
func (r Root) IsStalled() bool {
	below := strings.TrimSuffix(r.Path(""), "/") + "/"
	pending.Lock()
	defer pending.Unlock()
	for _, c := range pending.calls {
		isOverdue := c != call{} && uptime()-c.started >= Patience
		if isOverdue && strings.HasPrefix(c.about.path()+"/", below) {
			return true
		}
	}
	return false
}
