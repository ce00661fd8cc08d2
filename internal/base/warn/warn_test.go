package warn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"
)

func TestAFloodIsBoundedAndHidesNothingElse(t *testing.T) {
	clear(periods)
	var log strings.Builder
	logrus.SetOutput(&log)
	for range 3 {
		for i := range most + 100 {
			Once(fmt.Sprint("link ", i))
		}
		Once("a store fails")
	}
	for text, want := range map[string]int{"\n": most + 1, "are not logged": 1, "a store fails": 1} {
		if got := strings.Count(log.String(), text); got != want {
			t.Errorf("%q is logged %d times, want %d", text, got, want)
		}
	}
}
