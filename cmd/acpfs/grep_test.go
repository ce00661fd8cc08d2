package main

import (
	"testing"
	"time"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2027, 1, 2, 10, 30, 0, 0, time.FixedZone("east", 3600))
	for when, want := range map[string]string{
		"": "", "90m": "2027-01-02T08:00:00.000Z", "3d": "2026-12-30T09:30:00.000Z", "2w": "2026-12-19T09:30:00.000Z",
		"today": "2027-01-01T23:00:00.000Z", "yesterday": "2026-12-31T23:00:00.000Z",
		"2026-06-01": "2026-05-31T23:00:00.000Z", "2026-06-01T12:00:00Z": "2026-06-01T12:00:00.000Z",
	} {
		if got, err := parseSince(when, now); err != nil || got.String() != want {
			t.Errorf("%q: got %s and %v, want %s", when, got, err, want)
		}
	}
	for _, when := range []string{"3", "-1h", "d", "01/02/2027"} {
		if got, err := parseSince(when, now); err == nil {
			t.Errorf("%q: got %s", when, got)
		}
	}
}
