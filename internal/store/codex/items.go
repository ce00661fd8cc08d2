package codex

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

func decodeItem(r *store.Record, item jsonv.Value, c *store.Context) {
	id := item.Get("id").Text()
	switch item.Get("type").Text() {
	case "UserMessage":
		addMessage(r, event.Prompt, "", item.Get("content"))
	case "AgentMessage":
		addMessage(r, event.Answer, id, item.Get("content"))
	case "Plan":
		addMessage(r, event.Answer, id, item.Get("text"))
	case "Reasoning":
		addMessage(r, event.Thought, id, item.Get("summary_text"), item.Get("raw_content"))
	case "CommandExecution":
		decodeCommand(r, id, item, c)
	case "FileChange":
		decodeFileChange(r, id, item)
	case "McpToolCall":
		if e := step(id); e.Nested {
			tool.Describe(&e, item.Get("server").Text()+"."+item.Get("tool").Text(), item.Get("arguments"))
			texts(&e, cmp.Or(item.Get("result", "content"), item.Get("error", "message")))
			e.Change, e.Status = event.ReplaceOutput, event.Status(item.Get("status").Text())
			r.Add(e)
		}
	case "CollabAgentToolCall":
		for agent := range item.Get("receiver_thread_ids").Items() {
			if item.Get("tool") == `"spawn_agent"` {
				linkAgent(r, id, agent)
			}
		}
	case "SubAgentActivity":
		decodeAgentActivity(r, id, item)
	}
}

// step starts the event for an item: an update of the call with its id, or a call of
// its own if a script made it.
func step(id jsonv.Text) event.Event {
	if id.HasPrefix("exec-") {
		return event.Event{Kind: event.Call, ID: id, Nested: true}
	}
	return event.Event{Kind: event.Update, ID: id}
}

func decodeCommand(r *store.Record, id jsonv.Text, item jsonv.Value, c *store.Context) {
	e := step(id)
	e.Title, e.ToolKind, e.Change, e.Status = "Bash", "execute", event.ReplaceOutput, event.Completed
	e.IsCommand = true
	var process, source jsonv.Text
	var duration jsonv.Value
	for key, value := range item.Members() {
		switch key {
		case "command":
			e.Subject = tool.Command(value)
		case "aggregated_output":
			e.Text = value.Text()
		case "exit_code":
			e.Exit = event.ExitOf(value)
		case "status":
			if value != `"completed"` {
				e.Status = event.Failed
			}
		case "process_id":
			process = value.Text()
		case "source":
			source = value.Text()
		case "duration":
			duration = value
		}
	}
	if e.Nested {
		e.Input = `{"command":` + e.Subject.Value() + "}"
	}
	switch {
	case source == "user_shell":
		e = event.Event{Kind: event.Notice, Topic: event.UserCommand, Title: "User ran", Subject: e.Subject, Text: e.Text}
	case c.Want == store.WantProcesses:
		r.Processes = append(r.Processes, endOf(r, process.Plain(), &e, true))
	case ranInBackground(r, id, process.Plain(), duration, c):
		e = endNotice(process.Plain(), &e)
		e.HasOutput = true
	}
	r.Add(e)
}

func decodeFileChange(r *store.Record, id jsonv.Text, item jsonv.Value) {
	e := step(id)
	var diffs []event.Diff
	for path, change := range item.Get("changes").Members() {
		diff := event.Diff{Path: path, Unified: change.Get("unified_diff").Text()}
		switch change.Get("type").Text() {
		case "add":
			diff.New, diff.Created = change.Get("content").Text(), true
		case "delete":
			diff.Old = change.Get("content").Text()
		}
		if moved := change.Get("move_path").Text(); moved != "" {
			diff.Unified = jsonv.Join("rename to "+moved, diff.Unified)
		}
		diffs = append(diffs, diff)
	}
	if diffs == nil {
		return
	}
	slices.SortFunc(diffs, func(a, b event.Diff) int { return strings.Compare(string(a.Path), string(b.Path)) })
	setDiffs(&e, diffs)
	if status := item.Get("status").Text(); status == "failed" || status == "declined" {
		e.Status, e.Change, e.Text = event.Failed, event.ReplaceOutput, item.Get("stderr").Text()
	} else if e.Nested {
		e.Status = event.Completed
	}
	r.Add(e)
}

func linkAgent(r *store.Record, call jsonv.Text, thread jsonv.Value) {
	if id := thread.Str(); isUUID(id) {
		r.Add(event.Event{Kind: event.Update, ID: call, Trajectory: event.AgentTrajectory(id)})
	}
}

func decodeAgentActivity(r *store.Record, id jsonv.Text, item jsonv.Value) {
	thread := item.Get("agent_thread_id")
	switch kind := item.Get("kind").Text(); {
	case kind == "started":
		linkAgent(r, id, thread)
	case isUUID(thread.Str()) && (kind == "completed" || kind == "interrupted"):
		r.Add(event.Event{Kind: event.Notice, Topic: event.AgentNews, Title: "Agent", Subject: item.Get("agent_path").Text(),
			Verb: "ended", Detail: kind, Trajectory: event.AgentTrajectory(thread.Str())})
	}
}
