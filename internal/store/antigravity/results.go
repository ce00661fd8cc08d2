package antigravity

import (
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

const createdAt, completedAt = "Created At: ", "Completed At: "

// withoutTimes drops the two lines that every result opens with.
func withoutTimes(content string) string {
	for _, label := range []string{createdAt, completedAt} {
		if strings.HasPrefix(content, label) {
			_, content, _ = strings.Cut(content, "\n")
		}
	}
	return content
}

func statusOf(status jsonv.Value) event.Status {
	if status.Text() == "ERROR" {
		return event.Failed
	}
	return event.Completed
}

func (decoder) result(r *store.Record, _ store.Line, c store.Context) {
	text := withoutTimes(r.Member("content").Str())
	e := r.Add(event.Event{Kind: event.Update, ID: stepOf(r), Status: statusOf(r.Member("status")), Change: event.ReplaceOutput})
	call := callOf(r, c)
	name := call.Get("name").Text()
	if found := editResult().FindStringSubmatch(text); found != nil && tools[name].Kind == "edit" {
		// These hunks are not exact: they take the end of a file for one more, empty line.
		e.Diffs = []event.Diff{{Path: argumentsOf(call).Get("TargetFile").Text(), Unified: jsonv.Escape(found[1])}}
		text = text[len(found[0]):]
	}
	if name == runCommand {
		e.Process = startedTask(text)
		text, e.Exit = commandOutput(text)
	}
	if e.Exit.Code != 0 {
		e.Status = event.Failed
	}
	if name == "ask_question" && strings.HasPrefix(text, "A1:") {
		r.Add(event.Event{Kind: event.Prompt, Arrival: event.AsAnswer, Text: jsonv.Escape(text)})
		return
	}
	e.Text = jsonv.Escape(text)
	if name == "invoke_subagent" {
		addStartedAgents(r, text)
	}
}

const editStart, editEnd = "The following changes were made by the ", "Please note that the above snippet only shows"

var editResult = lazy.Regexp(`^` + editStart + `.*\n\[diff_block_start\]\n((?s:.*?\n))\[diff_block_end\]\s*(?:` + editEnd + `.*\s*)?`)

const exitStart = "The command "

// exitLine is indented with tabs in older releases, as is the first line of output after it.
var exitLine = lazy.Regexp(`^\s*` + exitStart +
	`(?:completed successfully\.|(?:failed with exit code:|exited with code) (-?\d+)\.?)(?:\n|$)(?:\t{4}Output:\n\t{4}|Output:\n)?`)

func commandOutput(text string) (output string, exit event.Exit) {
	found := exitLine().FindStringSubmatch(text)
	if found == nil {
		return text, event.Exit{}
	}
	code, _ := strconv.ParseInt(found[1], 10, 64)
	return text[len(found[0]):], event.Exit{Code: code, Known: true}
}

var conversationID = lazy.Regexp(`"conversationId":\s*"([\w-]+)"`)

func addStartedAgents(r *store.Record, result string) {
	for _, found := range conversationID().FindAllStringSubmatch(result, -1) {
		started := r.Add(tool.Notice(event.AgentNews, "Agent started", ""))
		started.StartsAgent = true
		started.Trajectory = event.AgentTrajectory(found[1])
	}
}

// message is what a subagent, a background task or the client says to the agent.
type message struct{ sender, text string }

var messageHeader = lazy.Regexp(`<SYSTEM_MESSAGE>\s*\[Message\] timestamp=\S+ sender=(\S+) priority=\S+ content=`)

// messageIn leaves several messages in one step as they are, so that none is given to another's sender.
func messageIn(content string) message {
	found := messageHeader().FindStringSubmatchIndex(content)
	if found == nil || strings.Contains(content[found[1]:], "\n[Message] timestamp=") {
		return message{sender: "system", text: content}
	}
	text := strings.TrimSuffix(strings.TrimSpace(content[found[1]:]), "</SYSTEM_MESSAGE>")
	return message{content[found[2]:found[3]], strings.TrimSpace(text)}
}

func (decoder) message(r *store.Record, _ store.Line, _ store.Context) {
	m := messageIn(r.Member("content").Str())
	text := jsonv.Escape(m.text)
	switch end, isEnd := m.taskEnd(); {
	case isEnd:
		r.Add(end.notice())
	case m.task() != "":
		r.Add(tool.Notice(event.Remark, "From "+jsonv.Escape(m.task()), text))
	case m.sender == "system":
		r.Add(tool.Notice(event.Remark, "System", text))
	default:
		r.Add(event.Event{Kind: event.Message, Title: "agent " + jsonv.Escape(m.sender), Text: text})
	}
}
