package claude

import (
	"strconv"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store/tool"
)

const notificationTag = "<task-notification>"

// notification is the news that a command, an agent or a workflow has ended.
type notification struct {
	text, id, status, summary string
	state                     event.ProcessState
	exit                      event.Exit
}

// states has the state of a process for each status of a task that has ended.
var states = map[string]event.ProcessState{
	"completed": event.ProcessExited,
	"failed":    event.ProcessFailed,
	"killed":    event.ProcessKilled,
	"stopped":   event.ProcessLost,
}

func parseExit(digits string) event.Exit {
	code, err := strconv.ParseInt(digits, 10, 64)
	return event.Exit{Code: code, Known: err == nil}
}

func parseNotifications(logged jsonv.Text) []notification {
	if logged == "" {
		return nil
	}
	var all []notification
	for _, text := range strings.Split(logged.Plain(), notificationTag)[1:] {
		n := notification{
			text:    text,
			id:      plainName(tool.Element(text, "task-id")),
			status:  tool.Element(text, "status"),
			summary: tool.Element(text, "summary"),
		}
		n.state = states[n.status]
		afterSubject := n.summary[strings.LastIndexByte(n.summary, '"')+1:]
		n.exit = parseExit(tool.Between(afterSubject, "exit code ", ") "))
		all = append(all, n)
	}
	return all
}

func decodeNotifications(r *decode.Record, logged jsonv.Text) {
	for _, n := range parseNotifications(logged) {
		r.Add(n.notice())
	}
}

// subject returns what the summary has in quotes.
func (n *notification) subject() string {
	first := strings.IndexByte(n.summary, '"')
	last := strings.LastIndexByte(n.summary, '"')
	if first == last {
		return ""
	}
	return n.summary[first+1 : last]
}

func (n *notification) notice() event.Event {
	e := event.Event{
		Kind:    event.Notice,
		ID:      jsonv.Text(n.id),
		Subject: jsonv.Escape(n.subject()),
		Verb:    "ended",
		Text:    jsonv.Escape(tool.Element(n.text, "result")),
		Style:   event.Quoted,
	}
	switch {
	case strings.HasPrefix(n.summary, "Agent "):
		e.Topic = event.AgentNews
		e.Title = "Agent"
		e.Detail = jsonv.Escape(n.status)
		e.Trajectory = event.AgentTrajectory(n.id)
		e.ID = "" // one agent may end many times
	case strings.HasPrefix(n.summary, "Dynamic workflow "):
		e.Topic = event.AgentNews
		e.Title = "Workflow"
		e.Detail = jsonv.Escape(n.status)
		e.Trajectory = event.RunTrajectory(plainName(tool.Between(n.text, runsDir+"/", "/")))
	case strings.HasPrefix(n.summary, "Background ") && n.state != "":
		e.Topic = event.ProcessEnd
		e.Title = "Process"
		e.Process = n.id
		e.Exit = n.exit
		e.Status = event.Status(n.state)
		e.HasOutput = strings.Contains(n.text, "<output-file>")
	default:
		return event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Notification", Text: jsonv.Escape(n.text)}
	}
	return e
}
