package pi

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// omitted is what the decoder leaves out of the lines that it reads.
var omitted = &store.Omissions{
	Types: []string{"system"}, // the role of what the client tells the model
	Fields: []string{
		// What a tool keeps for its own display. Patches, to-do lists, answers and agents are read from it.
		"message.details",
	},
	Elements:    []string{"skill"},
	Boilerplate: slices.Concat(confirmations, abortedMessages, framing, answerIntros),
	Lines:       func(line jsonv.Value) bool { return isHidden(cmp.Or(line.Get("message"), line)) },
}

var (
	confirmations   = []string{"Successfully replaced *", "Successfully wrote *"}
	framing         = []string{exitPrefix + "*", branchPreamble, branchHeading}
	abortedMessages = []string{"This operation was aborted", "Request was aborted", "Operation aborted"}
)

// isHidden reports whether an extension's message is context for the model, which pi does not show either.
func isHidden(custom jsonv.Value) bool { return custom.Get("display") == "false" }
