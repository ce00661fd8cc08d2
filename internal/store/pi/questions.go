package pi

import (
	"cmp"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// pi has no tool for questions. Several extensions add one, as ask_user or ask_user_question.

var questionForm = tool.Form{AsksPerson: true, Rest: describeQuestion}

// answerIntros are what a result's text has before the answer, if it has nothing else.
var answerIntros = []string{"User answered: ", "User selected: ", "User wrote: "}

// describeQuestion reads one question with its options, or a list of them in Claude Code's form.
func describeQuestion(e *event.Event, input jsonv.Value) {
	if input.Get("questions").IsArray() {
		tool.Questions.Rest(e, input)
		return
	}
	lines := []jsonv.Text{input.Get("question").Text(), input.Get("context").Text()}
	for option := range input.Get("options").Items() {
		line := "- " + cmp.Or(option.Get("label"), option.Get("title"), option).Text()
		if description := option.Get("description").Text(); description != "" {
			line += ": " + description
		}
		lines = append(lines, line)
	}
	e.Body = jsonv.Join(lines...)
	e.BodyStyle = event.Quoted
}

// takeAnswer gives to the person what they chose or typed. A result that says more keeps its text.
func takeAnswer(r *store.Record, result *event.Event, details jsonv.Value) {
	answer := answerIn(details)
	if answer == "" {
		return
	}
	repeatsAnswer := func(intro string) bool { return result.Text.Plain() == intro+answer.Plain() }
	if slices.ContainsFunc(answerIntros, repeatsAnswer) {
		result.Text = ""
	}
	r.Add(event.Event{Kind: event.Prompt, Arrival: event.AsAnswer, Text: answer})
}

func answerIn(details jsonv.Value) jsonv.Text {
	var words jsonv.Joiner
	words.Add(details.Get("answer").Text())
	for answer := range details.Get("answers").Items() {
		words.Add(answer.Get("answer").Text())
	}
	response := details.Get("response")
	for selection := range response.Get("selections").Items() {
		words.Add(selection.Text())
	}
	words.Add(response.Get("text").Text())
	return words.Text()
}
