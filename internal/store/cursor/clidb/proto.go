package clidb

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store/cursor/chat"
)

// proto is an encoded protobuf message. Cursor publishes no schema, so fields are read by number.
// What follows any damage reads as absent.
type proto []byte

// fields yields the encoded values of a field that has the expected type.
func (p proto) fields(wanted protowire.Number, wantedType protowire.Type) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := p; len(rest) > 0; {
			number, fieldType, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			_, _, tagSize := protowire.ConsumeTag(rest)
			if number == wanted && fieldType == wantedType && !yield(rest[tagSize:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// all returns the values of a repeated field of messages, strings or bytes.
func (p proto) all(number protowire.Number) (values []proto) {
	for encoded := range p.fields(number, protowire.BytesType) {
		value, _ := protowire.ConsumeBytes(encoded)
		values = append(values, value)
	}
	return values
}

// get follows a path of fields. It returns nil if one is absent, but not for one that is empty.
func (p proto) get(path ...protowire.Number) proto {
	for _, number := range path {
		values := p.all(number)
		if values == nil {
			return nil
		}
		p = values[len(values)-1]
	}
	return p
}

// text returns the value of a field that is a string.
func (p proto) text() jsonv.Text { return chat.Escape(string(p)) }

// int returns a number or a boolean, which is 0 if it is absent.
func (p proto) int(number protowire.Number) int64 {
	var value uint64
	for encoded := range p.fields(number, protowire.VarintType) {
		value, _ = protowire.ConsumeVarint(encoded)
	}
	return int64(value)
}

// The fields of a chat's state.
const (
	stateMessages   = 1
	stateTurns      = 8
	stateWorkspaces = 9
	stateArchives   = 13
	stateSubagents  = 16
	stateBranch     = 19

	archiveMessages = 1
	archiveSummary  = 2

	entryKey        = 1
	entryValue      = 2
	subagentState   = 1
	subagentCreated = 2
	subagentUsed    = 3
)

// The fields of a turn, which is the agent's or a command of the person's.
const (
	turnOfAgent   = 1
	turnOfCommand = 2

	agentPrompt    = 1
	agentSteps     = 2
	promptText     = 1
	promptInjected = 5

	commandInput  = 1
	commandOutput = 2
	inputText     = 1
	outputStdout  = 1
	outputStderr  = 2
	outputExit    = 3
)

// The fields of a step that is a call.
const (
	stepCall = 2

	callShell = 1
	callEdit  = 12
	callTask  = 19
	callID    = 57

	toolResult    = 2
	resultSuccess = 1

	shellFailure = 2
	shellExit    = 3
	editPath     = 1
	editBefore   = 6
	editAfter    = 7
	taskAgent    = 2
)
