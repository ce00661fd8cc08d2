// Package warn logs lasting problems without filling the log: a mount meets the same
// refused link or unreadable file at every listing, for months.
package warn

import (
	"runtime"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
)

const (
	repeatAfter = time.Hour
	// most is how many warnings one caller may log in that time. Each caller has its own
	// allowance, so that a flood of refused links cannot hide a store that fails.
	most = 1024
)

// site is a caller of Once.
type site struct {
	file string
	line int
}

// period is what one caller has logged since some moment.
type period struct {
	started time.Time
	logged  map[string]bool
}

var (
	mu      sync.Mutex          // guards periods
	periods = map[site]period{} // by caller
)

// Once logs a warning, unless its caller has logged it, or too many others, this hour.
func Once(message string) {
	_, file, line, _ := runtime.Caller(1)
	switch count := admit(site{file, line}, message); {
	case count == most:
		logrus.Warn(message + " (more warnings of this kind are not logged for up to an hour)")
	case count > 0:
		logrus.Warn(message)
	}
}

// admit returns the message's number in its caller's period, or 0 if it is not to be logged.
func admit(caller site, message string) int {
	mu.Lock()
	defer mu.Unlock()
	if time.Since(periods[caller].started) > repeatAfter {
		periods[caller] = period{time.Now(), map[string]bool{}}
	}
	logged := periods[caller].logged
	if logged[message] || len(logged) == most {
		return 0
	}
	logged[message] = true
	return len(logged)
}
