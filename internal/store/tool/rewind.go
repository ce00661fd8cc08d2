package tool

import (
	"github.com/dustin/go-humanize/english"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Rewound returns the mark of a rewind past so many turns.
func Rewound(turns int) event.Event {
	detail := jsonv.Text("abandons the last " + english.Plural(turns, "turn", "") + " above")
	return event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound", Detail: detail}
}
