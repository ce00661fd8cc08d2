package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// outcome is a tool.execution_complete. It is read in one pass, since its texts may be long.
type outcome struct {
	id, content, detailed, failure jsonv.Text
	pictures                       jsonv.Value
	exit                           event.Exit
	hasFailed, isUsers, isReport   bool
}

func parseOutcome(data jsonv.Value) outcome {
	var o outcome
	for key, value := range data.Members() {
		switch key {
		case "toolCallId":
			o.id = value.Text()
		case "success":
			o.hasFailed = value == "false"
		case "isUserRequested":
			o.isUsers = value.True()
		case "shellExecution":
			o.exit = event.ExitOf(value.Get("exitCode"))
		case "error":
			o.failure = cmp.Or(value.Get("message"), value).Text()
		case "result":
			o.readResult(value)
		case "toolTelemetry":
			o.isReport = hasAgentsAnswer(value.Get("properties"))
		}
	}
	return o
}

// hasAgentsAnswer is true of a task that was waited for, and of a look at an agent that has stopped.
func hasAgentsAnswer(telemetry jsonv.Value) bool {
	status := telemetry.Get("status").Str()
	hasStopped := status == "completed" || status == "idle" || telemetry.Get("execution_mode").Str() == "sync"
	return hasStopped && telemetry.Get("agent_type").IsString()
}

func (o *outcome) readResult(result jsonv.Value) {
	for key, value := range result.Members() {
		switch key {
		case "content":
			o.content = value.Text()
		case "detailedContent":
			o.detailed = value.Text()
		case "binaryResultsForLlm":
			o.pictures = value
		}
	}
}

func (decoder) result(r *store.Record, l store.Line, c store.Context) {
	o := parseOutcome(l.Body)
	e := event.Event{Kind: event.Update, ID: o.id, Status: event.Completed, Change: event.ReplaceOutput, Exit: o.exit}
	e.Text = o.output()
	if o.failure != "" {
		e.AddText(withoutFeedback(o.failure, c))
	}
	if o.isReport && !o.hasFailed {
		tool.AsReport(&e)
	}
	var others []event.Event
	e.Attachments, others = attachmentsIn(o.pictures, c)
	takeShellStatus(&e, l, c)
	if o.hasFailed || e.Exit.Code != 0 { // a command that fails is logged as a success
		e.Status = event.Failed
	}
	if o.isUsers {
		r.Add(event.Event{Kind: event.Notice, Topic: event.UserCommand, Text: e.Text, Exit: failureOf(e.Exit)})
		return
	}
	// A view logs a diff too, with no changes, and the call of a create or a patch has shown all.
	if isDiff(o.detailed) && !o.hasFailed && callBefore(l, c).name == "edit" {
		e.Diffs = parseDiffs(o.detailed)
	}
	if o.detailed.HasPrefix(taskCompleted) && callBefore(l, c).name == "task_complete" {
		e.Text = "" // it is the summary again
	}
	others = append(others, takeResponse(&e, l, c)...)
	r.Add(e)
	r.Events = append(r.Events, others...)
}

func failureOf(exit event.Exit) event.Exit {
	if exit.Code == 0 {
		return event.Exit{}
	}
	return exit
}

// output returns what the model was given, unless that was cut and the log has more.
func (o *outcome) output() jsonv.Text {
	isCut := o.content == "" || o.content.HasPrefix("Output too large")
	switch {
	case o.content.HasPrefix(agentStarted):
		start, _, _ := strings.Cut(string(o.content), ". ") // the rest instructs the model
		return jsonv.Text(start)
	case isCut && len(o.detailed) > len(o.content) && !isDiff(o.detailed):
		return o.detailed
	}
	return o.content
}
