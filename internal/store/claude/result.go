package claude

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// details is what matters of toolUseResult, which agents' files and old copies lack.
type details struct {
	patch, content, todos    jsonv.Value
	path, agent, run, status jsonv.Text
	taskID, outputFile       jsonv.Text
	timedOut, byUser         bool
}

func (d *details) parse(result jsonv.Value) {
	for key, value := range result.Members() {
		switch key {
		case "structuredPatch":
			d.patch = value
		case "filePath":
			d.path = value.Text()
		case "content":
			d.content = value
		case "newTodos":
			d.todos = value
		case "agentId":
			d.agent = value.Text()
		case "resumedAgentId":
			d.agent, d.status = value.Text(), launched
		case "runId":
			d.run = value.Text()
		case "status":
			d.status = value.Text()
		case "backgroundTaskId":
			d.taskID = value.Text()
		case "backgroundOutputPath":
			d.outputFile = value.Text()
		case "timedOutAfterMs":
			d.timedOut = true
		case "backgroundedByUser":
			d.byUser = value.True()
		}
	}
}

const launched = "async_launched"

// decodeResult makes a tool result read the same with or without its call at hand.
// What the client tells the model around the result is left out.
func decodeResult(r *store.Record, l *line, b *block, c *store.Context) {
	e := event.Event{Kind: event.Update, ID: b.id, Status: event.Completed, Change: event.ReplaceOutput}
	for part := range blocksOf(b.content) {
		part.addTo(&e)
	}
	e.Text = withoutTrailingReminder(e.Text)
	var d details
	d.parse(l.result)
	switch {
	case b.failed:
		e.Status = event.Failed
		decodeFailure(&e)
	case d.patch.IsArray():
		if e.Text = ""; !d.patch.IsEmpty() {
			e.Diffs = []event.Diff{{Path: d.path, Unified: unified(d.patch)}}
		}
	case d.todos != "":
		e.Text = ""
	case d.run != "":
		e.Trajectory, e.Text = event.RunTrajectory(plainName(d.run.Plain())), ""
	case d.agent != "" || d.status == "completed" && d.content.IsArray() || !l.result.IsObject() && isAgentReport(e.Text):
		decodeAgentResult(&e, &d)
	default:
		decodeTaskResult(r, &e, &d, l, c)
	}
	if e.Text.HasPrefix("<" + persistedTag + ">") {
		decodePersisted(&e)
	}
	r.Add(e)
}

func withoutTrailingReminder(text jsonv.Text) jsonv.Text {
	if !text.HasSuffix("</system-reminder>") {
		return text
	}
	plain := text.Plain()
	if at := strings.LastIndex(plain, "\n\n<system-reminder>"); at > 0 {
		return jsonv.Escape(plain[:at])
	}
	return text
}

func decodeFailure(e *event.Event) {
	if rest, ok := strings.CutPrefix(string(e.Text), "Exit code "); ok {
		digits, output, _ := strings.Cut(rest, `\n`)
		if code, err := strconv.ParseInt(digits, 10, 64); err == nil {
			e.Exit, e.Text = event.Exit{Code: code, Known: true}, jsonv.Text(output)
		}
	} else if e.Text.HasPrefix("<tool_use_error>") {
		e.Text = jsonv.Escape(tool.Element(e.Text.Plain(), "tool_use_error"))
	}
}

func unified(hunks jsonv.Value) jsonv.Text {
	diff := make([]byte, 0, len(hunks))
	for hunk := range hunks.Items() {
		diff = fmt.Appendf(diff, `@@ -%d,%d +%d,%d @@\n`,
			hunk.Get("oldStart").Int(), hunk.Get("oldLines").Int(), hunk.Get("newStart").Int(), hunk.Get("newLines").Int())
		for line := range hunk.Get("lines").Items() {
			diff = append(append(diff, line.Text()...), `\n`...)
		}
	}
	return jsonv.Text(diff)
}

const (
	handBack    = "[Subagent hand-back]"
	asyncLaunch = "Async agent launched"
)

func isAgentReport(text jsonv.Text) bool {
	return text.HasPrefix(asyncLaunch) || text.HasSuffix("</usage>") && strings.Contains(string(text), "agentId: ")
}

func decodeAgentResult(e *event.Event, d *details) {
	e.Style, e.Trajectory.ID = event.Quoted, plainName(d.agent.Plain())
	report := e.Text.Plain()
	if at := strings.LastIndex(report, "\nagentId: "); at >= 0 {
		e.Trajectory.ID, report = cmp.Or(e.Trajectory.ID, plainName(tool.Between(report[at:], "agentId: ", " \n"))), report[:at]
	}
	switch _, framed, isFramed := strings.Cut(report, handBack); {
	case d.status == launched || strings.HasPrefix(report, asyncLaunch):
		e.Text = ""
	case d.content.IsArray():
		e.Text = ""
		for part := range blocksOf(d.content) {
			part.addTo(e)
		}
	case isFramed:
		_, report, _ = strings.Cut(framed, "\n  ")
		e.Text = unindent(report)
	default:
		e.Text = jsonv.Escape(report)
	}
}

func plainName(id string) string {
	if !safeopen.IsPlainName(id) {
		return ""
	}
	return strings.Clone(id)
}

const persistedTag, persistedMarker = "persisted-output", "Full output saved to: "

// decodePersisted keeps the preview of an output that went to a side file. The
// recorded path is stale once a store moves, so only its last three names count.
func decodePersisted(e *event.Event) {
	text := tool.Element(e.Text.Plain(), persistedTag)
	names := strings.Split(strings.TrimSpace(tool.Between(text, persistedMarker, "\n")), "/")
	if len(names) < 3 {
		return
	}
	session, folder, file := names[len(names)-3], names[len(names)-2], names[len(names)-1]
	extension := path.Ext(file)
	if !safeopen.IsPlainName(session) || folder != "tool-results" || extension != ".txt" && extension != ".json" ||
		!safeopen.IsPlainName(strings.TrimSuffix(file, extension)) {
		return
	}
	e.SideFile = path.Join(session, folder, file)
	if _, preview, ok := strings.Cut(text, "):\n"); ok {
		e.Text = jsonv.Escape(preview)
	}
}

func (d *decoder) Persisted(name string) (string, error) {
	file, err := d.project.root.OpenSole(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return file.ReadAll(ndjson.MaxWholeLine)
}
