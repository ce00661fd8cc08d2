package transcript

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// runPasses starts passes whose every item takes so long, and returns how many had started
// by then.
func runPasses(passes int, perItem, by time.Duration) int {
	engine := NewEngine(DefaultBudgets)
	var started atomic.Int64
	var all sync.WaitGroup
	for range passes {
		start := sync.OnceFunc(func() { started.Add(1) })
		all.Go(func() {
			_, _ = Pass(engine, make([]int, 200), func(int) (int, error) {
				start()
				time.Sleep(perItem)
				return 0, nil
			})
		})
	}
	time.Sleep(by)
	defer all.Wait()
	return int(started.Load())
}

func TestTwoPassesRunAtOnceHoweverLongTheyTake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if started := runPasses(6, time.Second, 4*passPatience); started != 2 {
			t.Errorf("%d passes ran at once", started)
		}
	})
}

func TestStalledPassesDoNotStopOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if started := runPasses(3, time.Hour, 2*passPatience); started != 3 {
			t.Errorf("%d passes have started", started)
		}
	})
}
