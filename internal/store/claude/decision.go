package claude

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// A person's refusals, answers and approvals, and a hook's veto, reach the model as a
// tool's result. Their words are taken out of it, and given to who said them.

func isRefusal(text jsonv.Text) bool { return slices.ContainsFunc(refusals, text.HasPrefix) }

// cutObjection takes from a failed result what a person or a hook said to stop the call.
func cutObjection(result *event.Event) (objection event.Event, found bool) {
	if result.Text.HasPrefix("PreToolUse:") {
		hookName, reason, isVeto := result.Text.Cut(" hook error: ")
		if isVeto {
			result.Text = "Blocked by a hook."
		}
		return hookMessage(hookName, reason), isVeto
	}
	if !isRefusal(result.Text) {
		return event.Event{}, false
	}
	framing, words, hasWords := strings.Cut(result.Text.Plain(), "he user said:\n")
	isPlainRefusal := result.Text.HasPrefix(personRefused) && !strings.Contains(strings.TrimSpace(framing), "\n")
	if !hasWords && !isPlainRefusal {
		return event.Event{}, false // a rule may have refused it, and says why
	}
	result.Text = "Refused by the user."
	text := withoutLines(withoutPasteTags(jsonv.Escape(words)), refusalClosing)
	return event.Event{Kind: event.Prompt, Arrival: event.WithRefusal, Text: text}, text != ""
}

// answers gives each answer a prompt, with its question as the remark.
func answers(l *line, result jsonv.Text) []event.Event {
	var prompts []event.Event
	prompt := event.Event{Kind: event.Prompt, Arrival: event.AsAnswer}
	for question, answer := range l.result.Get("answers").Members() {
		prompt.Detail = question
		prompt.Text = said(answer).Text
		// An answer that was typed, not chosen, is also logged as its own note.
		if notes := l.result.Get("annotations", question, "notes").Text(); !notes.Is(answer.Str()) {
			prompt.Text = jsonv.Join(prompt.Text, notes)
		}
		prompts = append(prompts, prompt)
	}
	if prompts == nil {
		prompt.Text = answersIn(result)
		prompts = append(prompts, prompt)
	}
	return prompts
}

// answersIn returns the "question"="answer" pairs of a result that has no details.
func answersIn(logged jsonv.Text) jsonv.Text {
	_, pairs, _ := strings.Cut(logged.Plain(), ": ")
	for _, closing := range answerClosings {
		pairs, _, _ = strings.Cut(pairs, " "+closing)
	}
	return jsonv.Escape(pairs)
}

// planApproval shows the plan unless the call has: the person may edit it, and some calls have none.
func planApproval(l *line, result jsonv.Text, call *earlierCall) event.Event {
	approval := event.Event{
		Kind: event.Notice, Topic: event.Permission, Title: "Plan approved", AsksPerson: true, Style: event.Quoted,
	}
	plan := l.result.Get("plan").Str()
	if plan == "" {
		_, headed, _ := strings.Cut(result.Plain(), "\n"+approvedPlanHeading)
		_, plan, _ = strings.Cut(headed, "\n")
	}
	if strings.TrimSpace(plan) != strings.TrimSpace(call.input.Get("plan").Str()) {
		approval.Text = jsonv.Escape(plan)
	}
	return approval
}
