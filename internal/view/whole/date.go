package whole

import (
	"fmt"
	"time"

	"acpfs/internal/event"
)

// Date is a day of the calendar as the number YYYYMMDD, or 0 for none.
type Date int

func localDate(at event.Time) Date { return dateOf(at.UTC().Local()) }

func dateOf(moment time.Time) Date {
	year, month, day := moment.Date()
	return Date(10000*year + 100*int(month) + day)
}

// Monday returns the first day of the date's week.
func (d Date) Monday() Date {
	if d == 0 {
		return 0
	}
	day := time.Date(int(d/10000), time.Month(d/100%100), int(d%100), 0, 0, 0, 0, time.UTC)
	sinceMonday := (int(day.Weekday()) + 6) % 7
	return dateOf(day.AddDate(0, 0, -sinceMonday))
}

// Month returns the date's month, as in 2027-01, or "" for none.
func (d Date) Month() string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%04d-%02d", d/10000, d/100%100)
}

func (d Date) String() string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%s-%02d", d.Month(), d%100)
}
