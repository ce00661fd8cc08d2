package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// notificationElements has the current name, and that of 2.0.
var notificationElements = []string{"task-notification", "agent-notification"}

func isNotification(text jsonv.Text) bool { return isWrappedIn(text, notificationElements...) }

// notification is the news that a command, an agent or a workflow has ended.
type notification struct {
	text, id, status, summary string
	state                     event.ProcessState
	exit                      event.Exit
	ofAgent                   bool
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
	elements, rest := cutElements(logged.Plain(), notificationElements...)
	for _, e := range elements {
		text := e.body
		n := notification{
			text:    text,
			id:      plainName(cmp.Or(tool.Element(text, "task-id"), tool.Element(text, "agent-id"))),
			status:  tool.Element(text, "status"),
			summary: tool.Element(text, "summary"),
			ofAgent: e.name == "agent-notification",
		}
		n.state = states[n.status]
		afterSubject := n.summary[strings.LastIndexByte(n.summary, '"')+1:]
		n.exit = parseExit(tool.Between(afterSubject, "exit code ", ") "))
		all = append(all, n)
	}
	if rest != "" {
		all = append(all, notification{text: rest})
	}
	return all
}

func decodeNotifications(r *store.Record, logged jsonv.Text) {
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

// usualSummary matches a summary that says no more than a notice's heading does.
var usualSummary = lazy.Regexp(`(?s)^(Monitor event: ".*"|.*" (completed|finished|stream ended|failed|` +
	`was stopped|was killed)( \(exit code -?\d+\)| with exit code -?\d+)?\.?)$`)

// words returns the body, after the summary if that says more, such as why a task failed.
func (n *notification) words() jsonv.Text {
	if usualSummary().MatchString(n.summary) {
		return n.body()
	}
	return jsonv.Join(jsonv.Escape(n.summary), n.body())
}

// body returns what a notification tells beyond which task it is about.
func (n *notification) body() jsonv.Text {
	var lines []jsonv.Text
	elements, rest := cutElements(n.text)
	for _, e := range elements {
		switch {
		case e.name == "result", e.name == "event":
			lines = append(lines, jsonv.Escape(e.words()))
		case !slices.Contains(taskElements, e.name):
			lines = append(lines, e.labelled())
		}
	}
	return jsonv.Join(append(lines, jsonv.Escape(rest))...)
}

// isOfProcess reports whether the task that has ended is a command or a monitor.
func (n *notification) isOfProcess() bool {
	return n.id != "" && n.state != "" && startsWithAny(n.summary, []string{"Background ", "Monitor "})
}

func (n *notification) notice() event.Event {
	e := event.Event{
		Kind:    event.Notice,
		ID:      jsonv.Text(n.id),
		Subject: jsonv.Escape(n.subject()),
		Verb:    "ended",
		Text:    n.words(),
		Style:   event.Quoted,
	}
	switch {
	case strings.HasPrefix(n.summary, "Monitor event"):
		return from(monitorSender, event.Event{Detail: e.Subject, Text: n.words()})
	case n.ofAgent, strings.HasPrefix(n.summary, "Agent "):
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
	case n.isOfProcess():
		e.Topic = event.ProcessEnd
		e.Title = "Process"
		e.Process = n.id
		e.Exit = n.exit
		e.Status = event.Status(n.state)
		e.HasOutput = strings.Contains(n.text, "<output-file>")
	default:
		return remark("Notification", jsonv.Join(jsonv.Escape(n.summary), n.body()))
	}
	return e
}
