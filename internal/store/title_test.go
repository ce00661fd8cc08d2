package store

import (
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
)

func TestATitleIsTheRequestAndNotItsWrapper(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix the\nbuild.": "Fix the build.",
		"Implement the following plan:\n\n# Gift vouchers\n\nNumber them.":   "Gift vouchers",
		"Implement the following plan:\r\n\r\n# Plan: Vouchers\r\n\r\nMore.": "Vouchers",
		"Implement the following plan:\n\n# Plan\n\n## Context\n\nIt leaks.": "It leaks.",
		"Implement the following plan:":                                      "Implement the following plan:",
		"# Planets\n\nList them.":                                            "Planets",
		"# a comment\nx = 1":                                                 "# a comment x = 1",
		"# Do this:\n\nSort it.":                                             "# Do this: Sort it.",
		"<system_instruction>Be brief.</system_instruction>\nSort it.":       "Sort it.",
		`<teammate-message id="lead">Price the mugs.</teammate-message>`:     "Price the mugs.",
		"<div>x</div> is not centred":                                        "<div>x</div> is not centred",
		"<my-button> does not render":                                        "<my-button> does not render",
	} {
		if got := RequestTitle(jsonv.Escape(prompt)); got != want {
			t.Errorf("%q: got %q, want %q", prompt, got, want)
		}
	}
}

func TestThePersonsRequestIsPreferredToEarlierWords(t *testing.T) {
	var opening Opening
	for _, step := range []struct {
		said event.Event
		want string
	}{
		{event.Event{Kind: event.Message, Text: "Wake up."}, "Wake up."},
		{event.Event{Kind: event.Prompt, Arrival: event.Blocked, Text: "Deploy."}, "Wake up."},
		{event.Event{Kind: event.Prompt, Arrival: event.AsAnswer, Text: "Yes"}, "Wake up."},
		{event.Event{Kind: event.Prompt, Arrival: event.ByChannel, Text: "Is it cool?"}, "Is it cool?"},
		{event.Event{Kind: event.Prompt, Text: "Thanks."}, "Is it cool?"},
	} {
		var record decode.Record
		record.Add(step.said)
		opening.Read(&record)
		if got := opening.Title(); got != step.want {
			t.Errorf("after %q: got %q, want %q", step.said.Text, got, step.want)
		}
	}
}
