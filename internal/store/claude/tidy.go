package claude

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// resultForm is a result that the client words for the model. It is known by how it starts
// and by its tool, as a command may print the same words.
type resultForm struct {
	starts []string
	tools  []string
	// tidy returns the text to show.
	tidy func(text jsonv.Text) jsonv.Text
}

var resultForms = []resultForm{
	{answerIntroductions, []string{"AskUserQuestion"}, nothing},
	{[]string{planApproved}, []string{"ExitPlanMode"}, nothing},
	{[]string{"<retrieval_status>", "<status>"}, []string{"TaskOutput", "BashOutput"}, withoutTaskTags},
	{[]string{"{"}, []string{"TaskStop", "KillShell", "KillBash", "SendMessage"}, messageIn},
	{[]string{searchIntroduction}, []string{"WebSearch"}, searchResultsIn},
	{[]string{"The file ", fileCreated}, []string{"Edit", "Write"}, withoutConfirmation},
	{[]string{monitorStart}, []string{"Monitor"}, nothing},
	{confirmations, []string{"Skill", "TodoWrite", "TaskUpdate", "EnterPlanMode"}, nothing},
}

// tidyResults words a line's results for a reader, and puts a person's decision after its result.
func tidyResults(r *store.Record, l *line, c store.Context) {
	for i := 0; i < len(r.Events); i++ {
		if e := &r.Events[i]; e.Kind == event.Update && e.Status == event.Completed {
			decision := tidyResult(e, l, c)
			r.Events = slices.Insert(r.Events, i+1, decision...)
		}
	}
}

func tidyResult(result *event.Event, l *line, c store.Context) (decision []event.Event) {
	text := result.Text
	if text.Is(noOutput) {
		result.Text = ""
	}
	if l.structured.IsObject() && text.HasPrefix("{") && len(text) < 2*len(l.structured) {
		result.Text = tool.Fields(l.structured, "") // the client made the text from these
		return nil
	}
	i := slices.IndexFunc(resultForms, func(f resultForm) bool { return slices.ContainsFunc(f.starts, text.HasPrefix) })
	if i < 0 {
		return nil
	}
	call := findCall(result.ID, c)
	if !slices.Contains(resultForms[i].tools, call.name) {
		return nil
	}
	result.Text = resultForms[i].tidy(text)
	switch call.name {
	case "AskUserQuestion":
		return answers(l, text)
	case "TaskOutput":
		if isAnswerOfAgent(text.Plain()) {
			tool.AsReport(result)
		}
	case "Monitor":
		result.Process = monitorIn(&block{content: text.Value()})
	case "ExitPlanMode":
		return []event.Event{planApproval(l, text, &call)}
	}
	return nil
}

// isAnswerOfAgent tells a poll of an agent that has ended from one of a command, or of an agent at work.
func isAnswerOfAgent(poll string) bool {
	return strings.HasSuffix(tool.Element(poll, "task_type"), "agent") && tool.Element(poll, "status") == "completed"
}

func nothing(jsonv.Text) jsonv.Text { return "" }

// withoutConfirmation keeps a result that says more than that a file was written.
func withoutConfirmation(text jsonv.Text) jsonv.Text {
	rest := strings.TrimSuffix(text.Plain(), fileIsCurrent)
	isConfirmation := strings.HasPrefix(rest, fileCreated) || strings.HasSuffix(rest, fileUpdated)
	if isConfirmation && !strings.Contains(rest, "\n") {
		return ""
	}
	return text
}

// withoutTaskTags shows a task's state as "name: value" lines, and its output as it is.
func withoutTaskTags(text jsonv.Text) jsonv.Text {
	elements, rest := cutElements(text.Plain())
	if rest != "" {
		return text
	}
	var lines []jsonv.Text
	for _, e := range elements {
		switch {
		case e.name == "output", e.name == "stdout":
			lines = append(lines, jsonv.Escape(e.words()))
		case !slices.Contains(pollElements, e.name):
			lines = append(lines, e.labelled())
		}
	}
	return jsonv.Join(lines...)
}

func messageIn(text jsonv.Text) jsonv.Text {
	object, _ := jsonv.Object(text.Plain())
	return cmp.Or(object.Get("message").Text(), text)
}

// searchResultsIn gives each link a line, where the client has a JSON array of them all.
func searchResultsIn(text jsonv.Text) jsonv.Text {
	var kept strings.Builder
	for line := range strings.Lines(withoutLines(text, searchIntroduction, searchReminder).Plain()) {
		array, hasLinks := strings.CutPrefix(line, searchLinks)
		links, isJSON := jsonv.Object(`{"links":` + array + `}`)
		if !hasLinks || !isJSON {
			kept.WriteString(line)
			continue
		}
		for link := range links.Get("links").Items() {
			kept.WriteString(describeLink(link).Plain() + "\n")
		}
	}
	return jsonv.Escape(kept.String())
}

func describeLink(link jsonv.Value) jsonv.Text {
	return link.Get("title").Text() + ": " + link.Get("url").Text()
}
