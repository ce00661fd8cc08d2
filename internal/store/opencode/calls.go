package opencode

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

var tools = tool.Table{
	"bash":        tool.Bash,
	"task":        tool.Agent,
	"todowrite":   tool.Plan,
	"read":        tool.Read,
	"write":       tool.Write,
	"edit":        tool.EditWith("oldString", "newString"),
	"multiedit":   tool.EditWith("oldString", "newString"),
	"apply_patch": {Title: "Edit", Kind: "edit", Body: "patchText", Style: event.Patch},
	"patch":       {Title: "Edit", Kind: "edit", Body: "patchText", Style: event.Patch},
	"grep":        {Title: "Grep", Kind: "search", Rest: describeSearch},
	"glob":        {Title: "Glob", Kind: "search", Rest: describeSearch},
	"webfetch":    {Title: "WebFetch", Kind: "fetch", Subject: tool.Keys("url")},
	"websearch":   {Title: "WebSearch", Kind: "fetch", Subject: tool.Keys("query")},
	"question":    tool.Questions,
}

func describeSearch(e *event.Event, input jsonv.Value) {
	e.Subject = input.Get("pattern").Text()
	e.Body = tool.Fields(input, e.Subject)
}

func callOf(data jsonv.Value) event.Event {
	call := event.Event{Kind: event.Call, ID: data.Get("callID").Text(), Status: event.Running}
	tools.Describe(&call, cmp.Or(data.Get("tool").Text(), "tool"), data.Get("input"))
	return call
}

func decodeResult(r *store.Record, data jsonv.Value) {
	name := data.Get("tool").Text()
	state := data.Get("state")
	result := resultOf(name, state)
	if r.Line.Get("byUser").True() {
		r.Add(event.Event{
			Kind: event.Notice, Topic: event.UserCommand, Title: "User ran",
			Subject: state.Get("input", "command").Text(), Text: result.Text,
		})
		return
	}
	result.ID = data.Get("callID").Text()
	reply := replyTo(name, state)
	if reply.Text != "" {
		result.Text = ""
	}
	r.Add(result)
	if reply.Text != "" {
		r.Add(reply)
	}
}

func resultOf(name jsonv.Text, state jsonv.Value) event.Event {
	metadata := state.Get("metadata")
	result := event.Event{Kind: event.Update, Change: event.ReplaceOutput, Exit: event.ExitOf(metadata.Get("exit"))}
	switch state.Get("status").Text() {
	case "completed":
		result.Status = event.Completed
		result.Text = outputOf(name, state.Get("output").Text())
		result.SideFile = sideFileName(metadata.Get("outputPath").Str())
	case "error":
		result.Status = event.Failed
		result.Text = jsonv.Join(metadata.Get("output").Text(), state.Get("error").Text())
	default: // its client died
		result.Text = metadata.Get("output").Text()
	}
	// A command is "completed" however it ends. It has no exit code if it was stopped.
	if name == "bash" && (result.Exit.Code != 0 || metadata.Get("exit") == "null") {
		result.Status = event.Failed
	}
	for file := range state.Get("attachments").Items() {
		result.Attachments = append(result.Attachments, attachmentOf(file))
	}
	if child := metadata.Get("sessionId").Str(); name == "task" && safeopen.IsPlainName(child) {
		result.Trajectory = event.AgentTrajectory(child)
		result.Style = event.Quoted
	}
	if name == "edit" && result.Status == event.Completed {
		result.Diffs = loggedDiff(state)
	}
	return result
}

// outputOf takes off what a tool puts around its output for the model.
func outputOf(name, output jsonv.Text) jsonv.Text {
	switch name {
	case "bash":
		return commandOutput(string(output))
	case "read":
		return readOutput(output)
	case "task":
		if strings.Contains(string(output.Head(100)), `state=\"running\"`) {
			return ""
		}
		return unwrapped(output, "task_result")
	case "todowrite":
		return ""
	case "edit", "write":
		if output == editedNote || output == writtenNote {
			return ""
		}
	}
	return output
}

func readOutput(output jsonv.Text) jsonv.Text {
	switch {
	case output.HasSuffix("</content>"):
		return unwrapped(output, "content")
	case output.HasSuffix("</file>"):
		return unwrapped(output, "file")
	case output.HasSuffix("</entries>"):
		return unwrapped(output, "entries")
	}
	return output
}

// commandOutput keeps the client's remark on a command that it stopped, without its tags.
func commandOutput(output string) jsonv.Text {
	const opening, closing = `\n<shell_metadata>\n`, `\n</shell_metadata>`
	rest, hasRemark := strings.CutSuffix(output, closing)
	start := strings.LastIndex(rest, opening)
	if !hasRemark || start < 0 || strings.HasSuffix(rest, `\`) || strings.HasSuffix(rest[:start], `\`) {
		return jsonv.Text(output)
	}
	return jsonv.Text(rest[:start] + rest[start+len(opening):])
}

// replyTo returns what the person said in a call's result. Its Text is empty if they said nothing.
func replyTo(name jsonv.Text, state jsonv.Value) event.Event {
	failure := strings.TrimPrefix(string(state.Get("error").Text()), "Error: ")
	if feedback, isRefusal := strings.CutPrefix(failure, refusalNote); isRefusal {
		return event.Event{Kind: event.Prompt, Arrival: event.WithRefusal, Text: jsonv.Text(feedback)}
	}
	reply := event.Event{Kind: event.Prompt, Arrival: event.AsAnswer}
	if name != "question" {
		return reply
	}
	for answer := range state.Get("metadata", "answers").Items() {
		for choice := range answer.Items() {
			reply.AddText(choice.Text())
		}
	}
	return reply
}
