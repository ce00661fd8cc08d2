package codex

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

func (d decoder) decodeItem(r *store.Record, start jsonv.Start, c store.Context) {
	kind := start.Get("type").Text()
	if kind == "CommandExecution" { // most of a rollout's bytes
		decodeCommand(r, start, c)
		return
	}
	item := start.Value()
	id := item.Get("id").Text()
	switch kind {
	case "UserMessage":
		e := event.Event{Kind: event.Prompt}
		addContent(&e, item.Get("content"))
		d.addPrompt(r, e, c)
	case "HookPrompt":
		r.Add(event.Event{Kind: event.Message, Title: hookSender, Text: textOf(item.Get("fragments"))})
	case "EnteredReviewMode":
		decodeReviewStart(r, item)
	case "ExitedReviewMode":
		decodeReviewEnd(r, item)
	case "AgentMessage":
		d.addAnswer(r, id, item.Get("content"))
	case "Plan":
		addMessage(r, event.Answer, id, item.Get("text"))
	case "Reasoning":
		addMessage(r, event.Thought, id, item.Get("summary_text"), item.Get("raw_content"))
	case "FileChange":
		decodeFileChange(r, id, item)
	case "McpToolCall":
		decodeMCPCall(r, id, item)
	case "CollabAgentToolCall":
		if item.Get("tool").Text() == "spawn_agent" {
			for thread := range item.Get("receiver_thread_ids").Items() {
				linkAgent(r, id, thread)
			}
		}
	case "SubAgentActivity":
		decodeAgentActivity(r, id, item)
	default:
		addUnrecognised(r, kind, item)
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

// command is the item that is logged when a command ends.
type command struct {
	event   event.Event
	process string
	byUser  bool       // it is the person's own "!" command
	lasted  event.Time // milliseconds

	isDeclined bool
}

func parseCommand(item jsonv.Start) command {
	cmd := command{event: step(item.Get("id").Text())}
	e := &cmd.event
	e.Title = "Bash"
	e.ToolKind = "execute"
	e.IsCommand = true
	e.Change = event.ReplaceOutput
	e.Status = event.Completed
	for key, value := range item.Members() {
		switch key {
		case "command":
			e.Subject = tool.Command(value)
		case "aggregated_output":
			e.Text = value.Text()
		case "exit_code":
			e.Exit = event.ExitOf(value)
		case "status":
			cmd.isDeclined = value.Text() == "declined"
			if value.Text() != "completed" {
				e.Status = event.Failed
			}
		case "process_id":
			cmd.process = value.Str()
		case "source":
			cmd.byUser = value.Text() == "user_shell"
		case "duration":
			cmd.lasted = event.Time(value.Get("secs").Int()*1000 + value.Get("nanos").Int()/1e6)
		}
	}
	if e.Nested {
		e.Input = `{"command":` + e.Subject.Value() + "}"
	}
	return cmd
}

func decodeCommand(r *store.Record, item jsonv.Start, c store.Context) {
	cmd := parseCommand(item)
	e := &cmd.event
	switch {
	case cmd.byUser:
		r.Add(tool.UserRan(e.Subject, e.Text))
	case !e.Nested && cmd.isDeclined: // the call's output says why
	case ranInBackground(&cmd, r.At, c):
		notice := endNotice(cmd.process, e)
		notice.Subject = e.Subject
		notice.Text = e.Text
		notice.HasOutput = true
		r.Add(notice)
	default:
		r.Add(*e)
	}
}

func decodeMCPCall(r *store.Record, id jsonv.Text, item jsonv.Value) {
	e := step(id)
	if e.Nested {
		tools.Describe(&e, item.Get("server").Text()+"."+item.Get("tool").Text(), item.Get("arguments"))
	}
	addContent(&e, cmp.Or(item.Get("result", "content"), item.Get("error", "message")))
	if structured := item.Get("result", "structuredContent"); e.Text == "" {
		e.Text = tool.Fields(structured, "")
	}
	e.Change = event.ReplaceOutput
	e.Status = event.Completed
	if hasFailed(jsonv.Start(item)) {
		e.Status = event.Failed
	}
	r.Add(e)
}

// hasFailed reads the outcome of an item, or of the legacy event that stands for one.
func hasFailed(item jsonv.Start) bool {
	for key, value := range item.Members() {
		switch key {
		case "status":
			return value.Text() == "failed" || value.Text() == "declined"
		case "success":
			return value == "false"
		case "result":
			if value.Get("isError").True() || value.Get("Ok", "isError").True() || value.Get("Err") != "" {
				return true
			}
		}
	}
	return false
}

func decodeFileChange(r *store.Record, id jsonv.Text, item jsonv.Value) {
	var diffs []event.Diff
	for path, change := range item.Get("changes").Members() {
		diffs = append(diffs, parseChange(path, change))
	}
	if diffs == nil {
		return
	}
	slices.SortFunc(diffs, func(a, b event.Diff) int { return cmp.Compare(a.Path, b.Path) })
	e := step(id)
	tool.SetDiffs(&e, diffs)
	switch {
	case !e.Nested: // the call's output ends it
	case hasFailed(jsonv.Start(item)):
		e.Status = event.Failed
		e.Change = event.ReplaceOutput
		e.Text = item.Get("stderr").Text()
	default:
		e.Status = event.Completed
	}
	r.Add(e)
}

func parseChange(path jsonv.Text, change jsonv.Value) event.Diff {
	diff := event.Diff{Path: path, Unified: change.Get("unified_diff").Text(), MovedTo: change.Get("move_path").Text()}
	switch change.Get("type").Text() {
	case "update":
		diff.Verbatim = change.Get("unified_diff").IsString()
	case "add":
		diff.Created = true
		diff.WholeFile = true
		diff.New = change.Get("content").Text()
	case "delete":
		diff.Deleted = true
		diff.WholeFile = change.Get("content").IsString()
		diff.Old = change.Get("content").Text()
	}
	return diff
}

func linkAgent(r *store.Record, callID jsonv.Text, thread jsonv.Value) {
	if id := thread.Str(); isUUID(id) {
		r.Add(event.Event{Kind: event.Update, ID: callID, Trajectory: event.AgentTrajectory(id)})
	}
}

func decodeAgentActivity(r *store.Record, callID jsonv.Text, item jsonv.Value) {
	thread := item.Get("agent_thread_id")
	switch kind := item.Get("kind").Text(); kind {
	case "started":
		linkAgent(r, callID, thread)
	case "completed", "interrupted":
		if id := thread.Str(); isUUID(id) {
			r.Add(event.Event{
				Kind: event.Notice, Topic: event.AgentNews, Title: "Agent", Subject: item.Get("agent_path").Text(),
				Verb: "ended", Detail: kind, Trajectory: event.AgentTrajectory(id),
			})
		}
	}
}
