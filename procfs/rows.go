package procfs

import (
	"math"

	"acpfs/internal/base/jsonfile"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/event"
	"acpfs/safeopen"
)

// rowIdentity is the fields of a row that even its stub keeps.
type rowIdentity struct {
	ID         string      `json:"id"`
	SessionID  string      `json:"sessionId"`
	ToolCallID *string     `json:"toolCallId"`
	TaskID     *string     `json:"taskId"`
	Harness    *string     `json:"harness"`
	State      *string     `json:"state"`
	StartedAt  *event.Time `json:"startedAt"`
	EndedAt    *event.Time `json:"endedAt"`
}

// rowFields is a line of a page, and a process's info.json.
type rowFields struct {
	rowIdentity
	Subagent    *string `json:"subagentSessionId"`
	Command     *string `json:"command"`
	Cwd         *string `json:"cwd"`
	ExitCode    *int64  `json:"exitCode"`
	Signal      *string `json:"signal"`
	Reason      *string `json:"reason"`
	Detail      *string `json:"detail"`
	Origin      *string `json:"origin"`
	OutputBytes *int64  `json:"outputBytes"`
	OutputFile  *string `json:"outputFile"`
	// OutputUnavailable is only in info.json.
	OutputUnavailable string `json:"outputUnavailable,omitempty"`
}

// rowStub stands for a row that is too large for its page.
type rowStub struct {
	rowIdentity
	Omitted omission `json:"omitted"`
}

type omission struct {
	Reason string `json:"reason"`
	Bytes  int    `json:"bytes"`
}

func (t *Table) identity(row *Row, longestField int) rowIdentity {
	field := func(text string) *string { return jsonfile.Known(plaintext.Cut(text, longestField)) }
	return rowIdentity{
		ID:         t.Session + "/" + row.ID,
		SessionID:  t.Session,
		ToolCallID: field(row.ToolCallID),
		TaskID:     field(row.TaskID),
		Harness:    field(row.Harness),
		State:      field(string(row.State)),
		StartedAt:  jsonfile.Known(row.StartedAt),
		EndedAt:    jsonfile.Known(row.EndedAt),
	}
}

func (t *Table) fields(row *Row, outputBytes *int64) *rowFields {
	return &rowFields{
		rowIdentity: t.identity(row, math.MaxInt),
		Subagent:    jsonfile.Known(row.Subagent),
		Command:     jsonfile.Known(row.Command),
		Cwd:         jsonfile.Known(row.Cwd),
		ExitCode:    jsonfile.KnownIf(row.Exit.Code, row.Exit.Known),
		Signal:      jsonfile.Known(row.Signal),
		Reason:      jsonfile.Known(row.Reason),
		Detail:      jsonfile.Known(row.Detail),
		Origin:      jsonfile.Known(row.Origin),
		OutputBytes: outputBytes,
		OutputFile:  jsonfile.Known(row.OutputFile),
	}
}

func (t *Table) line(row *Row, outputBytes *int64) []byte {
	return jsonfile.Line(t.fields(row, outputBytes))
}

// stub returns the line that stands for one of size bytes.
func (t *Table) stub(row *Row, size int) []byte {
	const longestField = 128 // so that a stub fits the smallest page
	return jsonfile.Line(rowStub{t.identity(row, longestField), omission{"too_large", size}})
}

// Info returns a row as a file of its own, which also says why there is no output.
func (t *Table) Info(row *Row) []byte {
	var outputs safeopen.Outputs
	defer outputs.Close()
	size, err := row.outputSize(&outputs)
	fields := t.fields(row, size)
	if err != nil {
		fields.OutputUnavailable = whyUnavailable(err)
	}
	return jsonfile.Document(fields)
}
