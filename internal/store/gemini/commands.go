package gemini

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

func decodeCommandResult(e *event.Event, c *call, isMasked bool) {
	if pid := backgroundPID(e.Text); pid != "" {
		e.Process = pid
		e.HasOutput = true
		if e.Text.HasSuffix("Press Ctrl+B to view.") {
			e.Text = ""
		}
		return
	}
	cutCommandFields(e)
	if e.Exit.Code != 0 { // the client calls it a success
		e.Status = event.Failed
	}
	// The screen's copy of a long output is often whole, and outlasts the side file.
	if shown := c.display.Text(); isMasked && shown != "" || e.SideFile != "" && len(shown) > len(e.Text) {
		e.Text = shown
	}
	if printed := printedBeforeCancel(c); printed != e.Text {
		e.AddText(printed)
	}
}

// cutCommandFields leaves a command's output, without the fields that the client puts around it.
func cutCommandFields(e *event.Event) {
	text := string(e.Text)
	if strings.HasPrefix(text, "Command: ") { // in old releases
		_, text, _ = strings.Cut(text, `\nDirectory: `)
		_, text, _ = strings.Cut(text, `\n`)
	}
	text, isOutput := strings.CutPrefix(text, "Output: ")
	if !isOutput {
		return
	}
	output := jsonv.Text(text)
	var remarks []jsonv.Text
	fields := map[string]string{}
	for _, name := range []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: "} {
		before, last := cutLastLine(output)
		value, isField := strings.CutPrefix(string(last), name)
		// A last line such as "Error: no tests" is as likely the command's own.
		if !isField || last == output || name == "Error: " && value != "(none)" {
			continue
		}
		output = before
		if value == "(none)" || value == "0" && name == "Signal: " {
			continue
		}
		fields[name] = value
		if name == "Background PIDs: " || name == "Signal: " {
			remarks = append(remarks, last)
		}
	}
	if output == "(empty)" {
		output = ""
	}
	e.Text = jsonv.Join(slices.Insert(remarks, 0, output)...)
	e.Exit = event.ExitOf(jsonv.Prefix(fields["Exit Code: "]))
	if len(fields) == 1 && fields["Process Group PGID: "] != "" { // newer releases leave out a 0
		e.Exit.Known = true
	}
}

// backgroundPID returns the pid of a command that has gone to the background, or "".
func backgroundPID(result jsonv.Text) string {
	if !result.HasPrefix("Command moved to background") && !result.HasPrefix("Command is running in background") {
		return ""
	}
	return number(tool.Between(string(result), "PID: ", `).\ `))
}

// number returns a text in memory of its own if it is all digits, and else "".
func number(text string) string {
	if _, err := strconv.ParseUint(text, 10, 32); err != nil {
		return ""
	}
	return strings.Clone(text)
}

var processHints = store.Hints("background")

// extractProcesses does not look for earlier copies: a row is not harmed by a repeated change.
func extractProcesses(changes []event.ProcessChange, r *store.Record, _ store.Context) []event.ProcessChange {
	l := lineOf(r.Members())
	for _, c := range callsOf(&l) {
		var result event.Event
		readResponse(&result, &c)
		text := unwrapped(result.Text)
		if c.name == "list_background_processes" {
			changes = appendListedEnds(changes, text.Plain(), c.at)
		}
		pid := backgroundPID(text)
		if c.name != shellTool || pid == "" {
			continue
		}
		start := event.Process{
			ID:         pid,
			TaskID:     pid,
			ToolCallID: c.id.Clone().Plain(),
			Harness:    "gemini",
			Command:    c.args.Get("command").Copy(),
			StartedAt:  l.at,
			State:      event.ProcessUnknown,
		}
		changes = append(changes, event.ProcessChange{Op: event.StartProcess, At: c.at, Process: start})
	}
	return changes
}

// appendListedEnds reads entries such as "- [PID 7] EXITED: `make` (Exit Code: 2)".
func appendListedEnds(changes []event.ProcessChange, listing string, at event.Time) []event.ProcessChange {
	for entry := range strings.SplitSeq("\n"+listing, "\n- [PID ") {
		pid, rest, hasExited := strings.Cut(entry, "] EXITED: ")
		if !hasExited || number(pid) == "" {
			continue
		}
		afterCommand := rest[strings.LastIndexByte(rest, '`')+1:]
		end := event.Process{TaskID: number(pid), State: event.ProcessExited, EndedAt: at}
		end.Exit = event.ExitOf(jsonv.Prefix(tool.Between(afterCommand, "(Exit Code: ", ")")))
		if end.Exit.Code != 0 {
			end.State = event.ProcessFailed
		}
		changes = append(changes, event.ProcessChange{Op: event.EndProcess, At: at, Process: end})
	}
	return changes
}

var errReusedPID = errors.New("its log was written much later, perhaps by another process with the same pid")

// openProcessLog opens a background command's log. That is named by the pid alone, so a
// later command may have taken it over.
func (d *decoder) openProcessLog(p *event.Process) (*safeopen.File, error) {
	file, err := d.root.Open(projectsDir + "/background-processes/background-" + p.TaskID + ".log")
	if err != nil {
		return nil, err
	}
	latest := p.StartedAt.UTC().Add(24 * time.Hour)
	if p.EndedAt != 0 {
		latest = p.EndedAt.UTC().Add(time.Minute)
	}
	if time.Unix(0, file.Stamp.Modified).After(latest) {
		file.Close()
		return nil, errReusedPID
	}
	return file, nil
}
