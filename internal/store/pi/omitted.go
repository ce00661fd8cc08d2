package pi

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/decode"
)

// omitted is all that the decoder leaves out on purpose.
var omitted = &decode.Omissions{
	Types: []string{
		// What the client tells the model, and what it or an extension keeps for itself.
		"system", "context_edit", "thinking_level_change", "label", "custom",
		// The title, and counts that are in usage.json.
		"session_info", "usage",
	},
	Fields: []string{
		// What a tool keeps for its own display. Patches, to-do lists and agents are read from it.
		"message.details",
	},
	Boilerplate: slices.Concat(confirmations, abortedMessages, framing),
	Lines:       func(line jsonv.Value) bool { return isHidden(cmp.Or(line.Get("message"), line)) },
}

var (
	confirmations   = []string{"Successfully replaced *", "Successfully wrote *"}
	framing         = []string{exitPrefix + "*", branchPreamble, branchHeading}
	abortedMessages = []string{"This operation was aborted", "Request was aborted", "Operation aborted"}
)

// isHidden reports whether an extension's message is context for the model, which pi does not show either.
func isHidden(custom jsonv.Value) bool { return custom.Get("display") == "false" }
