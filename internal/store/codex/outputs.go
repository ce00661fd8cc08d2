package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// output is a response item that answers a call.
type output struct {
	// preamble is what the client wrote before the tool's own output.
	preamble string
	name     jsonv.Text // of its tool, which few outputs have
	event    event.Event
}

func decodeOutput(r *store.Record, l store.Line, c store.Context) {
	out := parseOutput(l.Body)
	if out.name == "goal_objective" {
		decodeGoalReminder(r, out.event.Text, c)
		return
	}
	earlier := callBefore(out.event.ID, c)
	if earlier.item == "McpToolCall" || earlier.item == "CommandExecution" && out.speaksOfProcess() {
		return // the item has the same output, less truncated
	}
	if earlier.hasFailed {
		out.event.Status = event.Failed
	}
	answers := out.interpret(&earlier.call)
	news := newsIn(&out, &earlier)
	if len(news.started) > 0 {
		out.event.Process = news.started[len(news.started)-1]
	}
	r.Add(out.event)
	r.Events = append(r.Events, answers...)
	if news.ended != "" && !isPaginated(r) { // in a paginated rollout an item says so
		r.Add(endNotice(news.ended, &out.event))
	}
}

// interpret makes the JSON that the client's own tools return readable. It takes out, and
// returns, what the person answered.
func (o *output) interpret(asked *call) (answers []event.Event) {
	e := &o.event
	if !e.Text.HasPrefix("{") {
		return nil
	}
	result, isObject := jsonv.Object(e.Text.Plain())
	if !isObject {
		return nil
	}
	switch asked.name {
	case "request_user_input":
		answers = answersIn(result.Get("answers"), asked.input.Get("questions"))
		if answers != nil {
			e.Text = ""
		}
	case "wait_agent":
		e.Text = waitText(result)
	case "spawn_agent", "send_input", "close_agent", "resume_agent":
		e.Text = tool.Fields(result, "")
	case "update_goal":
		if status := result.Get("goal", "status").Text(); status != "" {
			e.Text = jsonv.Join("The goal is "+status+".", result.Get("completionBudgetReport").Text())
		}
	}
	return answers
}

const patchSuccess = "Success. Updated the following files"

func parseOutput(payload jsonv.Value) output {
	out := output{event: event.Event{Kind: event.Update, Status: event.Completed, Change: event.ReplaceOutput}}
	e := &out.event
	var logged jsonv.Value
	for key, value := range payload.Members() {
		switch key {
		case "call_id":
			e.ID = value.Text()
		case "name":
			out.name = value.Text()
		case "output":
			logged = value
		}
	}
	addContent(e, cmp.Or(logged.Get("content"), logged))
	if e.Text.HasPrefix(`{"output":`) {
		unwrap(e)
	} else {
		out.preamble, e.Text = cutPreamble(e.Text)
		e.Exit = exitIn(out.preamble)
	}
	if out.hasFailed() {
		e.Status = event.Failed
	} else if e.Text.HasPrefix(patchSuccess) {
		e.Text = "" // the diffs say so
	}
	return out
}

func (o *output) hasFailed() bool {
	return o.event.Exit.Code != 0 ||
		strings.HasPrefix(o.preamble, "Script failed") ||
		o.preamble == "" && slices.ContainsFunc(failureStarts, o.event.Text.HasPrefix)
}

// failureStarts is how the client says that it did not run a call, which may then have no item.
var failureStarts = []string{
	"apply_patch verification failed", "patch rejected", "exec_command failed", "exec command rejected",
	"write_stdin failed", "failed to parse function arguments", "unsupported call",
}

// unwrap reads an output of release 0.46 or before, which is JSON in a string.
func unwrap(e *event.Event) {
	wrapper, isObject := jsonv.Object(e.Text.Plain())
	if isObject {
		e.Text = wrapper.Get("output").Text()
		e.Exit = event.ExitOf(wrapper.Get("metadata", "exit_code"))
	}
}

var preambleStarts = []string{"Chunk ID:", "Exit code:", "Wall time", "Script "}

func cutPreamble(text jsonv.Text) (preamble string, rest jsonv.Text) {
	const longest, end = 512, `\nOutput:`
	if !slices.ContainsFunc(preambleStarts, text.HasPrefix) {
		return "", text
	}
	size := strings.Index(string(text.Head(longest)), end)
	if size < 0 {
		return "", text
	}
	after := string(text[size+len(end):])
	return text[:size].Plain(), jsonv.Text(strings.TrimPrefix(after, `\n`))
}

func exitIn(preamble string) event.Exit {
	digits := cmp.Or(tool.Between(preamble, "exited with code ", "\n"), tool.Between(preamble, "Exit code: ", "\n"))
	code, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return event.Exit{}
	}
	return event.Exit{Code: code, Known: true}
}
