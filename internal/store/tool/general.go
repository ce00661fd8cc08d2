package tool

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Unrecognised returns the general form of a content block, origin, item or update whose
// type a decoder neither knows nor leaves out on purpose.
func Unrecognised(typeName jsonv.Text, value jsonv.Value) event.Event {
	e := event.Event{Kind: event.Notice, Topic: event.Unrecognised, Title: "Unrecognised", Subject: typeName}
	e.Text = Fields(value, typeName)
	return e
}
