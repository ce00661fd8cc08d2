package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
)

// choiceFlags narrow a command to some of the sessions.
type choiceFlags struct {
	project, since string
}

func (c *choiceFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&c.project, "project", "",
		"take only this `PROJECT`: a name in projects/, or a directory in it, such as .")
	command.Flags().StringVar(&c.since, "since", "",
		"leave out what ended before `WHEN`: 90m, 6h, 3d, 2w, today, yesterday, 2027-01-02 or RFC 3339")
}

// filter returns what the flags ask for.
func (c *choiceFlags) filter() (catalog.Filter, error) {
	since, err := parseSince(c.since, time.Now())
	return catalog.Filter{Project: c.project, Since: since}, err
}

func parseSince(when string, now time.Time) (event.Time, error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	moments := map[string]time.Time{"": time.UnixMilli(0), "today": today, "yesterday": today.AddDate(0, 0, -1)}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		number, hasUnit := strings.CutSuffix(when, unit)
		if count, err := strconv.ParseUint(number, 10, 16); err == nil && hasUnit {
			moments[when] = now.AddDate(0, 0, -days*int(count))
		}
	}
	if ago, err := time.ParseDuration(when); err == nil && ago >= 0 {
		moments[when] = now.Add(-ago)
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime, time.RFC3339} {
		if moment, err := time.ParseInLocation(layout, when, now.Location()); err == nil {
			moments[when] = moment
		}
	}
	if moment, known := moments[when]; known {
		return event.Time(moment.UnixMilli()), nil
	}
	return 0, fmt.Errorf(
		"--since %q is not a time; write one such as 90m, 6h, 3d, 2w, today, yesterday or 2027-01-02", when)
}
