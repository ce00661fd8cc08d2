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
	"shell":       tool.Bash,
	"task":        tool.Agent,
	"subagent":    tool.Agent,
	"execute":     {Title: "Script", Kind: "execute", Body: "code", Style: "js"},
	"todowrite":   tool.Plan,
	"read":        tool.Read,
	"write":       tool.Write,
	"edit":        tool.EditWith("oldString", "newString"),
	"multiedit":   tool.EditWith("oldString", "newString"),
	"apply_patch": {Title: "Edit", Kind: "edit", Body: "patchText", Style: event.Patch, Rest: describePatch},
	"patch":       {Title: "Edit", Kind: "edit", Body: "patchText", Style: event.Patch, Rest: describePatch},
	"grep":        {Title: "Grep", Kind: "search", Rest: describeSearch},
	"glob":        {Title: "Glob", Kind: "search", Rest: describeSearch},
	"webfetch":    {Title: "WebFetch", Kind: "fetch", Subject: tool.Keys("url")},
	"websearch":   {Title: "WebSearch", Kind: "fetch", Subject: tool.Keys("query")},
	"question":    tool.Questions,
}

// rejectedCall is the tool of a call with an unknown name or bad arguments. Its input has the name that was asked for.
const rejectedCall = "invalid"

func describeSearch(e *event.Event, input jsonv.Value) {
	e.Subject = input.Get("pattern").Text()
	e.Body = tool.Fields(input, e.Subject)
}

func callOf(data jsonv.Value) event.Event {
	call := event.Event{Kind: event.Call, ID: data.Get("callID").Text(), Status: event.Running}
	name, input := data.Get("tool").Text(), data.Get("input")
	if name == rejectedCall {
		name, input = input.Get("tool").Text(), ""
	}
	tools.Describe(&call, cmp.Or(name, "tool"), input)
	return call
}

func decodeResult(r *store.Record, data jsonv.Value) {
	name := data.Get("tool").Text()
	state := data.Get("state")
	result := resultOf(name, state)
	if r.Line.Get("byUser").True() {
		r.Add(tool.UserRan(state.Get("input", "command").Text(), result.Text))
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
		result.SideFile = sideFileName(savedOutputPath(state))
	case "error":
		result.Status = event.Failed
		result.Text = jsonv.Join(metadata.Get("output").Text(), state.Get("error").Text())
	default: // its client died
		result.Text = metadata.Get("output").Text()
	}
	// A command is "completed" however it ends. It has no exit code if it was stopped.
	wasStopped := metadata.Get("exit") == "null" || metadata.Get("timeout").True() || metadata.Get("signal").IsSet()
	if name == rejectedCall || (name == "bash" || name == "shell") && (result.Exit.Code != 0 || wasStopped) {
		result.Status = event.Failed
	}
	if name == "shell" {
		result.Text = withoutExit(result.Text, result.Exit)
		if id := backgroundShell(metadata); id != "" {
			result.Process, result.HasOutput, result.Text = id, true, ""
		}
	}
	for file := range state.Get("attachments").Items() {
		result.Attachments = append(result.Attachments, attachmentOf(file))
	}
	child := cmp.Or(metadata.Get("sessionId"), metadata.Get("sessionID")).Str()
	if (name == "task" || name == "subagent") && safeopen.IsPlainName(child) {
		result.Trajectory = event.AgentTrajectory(child)
		tool.AsReport(&result)
	}
	if name == "edit" && result.Status == event.Completed {
		result.Diffs = loggedDiff(state)
	}
	return result
}

// savedOutputPath returns where the client put a long output, or "". Release 2 says so only in the text.
func savedOutputPath(state jsonv.Value) string {
	metadata := state.Get("metadata")
	if recorded := metadata.Get("outputPath"); recorded.IsSet() || !metadata.Get("truncated").True() {
		return recorded.Str()
	}
	const mostBytes = 4 << 10
	end := state.Get("output").Text().Tail(mostBytes).Plain()
	return tool.Between(end[max(strings.LastIndex(end, savedNote), 0):], savedNote, "]\n")
}

// outputOf takes off what a tool puts around its output for the model.
func outputOf(name, output jsonv.Text) jsonv.Text {
	switch name {
	case "bash":
		return commandOutput(output)
	case "read":
		return readOutput(output)
	case "task":
		if strings.Contains(string(output.Head(100)), `state=\"running\"`) {
			return ""
		}
		return unwrapped(output, "task_result")
	case "subagent":
		if output.HasPrefix("The subagent is working in the background") {
			return ""
		}
		return tagged(output, "subagent")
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
func commandOutput(output jsonv.Text) jsonv.Text {
	const opening, closing = "\n<shell_metadata>\n", "\n</shell_metadata>"
	if !output.HasSuffix(closing) {
		return output
	}
	rest, hasRemark := strings.CutSuffix(output.Plain(), closing)
	start := strings.LastIndex(rest, opening)
	if !hasRemark || start < 0 {
		return output
	}
	return jsonv.Escape(rest[:start] + rest[start+len(opening):])
}

// isRulesRefusal tells release 2's own words, for a call that its settings deny, from the person's.
func isRulesRefusal(words string) bool { return strings.HasPrefix(words, "Permission denied: ") }

// replyTo returns what the person said in a call's result. Its Text is empty if they said nothing.
func replyTo(name jsonv.Text, state jsonv.Value) event.Event {
	failure := strings.TrimPrefix(string(state.Get("error").Text()), "Error: ")
	feedback, isRefusal := strings.CutPrefix(failure, refusalNote)
	if isRefusal || state.Get("errorType").Text() == "permission.rejected" && !isRulesRefusal(feedback) {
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
