package acpmux

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// addResult takes the output, the diffs and the exit code from where each agent puts them.
func (call *callFields) addResult(r *store.Record, e *event.Event) {
	if call.content != "" {
		e.Change = event.ReplaceOutput
	}
	for block := range call.content.Items() {
		addContent(r, e, block)
	}
	if e.Text == "" && e.Attachments == nil && e.Diffs == nil && !call.content.IsEmpty() && call.content.IsArray() {
		e.Change = event.KeepOutput // such as a terminal's block, whose output comes in pieces
	}
	if !e.Status.Ended() {
		call.dropDescription(e)
	}
	if e.Text == "" && e.Attachments == nil {
		call.addRawOutput(r, e)
	} else if call.meta.Get("claudeCode").IsObject() && call.isRewrapped(e.Text) {
		e.Text = unfenced(e.Text)
	}
	e.Exit = event.ExitOf(cmp.Or(
		call.output.Get("exit_code"), call.output.Get("exitCode"),
		call.meta.Get("terminal_exit", "exit_code"), call.output.Get("metadata", "exit"),
	))
	if call.isOpenCodeResult() {
		call.tidyOpenCodeResult(e)
	}
	if e.Status == event.Failed {
		tidyClaudeFailure(e)
	}
	if e.Status == event.Completed && call.isEditReceipt(e.Text) {
		e.Text = ""
	}
	if e.Status == event.Completed && call.isOfAgent() {
		tool.AsReport(e)
	}
}

// isOfAgent reports whether a result is that of Claude's tool for subagents, or of OpenCode's.
func (call *callFields) isOfAgent() bool {
	name := call.claudeTool()
	return name == "Agent" || name == "Task" || call.output.Get("metadata", "sessionId").IsString()
}

// dropDescription is for agents whose content says what a call will do, until it has output.
func (call *callFields) dropDescription(e *event.Event) {
	switch {
	case e.Text == "":
	case e.Text == call.input.Get("description").Text():
		e.Text = ""
	case e.Status == "pending" && e.Text.HasPrefix(workingDirectory):
		_, purpose, _ := strings.Cut(string(e.Text), "]")
		e.Detail = jsonv.Text(strings.TrimSpace(purpose))
		e.Text = ""
	}
}

// addRawOutput is for a record whose content has no output.
func (call *callFields) addRawOutput(r *store.Record, e *event.Event) {
	output := call.output
	e.Text = cmp.Or(output.Get("formatted_output").Text(), output.Text(), output.Get("output").Text())
	for block := range output.Get("result", "content").Items() { // an MCP server's
		addContent(r, e, block)
	}
	if structured := output.Get("result", "structuredContent"); structured.IsSet() && e.Text == "" {
		e.Text = tool.Compact(structured)
	}
	e.AddText(errorText(output.Get("error")))
	if e.Text != "" || e.Attachments != nil {
		e.Change = event.ReplaceOutput
		return
	}
	e.Text = cmp.Or(call.meta.Get("terminal_output_delta"), call.meta.Get("terminal_output")).Get("data").Text()
	if e.Text != "" {
		e.Change = event.AppendOutput
	}
}

// isRewrapped tells a fence that claude-agent-acp has added from one that the tool itself returned.
func (call *callFields) isRewrapped(text jsonv.Text) bool {
	for block := range call.output.Items() {
		if returned := block.Get("text").Text(); returned != "" {
			return !strings.HasPrefix(string(text), string(returned))
		}
	}
	return text != call.output.Text()
}

// unfenced returns what is inside a text that is all one Markdown code block, or else the text.
func unfenced(text jsonv.Text) jsonv.Text {
	opening, rest, _ := strings.Cut(string(text), `\n`)
	language := strings.TrimLeft(opening, "`")
	fence := strings.TrimSuffix(opening, language)
	inside, isClosed := strings.CutSuffix(rest, `\n`+fence)
	if len(fence) < len("```") || !isClosed || endsInsideEscape(opening) || endsInsideEscape(inside) {
		return text
	}
	return jsonv.Text(inside)
}

// endsInsideEscape is true of what comes before the `\n` in `\\n`, which is no line feed.
func endsInsideEscape(text string) bool { return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 }

// tidyClaudeFailure takes the exit code from the output's first line, and drops what is said only to the model.
func tidyClaudeFailure(e *event.Event) {
	if e.Text.HasPrefix(stopNotice) && !strings.Contains(string(e.Text), "said:") {
		e.Text = ""
	}
	first, rest, _ := strings.Cut(string(e.Text), `\n`)
	digits, isExit := strings.CutPrefix(first, exitCodeLine)
	if code, err := strconv.ParseInt(digits, 10, 64); isExit && err == nil && !e.Exit.Known {
		e.Exit = event.Exit{Code: code, Known: true}
		e.Text = jsonv.Text(rest)
	}
}

func (call *callFields) tidyOpenCodeResult(e *event.Event) {
	metadata := call.output.Get("metadata")
	if metadata.Get("todos").IsArray() {
		e.Text = "" // it is the plan again, as JSON
	}
	if diffs := splitPatch(metadata.Get("diff").Str()); diffs != nil {
		e.Diffs = diffs // its diff block has only the words that were replaced
	}
	const opening, closing = `\n\n<shell_metadata>`, `\n</shell_metadata>`
	wrapped, isWrapped := strings.CutSuffix(string(e.Text), closing)
	if at := strings.LastIndex(wrapped, opening); isWrapped && at >= 0 {
		e.Text = jsonv.Escape(jsonv.Text(wrapped[:at] + wrapped[at+len(opening):]).Plain())
	}
}

// splitPatch returns the hunks of each file in a patch that starts every file with an Index line.
func splitPatch(patch string) []event.Diff {
	var diffs []event.Diff
	for _, file := range strings.Split("\n"+patch, "\nIndex: ")[1:] {
		path, _, _ := strings.Cut(file, "\n")
		if _, hunks, hasHunks := strings.Cut(file, "\n@@"); hasHunks {
			diffs = append(diffs, event.Diff{Path: jsonv.Escape(path), Unified: jsonv.Escape("@@" + hunks)})
		}
	}
	return diffs
}

func (call *callFields) isEditReceipt(text jsonv.Text) bool {
	metadata := call.output.Get("metadata")
	isOpenCodes := metadata.Get("diff") != "" || metadata.Get("filepath") != ""
	isEdit := isOpenCodes || tool.Claude[call.claudeTool()].Kind == "edit"
	return isEdit && !strings.Contains(string(text), `\n`) && store.Matches(editReceipts, string(text))
}
