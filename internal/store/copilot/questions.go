package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// describeQuestion reads a question with its choices, or in later releases a message with a form.
func describeQuestion(e *event.Event, input jsonv.Value) {
	lines := []jsonv.Text{cmp.Or(input.Get("question"), input.Get("message")).Text()}
	for choice := range input.Get("choices").Items() {
		lines = append(lines, "- "+choice.Text())
	}
	for name, field := range input.Get("requestedSchema", "properties").Members() {
		lines = append(lines, describeField(name, field)...)
	}
	e.Body = jsonv.Join(lines...)
	e.BodyStyle = event.Quoted
}

// describeField reads one field of a form, which is a JSON Schema.
func describeField(name jsonv.Text, field jsonv.Value) []jsonv.Text {
	label := "- **" + cmp.Or(field.Get("title").Text(), name) + "**"
	if description := field.Get("description").Text(); description != "" {
		label += ": " + description
	}
	lines := []jsonv.Text{label}
	options := cmp.Or(field.Get("items"), field) // a field that takes several choices has them in its items
	for choice := range cmp.Or(options.Get("enum"), options.Get("oneOf"), options.Get("anyOf")).Items() {
		lines = append(lines, "  - "+cmp.Or(choice.Get("title"), choice.Get("const"), choice).Text())
	}
	return lines
}

// takeResponse moves the response to a question or a plan out of its call's result, and returns it.
func takeResponse(e *event.Event, result store.Line, c store.Context) []event.Event {
	if answer, isAnswer := answerIn(e.Text); isAnswer && callBefore(result, c).name == "ask_user" {
		e.Text = ""
		if answer.HasPrefix(autopilotAnswer) {
			return []event.Event{{Kind: event.Message, Title: "autopilot", Arrival: event.AsAnswer, Text: answer}}
		}
		return []event.Event{{Kind: event.Prompt, Arrival: event.AsAnswer, Text: answer}}
	}
	if !e.Text.HasPrefix(planRefused) || callBefore(result, c).name != "exit_plan_mode" {
		return nil
	}
	e.Status = event.Failed
	_, feedback, hasFeedback := strings.Cut(e.Text.Plain(), feedbackFollows)
	if !hasFeedback {
		return nil
	}
	e.Text = planRefused
	feedback = strings.TrimSpace(strings.TrimSuffix(feedback, planRetry))
	return []event.Event{{Kind: event.Prompt, Arrival: event.WithRefusal, Text: jsonv.Escape(feedback)}}
}

// withoutFeedback drops the words of a refusal from the error of its call, if the decision has shown them.
func withoutFeedback(failure jsonv.Text, c store.Context) jsonv.Text {
	if !failure.HasPrefix(callRefused) {
		return failure
	}
	feedback := c.Previous("permission.completed").Get("data", "result", "feedback").Str()
	if failure.Plain() == callRefused+feedbackFollows+" "+feedback {
		return callRefused
	}
	return failure
}

func answerIn(output jsonv.Text) (answer jsonv.Text, isAnswer bool) {
	for _, prefix := range []string{userResponded, userSelected} {
		if words, has := strings.CutPrefix(string(output), prefix); has {
			return jsonv.Text(words), true
		}
	}
	return "", false
}
