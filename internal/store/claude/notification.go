package claude

import (
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

const notificationTag = "<task-notification>"

// notification is the news that a command, an agent or a workflow has ended.
type notification struct {
	text, id, status, summary string
	state                     event.ProcessState
	exit                      event.Exit
}

// decodeNotification shows one that was only queued when it is delivered, unless the
// client's exit caused it.
func decodeNotification(r *store.Record, text string, c *store.Context, delivered bool) {
	for _, news := range strings.Split(text, notificationTag)[1:] {
		n := notification{text: news, id: plainName(tool.Element(news, "task-id")), status: tool.Element(news, "status"), summary: tool.Element(news, "summary")}
		n.state, n.exit = states[n.status], parseExit(tool.Between(n.summary[strings.LastIndexByte(n.summary, '"')+1:], "exit code ", ") "))
		switch {
		case c.Want == store.WantProcesses && n.state != "":
			r.Processes = append(r.Processes, n.end(r.At))
		case delivered || n.state == event.ProcessKilled:
			r.Add(n.notice())
		}
	}
}

// end is harmless for a task that is no process, which has no row.
func (n *notification) end(at event.Time) event.ProcessChange {
	end := event.Process{TaskID: n.id, State: n.state, Exit: n.exit, EndedAt: at, Detail: strings.Clone(n.summary),
		OutputFile: strings.Clone(tool.Element(n.text, "output-file"))}
	if n.state == event.ProcessKilled || n.state == event.ProcessLost {
		end.Reason = "harness_exit"
	}
	return event.ProcessChange{Op: event.EndProcess, Process: end}
}

func (n *notification) notice() event.Event {
	e := event.Event{Kind: event.Notice, Verb: "ended", ID: jsonv.Text(n.id), Text: jsonv.Escape(tool.Element(n.text, "result")), Style: event.Quoted}
	if first, last := strings.IndexByte(n.summary, '"'), strings.LastIndexByte(n.summary, '"'); first < last {
		e.Subject = jsonv.Escape(n.summary[first+1 : last])
	}
	switch {
	case strings.HasPrefix(n.summary, "Agent "): // one agent may end many times, so it has no ID
		e.Topic, e.Title, e.Trajectory.ID, e.ID, e.Detail = event.AgentNews, "Agent", n.id, "", jsonv.Escape(n.status)
	case strings.HasPrefix(n.summary, "Dynamic workflow "):
		e.Topic, e.Title, e.Detail = event.AgentNews, "Workflow", jsonv.Escape(n.status)
		e.Trajectory = event.RunTrajectory(plainName(tool.Between(n.text, runsDir+"/", "/")))
	case strings.HasPrefix(n.summary, "Background ") && n.state != "":
		e.Topic, e.Title, e.Process, e.Exit, e.Status = event.ProcessEnd, "Process", n.id, n.exit, event.Status(n.state)
		e.HasOutput = strings.Contains(n.text, "<output-file>")
	default:
		e = event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Notification", Text: jsonv.Escape(n.text)}
	}
	return e
}
