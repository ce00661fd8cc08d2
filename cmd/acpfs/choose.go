package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
)

// choiceFlags narrow a command to some of the sessions.
type choiceFlags struct {
	project, since, until, source, branch string
}

func (c *choiceFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&c.project, "project", "",
		"take only this `PROJECT`: a name in projects/, or a directory in it, such as .")
	flags.StringVar(&c.since, "since", "",
		"leave out what ended before `WHEN`: 90m, 6h, 3d, 2w, today, yesterday, 2027-01-02 or RFC 3339")
	flags.StringVar(&c.until, "until", "", "leave out what began after `WHEN`; a day counts to its end")
	flags.StringVar(&c.source, "source", "", "take only the sessions of one `AGENT`, such as claude or codex")
	flags.StringVar(&c.branch, "branch", "", "take only the sessions on a git `BRANCH`")
}

// filter returns what the flags ask for.
func (c *choiceFlags) filter() (catalog.Filter, error) {
	filter := catalog.Filter{Project: c.project, Source: c.source, Branch: c.branch}
	if c.source != "" && !slices.Contains(kindNames(), c.source) {
		return filter, fmt.Errorf("--source %q is no agent; choose from %s", c.source, strings.Join(kindNames(), ", "))
	}
	var err error
	if filter.Since, err = parseSince(c.since, time.Now()); err != nil {
		return filter, err
	}
	if filter.Until, err = parseUntil(c.until, time.Now()); err != nil {
		return filter, err
	}
	if filter.Until != 0 && filter.Until <= filter.Since {
		return filter, fmt.Errorf("--until %s is not after --since %s", c.until, c.since)
	}
	return filter, nil
}

func kindNames() (names []string) {
	for _, kind := range kinds("") {
		names = append(names, kind.Name)
	}
	return names
}

func parseSince(when string, now time.Time) (event.Time, error) {
	return parseTime("--since", when, now)
}

// parseUntil takes a day for its end, so that --since today --until today is all of today.
func parseUntil(when string, now time.Time) (event.Time, error) {
	moment, err := parseTime("--until", when, now)
	_, notDate := time.Parse(time.DateOnly, when)
	if isDay := notDate == nil || when == "today" || when == "yesterday"; isDay {
		moment = event.Time(moment.UTC().In(now.Location()).AddDate(0, 0, 1).UnixMilli())
	}
	return moment, err
}

func parseTime(flag, when string, now time.Time) (event.Time, error) {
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
		"%s %q is not a time; write one such as 90m, 6h, 3d, 2w, today, yesterday or 2027-01-02", flag, when)
}
