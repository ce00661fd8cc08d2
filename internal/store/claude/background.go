package claude

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store/tool"
)

// backgrounded is a command that goes on after its result.
type backgrounded struct {
	id, origin, outputFile string
}

// announcements are how a result's last line says that its command goes on.
var announcements = []struct{ start, beforeID, origin string }{
	{"Command running in background", "ID: ", "background"},
	{"Command did not complete", "background (ID: ", "auto_backgrounded"},
	{"Command was manually backgrounded", "ID: ", "user_backgrounded"},
}

// cutBackgrounded returns the command that a result leaves running, whose id is "" if
// there is none, and the output without the announcement.
func cutBackgrounded(output jsonv.Text, d *details) (backgrounded, jsonv.Text) {
	const announcementBytes = 2 << 10
	tail := output.Tail(announcementBytes)
	isCertain := d.taskID != ""
	if !isCertain && !strings.Contains(string(tail), "ackground") {
		return backgrounded{}, output
	}
	command := backgrounded{id: d.taskID.Plain(), origin: "background", outputFile: d.outputFile.Plain()}
	before, announced, found := cutAnnouncement(tail.Plain(), isCertain)
	if found {
		command.id = cmp.Or(command.id, announced.id)
		command.origin = announced.origin
		command.outputFile = cmp.Or(command.outputFile, announced.outputFile)
	}
	command.id = plainName(command.id)
	if found && command.id != "" {
		output = output[:len(output)-len(tail)] + jsonv.Escape(before)
	}
	switch {
	case d.timedOut:
		command.origin = "auto_backgrounded"
	case d.byUser:
		command.origin = "user_backgrounded"
	}
	return command, output
}

// cutAnnouncement takes one only from the last line, unless it is certain that there is one.
func cutAnnouncement(text string, isCertain bool) (before string, command backgrounded, found bool) {
	text = "\n" + text
	for _, a := range announcements {
		at := strings.LastIndex(text, "\n"+a.start)
		if at < 0 {
			continue
		}
		announcement := text[at:]
		isLastLine := !strings.Contains(strings.TrimSpace(announcement), "\n")
		if !isCertain && !isLastLine {
			continue
		}
		command = backgrounded{id: tool.Between(announcement, a.beforeID, ".) \n"), origin: a.origin}
		if file, _, named := strings.Cut(tool.Between(announcement, "written to: ", "\n"), ".output"); named {
			command.outputFile = file + ".output"
		}
		return strings.TrimPrefix(text[:at], "\n"), command, true
	}
	return "", backgrounded{}, false
}

const (
	monitorStart  = "Monitor started (task "
	monitorOrigin = "monitor"
)

// monitorIn returns the task id of the monitor that a result announces, or "". A monitor is
// a background command whose lines of output the agent is told of.
func monitorIn(result *block) string {
	for part := range blocksOf(result.content) {
		if part.text.HasPrefix(monitorStart) {
			return plainName(tool.Between(part.text.Plain(), monitorStart, ",)"))
		}
	}
	return ""
}
