// Package warn logs lasting problems without filling the log: a mount meets the same
// refused link or unreadable file at every listing, for months.
package warn

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/sirupsen/logrus"
)

const repeatAfter = time.Hour

var logged, _ = lru.New[string, time.Time](1024)

// Once logs a warning, unless it did so within the hour.
func Once(message string) {
	if last, found := logged.Get(message); !found || time.Since(last) > repeatAfter {
		logged.Add(message, time.Now())
		logrus.Warn(message)
	}
}
