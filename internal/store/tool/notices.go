package tool

import (
	"github.com/dustin/go-humanize/english"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Notice returns a notice whose text, if it has one, is set as a quotation.
func Notice(topic event.Topic, title, text jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: topic, Title: title, Text: text, Style: event.Quoted}
}

// Remark returns a notice that is only a heading, such as "Renamed to" and the new name.
func Remark(title, subject jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Remark, Title: title, Subject: subject}
}

// ModelChanged returns the mark of a switch to a model.
func ModelChanged(model jsonv.Text) event.Event { return Remark("Model changed to", model) }

// Interrupted returns the mark of a turn that the person stopped.
func Interrupted() event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Interrupt, Title: "Interrupted"}
}

// Error returns the mark of a turn that failed.
func Error(message jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error", Text: message}
}

// Compacted returns the mark of a compaction, with the summary that replaced the conversation.
func Compacted(summary jsonv.Text) event.Event { return Notice(event.Compaction, "Compacted", summary) }

// UserRan returns a command that the person ran themselves.
func UserRan(command, output jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.UserCommand, Title: "User ran", Subject: command, Text: output}
}

// Rewound returns the mark of a rewind past so many turns.
func Rewound(turns int) event.Event {
	detail := jsonv.Text("abandons the last " + english.Plural(turns, "turn", "") + " above")
	return event.Event{Kind: event.Notice, Topic: event.Rewind, Title: "Rewound", Detail: detail}
}

// Unrecognised returns the general form of a content block, origin, item or update whose
// type a decoder neither knows nor leaves out on purpose.
func Unrecognised(typeName jsonv.Text, value jsonv.Value) event.Event {
	e := event.Event{Kind: event.Notice, Topic: event.Unrecognised, Title: "Unrecognised", Subject: typeName}
	e.Text = Fields(value, typeName)
	return e
}

// AsReport marks a call's result as a subagent's answer, if it has any text.
func AsReport(result *event.Event) {
	result.Style = event.Quoted
	result.IsReport = result.Text != "" && result.Change == event.ReplaceOutput
}
