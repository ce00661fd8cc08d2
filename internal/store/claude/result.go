package claude

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// details is what matters of toolUseResult, which agents' files and old copies lack.
type details struct {
	patch, content, todos          jsonv.Value
	path, agent, run, status       jsonv.Text
	taskID, outputFile             jsonv.Text
	timedOut, byUser, inBackground bool

	// The file before an edit, and the edit.
	original, oldText, newText, edits jsonv.Value
	replaceAll                        bool
}

func (d *details) parse(result jsonv.Value) {
	for key, value := range result.Members() {
		switch key {
		case "structuredPatch":
			d.patch = value
		case "originalFile", "originalFileContents":
			d.original = value
		case "oldString":
			d.oldText = value
		case "newString":
			d.newText = value
		case "edits":
			d.edits = value
		case "replaceAll":
			d.replaceAll = value.True()
		case "filePath":
			d.path = value.Text()
		case "content":
			d.content = value
		case "newTodos":
			d.todos = value
		case "agentId":
			d.agent = value.Text()
		case "resumedAgentId":
			d.agent = value.Text()
			d.status = launched
		case "runId":
			d.run = value.Text()
		case "status":
			d.status = value.Text()
		case "backgroundTaskId":
			d.taskID = value.Text()
		case "backgroundOutputPath":
			d.outputFile = value.Text()
		case "background":
			d.inBackground = value.True()
		case "timedOutAfterMs":
			d.timedOut = true
		case "backgroundedByUser":
			d.byUser = value.True()
		}
	}
}

const launched = "async_launched"

// toolResult is a tool_result block, which reads the same with or without its call at hand.
type toolResult struct {
	update  event.Event
	details details
	// isOutput is set if the text is simply what a tool that succeeded gave.
	isOutput     bool
	backgrounded backgrounded
}

func decodeResult(r *store.Record, l *line, b *block) {
	result := parseResult(l, b)
	if result.update.Text.HasPrefix("<" + persistedTag + ">") {
		decodePersisted(&result.update)
	}
	if result.details.patch.IsArray() && !b.failed {
		result.update.Diffs = diffsOf(&result.details)
	}
	if !b.failed {
		r.Add(result.update)
		return
	}
	objection, found := cutObjection(&result.update)
	r.Add(result.update)
	if found {
		r.Add(objection)
	}
}

// parseResult leaves out what the client tells the model around the result.
func parseResult(l *line, b *block) toolResult {
	var result toolResult
	result.update = event.Event{Kind: event.Update, ID: b.id, Status: event.Completed, Change: event.ReplaceOutput}
	e := &result.update
	for part := range blocksOf(b.content) {
		part.addTo(e)
	}
	e.Text = withoutTrailingReminder(e.Text)
	d := &result.details
	d.parse(l.result)
	hasDetails := l.result.IsObject()
	switch {
	case b.failed:
		decodeFailure(e)
	case d.patch.IsArray():
		e.Text = ""
	case d.todos != "":
		e.Text = ""
	case d.run != "":
		e.Text = ""
		e.Trajectory = event.RunTrajectory(plainName(d.run.Plain()))
	case d.areOfAgent(), !hasDetails && isAgentReport(e.Text):
		decodeAgentResult(e, d)
	case hasDetails && d.taskID == "":
		result.isOutput = true
	default:
		result.isOutput = true
		result.backgrounded, e.Text = cutBackgrounded(e.Text, d)
		e.Process = result.backgrounded.id
		e.HasOutput = result.backgrounded.outputFile != ""
	}
	return result
}

// areOfLaunch reports whether the call has only started an agent or a workflow.
func (d *details) areOfLaunch() bool {
	return d.status == launched || d.status == "teammate_spawned" || d.status == "forked" && d.inBackground
}

func (d *details) areOfAgent() bool {
	hasAnswer := d.status == "completed" && d.content.IsArray()
	return d.agent != "" || hasAnswer
}

func withoutTrailingReminder(text jsonv.Text) jsonv.Text {
	if !text.HasSuffix("</system-reminder>") {
		return text
	}
	plain := text.Plain()
	if at := strings.LastIndex(plain, "\n\n<system-reminder>"); at > 0 {
		return jsonv.Escape(plain[:at])
	}
	return text
}

func decodeFailure(e *event.Event) {
	e.Status = event.Failed
	if e.Text.HasPrefix("<tool_use_error>") {
		e.Text = jsonv.Escape(tool.Element(e.Text.Plain(), "tool_use_error"))
		return
	}
	rest, hasCode := strings.CutPrefix(string(e.Text), "Exit code ")
	if !hasCode {
		return
	}
	digits, output, _ := strings.Cut(rest, `\n`)
	if exit := parseExit(digits); exit.Known {
		e.Exit = exit
		e.Text = jsonv.Text(output)
	}
}

const (
	handBack    = "[Subagent hand-back]"
	asyncLaunch = "Async agent launched"
)

func isAgentReport(text jsonv.Text) bool {
	if text.HasPrefix(asyncLaunch) {
		return true
	}
	return text.HasSuffix("</usage>") && strings.Contains(string(text), "agentId: ")
}

func decodeAgentResult(e *event.Event, d *details) {
	e.Trajectory.ID = plainName(d.agent.Plain())
	report := e.Text.Plain()
	if at := strings.LastIndex(report, "\nagentId: "); at >= 0 {
		reportedID := plainName(tool.Between(report[at:], "agentId: ", " \n"))
		e.Trajectory.ID = cmp.Or(e.Trajectory.ID, reportedID)
		report = report[:at]
	}
	_, framed, isFramed := strings.Cut(report, handBack)
	switch {
	case d.areOfLaunch(), strings.HasPrefix(report, asyncLaunch):
		e.Text = ""
	case d.content.IsArray():
		e.Text = ""
		for part := range blocksOf(d.content) {
			part.addTo(e)
		}
	case isFramed:
		_, report, _ = strings.Cut(framed, "\n  ")
		e.Text = unindent(report)
	default:
		e.Text = jsonv.Escape(report)
	}
	tool.AsReport(e)
}

func plainName(id string) string {
	if !safeopen.IsPlainName(id) {
		return ""
	}
	return strings.Clone(id)
}
