package gemini

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// isSynthetic reports whether a reply is the client's own, or is in a batch (see copies.go).
func (l *line) isSynthetic() bool { return l.model == "" && l.content.IsArray() && l.calls == "" }

// decodeReply shows what a reply has gained since it was last logged.
func (d *decoder) decodeReply(r *store.Record, l *line, c store.Context) {
	if l.isSynthetic() {
		if d.originOf(r, l, c) == loaded {
			decodeLoadedReply(r, l)
		}
		return
	}
	before := previousCopy(l, c)
	shownThoughts := slices.Collect(before.thoughts.Items())
	for thought := range l.thoughts.Items() {
		if !slices.Contains(shownThoughts, thought) {
			addThought(r, l.id, thought)
		}
	}
	if before.id == "" || contentOf(l.content) != contentOf(before.content) {
		addAnswer(r, l)
	}
	shownCalls := callsOf(&before)
	for _, now := range callsOf(l) {
		at := slices.IndexFunc(shownCalls, func(shown call) bool { return shown.id == now.id })
		if at < 0 {
			decodeCall(r, &now)
			decodeProgress(r, &now, &call{})
		} else {
			decodeProgress(r, &now, &shownCalls[at])
		}
		r.At = max(r.At, now.at)
	}
}

func addThought(r *store.Record, id jsonv.Text, thought jsonv.Value) {
	text := thought.Get("description").Text()
	if subject := thought.Get("subject").Text(); subject != "" {
		text = "**" + subject + "** " + text
	}
	if text != "" {
		r.Add(event.Event{Kind: event.Thought, ID: id, Text: text})
	}
}

func addAnswer(r *store.Record, l *line) {
	answer := event.Event{Kind: event.Answer, ID: l.id, Text: contentOf(l.content)}
	for part := range l.content.Items() {
		attach(&answer, part)
	}
	if answer.Text != "" || answer.Attachments != nil {
		r.Add(answer)
	}
}

// decodeLoadedReply reads a reply in the form that the model is sent, where the log has no other.
func decodeLoadedReply(r *store.Record, l *line) {
	if store.Matches(placeholders, contentOf(l.content).Plain()) {
		return
	}
	addAnswer(r, l)
	for part := range l.content.Items() {
		if called := part.Get("functionCall"); called != "" {
			decodeCall(r, new(parseCall(called)))
		}
	}
}

// call is an entry of a reply's toolCalls.
type call struct {
	id, name, status, agent jsonv.Text
	at                      event.Time
	args, result, display   jsonv.Value
}

func callsOf(l *line) []call {
	var calls []call
	for entry := range l.calls.Items() {
		calls = append(calls, parseCall(entry))
	}
	return calls
}

func parseCall(entry jsonv.Value) call {
	var c call
	for key, value := range entry.Members() {
		switch key {
		case "id":
			c.id = value.Text()
		case "name":
			c.name = value.Text()
		case "status":
			c.status = value.Text()
		case "agentId":
			c.agent = value.Text()
		case "timestamp":
			c.at = event.ParseTime(value.Text())
		case "args":
			c.args = value
		case "result":
			c.result = value
		case "resultDisplay":
			c.display = value
		}
	}
	return c
}

func (c *call) hasEnded() bool {
	return c.result.IsSet() || c.status == "success" || c.status == "error" || c.status == "cancelled"
}

// The tools that need more than a form.
const (
	shellTool  = "run_shell_command"
	planTool   = "write_todos"
	answerTool = "complete_task"
)

var tools = tool.Table{
	shellTool:    tool.Bash,
	"read_file":  {Title: "Read", Kind: "read", Subject: tool.Keys("file_path", "absolute_path"), Rest: tool.OtherFields},
	"write_file": tool.Write,
	"replace":    {Title: "Edit", Kind: "edit", Subject: tool.PathKeys, Rest: describeReplacement},
	planTool:     {Title: "Plan", Kind: "think", Rest: describeTodos},

	"invoke_agent":   {Title: "Agent", Kind: "think", Subject: tool.Keys("agent_name"), Rest: tool.Agent.Rest},
	"ask_user":       tool.Questions,
	"exit_plan_mode": {Kind: "switch_mode", AsksPerson: true},

	"glob":                {Title: "Glob", Kind: "search"},
	"grep_search":         {Title: "Grep", Kind: "search"},
	"search_file_content": {Title: "Grep", Kind: "search"},
	"list_directory":      {Kind: "search", Subject: tool.Keys("dir_path", "path"), Rest: tool.OtherFields},
	"google_web_search":   {Title: "WebSearch", Kind: "fetch"},
	"web_fetch":           {Title: "WebFetch", Kind: "fetch"},
}

func describeReplacement(e *event.Event, input jsonv.Value) {
	tool.Edit.Rest(e, input)
	e.Detail = input.Get("instruction").Text()
}

func describeTodos(e *event.Event, input jsonv.Value) {
	for todo := range input.Get("todos").Items() {
		status := event.Status(todo.Get("status").Text())
		e.Steps = append(e.Steps, event.Step{Text: todo.Get("description").Text(), Status: status})
	}
}

func decodeCall(r *store.Record, c *call) {
	e := r.Add(event.Event{Kind: event.Call, ID: c.id, Status: event.Running})
	tools.Describe(e, c.name, c.args)
	if answer := answerIn(c); answer != "" {
		e.Body = ""
		r.Add(event.Event{Kind: event.Answer, ID: c.id, Text: answer})
	}
}

// answerIn returns the answer that an agent hands to its parent, or "" for any other call.
func answerIn(c *call) jsonv.Text {
	if c.name != answerTool {
		return ""
	}
	members := c.args.AppendMembers(nil)
	if len(members) != 1 {
		return ""
	}
	result := members[0].Value
	response := result.Get("response").Text()
	return cmp.Or(result.Text(), jsonv.Join(response, tool.Fields(result, response)))
}
