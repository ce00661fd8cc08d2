package gemini

import (
	"cmp"
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decodeProgress shows how a call has changed since it was last logged.
func decodeProgress(r *store.Record, now, before *call) {
	if now.hasEnded() && !before.hasEnded() {
		decodeResult(r, now)
		return
	}
	if before.display.IsSet() {
		return
	}
	if printed := printedBeforeCancel(now); printed != "" {
		r.Add(event.Event{Kind: event.Update, ID: now.id, Change: event.AppendOutput, Text: `\n` + printed})
	}
}

// printedBeforeCancel returns the output of a cancelled command, which only the screen's copy has.
func printedBeforeCancel(c *call) jsonv.Text {
	if c.status != "cancelled" || c.name != shellTool {
		return ""
	}
	rows := []jsonv.Text{c.display.Text()}
	for row := range c.display.Items() {
		var cells strings.Builder
		for cell := range row.Items() {
			cells.WriteString(string(cell.Get("text").Text()))
		}
		rows = append(rows, jsonv.Text(strings.TrimRight(cells.String(), " ")))
	}
	return jsonv.Join(rows...)
}

func decodeResult(r *store.Record, c *call) {
	e := event.Event{Kind: event.Update, ID: c.id, Status: event.Completed, Change: event.ReplaceOutput}
	readResponse(&e, c)
	if c.status == "error" || c.status == "cancelled" {
		e.Status = event.Failed
	}
	cutSideFile(&e)
	e.Text = unwrapped(e.Text)
	if c.agent != "" {
		e.Trajectory = event.AgentTrajectory(store.PathName(c.agent.Plain()))
	}
	var said []event.Event
	switch {
	case c.name == shellTool:
		decodeCommandResult(&e, c)
	case e.Status == event.Failed:
	case c.display.Get("fileDiff").IsString():
		decodeEdit(&e, c)
	case c.name == planTool:
		e.Text = "" // it repeats the plan
	case c.name == answerTool:
		e.Text = ""
		said = []event.Event{{Kind: event.TurnEnd}}
	case c.name == "ask_user":
		said = cutAnswers(&e)
	case c.name == "exit_plan_mode":
		said = cutFeedback(&e)
	}
	r.Add(e)
	r.Events = append(r.Events, said...)
}

// readResponse takes a call's own parts of its result: its response, and those up to the next call's.
func readResponse(e *event.Event, c *call) {
	isOwn := true
	for part := range partsOf(c.result) {
		var response jsonv.Value
		for key, value := range part.Members() {
			if key == "functionResponse" {
				response = value
				isOwn = cmp.Or(response.Get("id").Text(), c.id) == c.id
			}
		}
		switch {
		case !isOwn:
		case response == "":
			e.AddText(textOf(part))
			attach(e, part)
		default:
			addResponse(e, response)
		}
	}
	if e.Text == "" {
		e.Text = c.display.Text()
	}
}

func addResponse(e *event.Event, response jsonv.Value) {
	for key, value := range response.Members() {
		switch key {
		case "parts":
			for part := range value.Items() {
				attach(e, part)
			}
		case "response":
			for field, said := range value.Members() {
				if field == "error" && said.IsSet() {
					e.Status = event.Failed
				}
				if said.IsString() {
					e.AddText(said.Text())
				} else {
					e.AddText(field + ": " + tool.Compact(said))
				}
			}
		}
	}
}

func unwrapped(text jsonv.Text) jsonv.Text {
	rest, starts := strings.CutPrefix(string(text), `<untrusted_context>\n`)
	before, last := cutLastLine(jsonv.Text(rest))
	if !starts || last != "</untrusted_context>" {
		return text
	}
	return before
}

const tooLargePrefix = "Output too large."

// cutSideFile takes the note off an output of which the log has only the ends.
func cutSideFile(e *event.Event) {
	if !e.Text.HasPrefix(tooLargePrefix) {
		return
	}
	note, ends, _ := strings.Cut(e.Text.Plain(), "\n")
	_, recorded, _ := strings.Cut(note, "For full output see: ")
	name := inStore(recorded, 4)
	if path.Ext(name) == ".txt" && path.Base(path.Dir(path.Dir(name))) == "tool-outputs" {
		e.SideFile = name
		e.Text = jsonv.Escape(ends)
	}
}

func (d *decoder) readSideFile(name string) (string, error) {
	text, err := store.SideFiles(d.root)(name)
	whole := event.Event{Text: unwrapped(jsonv.Escape(text))}
	if strings.HasPrefix(path.Base(name), shellTool) {
		cutCommandFields(&whole)
	}
	return whole.Text.Plain(), err
}

// cutAnswers makes the person's answers to ask_user their own words.
func cutAnswers(e *event.Event) []event.Event {
	result, _ := jsonv.Object(e.Text.Plain())
	answers := event.Event{Kind: event.Prompt, Arrival: event.AsAnswer}
	for _, answer := range result.Get("answers").Members() {
		answers.AddText(cmp.Or(answer.Text(), tool.Compact(answer)))
	}
	if answers.Text == "" {
		return nil
	}
	e.Text = ""
	return []event.Event{answers}
}

// cutFeedback does the same for the reason that was typed when refusing a plan.
func cutFeedback(e *event.Event) []event.Event {
	const prefix, after = "Plan rejected. User feedback: ", "\n\nThe plan is stored at: "
	feedback, isRefusal := strings.CutPrefix(e.Text.Plain(), prefix)
	end := strings.LastIndex(feedback, after)
	if !isRefusal || end < 0 {
		return nil
	}
	e.Status = event.Failed
	e.Text = jsonv.Escape(strings.TrimSpace(feedback[end:]))
	return []event.Event{{Kind: event.Prompt, Arrival: event.WithRefusal, Text: jsonv.Escape(feedback[:end])}}
}
