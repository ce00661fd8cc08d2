// Package tool says how tool calls read. Each kind of store has a Table of its agent's
// tools, made of the forms here.
package tool

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Form says where in its input a tool has what a reader wants to see.
type Form struct {
	Title     jsonv.Text // the name shown, if not the tool's own
	Kind      jsonv.Text // ACP's
	IsCommand bool
	// AsksPerson is set if the body is a question or a plan that the person answers.
	AsksPerson bool
	Subject    []jsonv.Text // the keys that may hold it, the likeliest first
	Body       jsonv.Text
	Style      event.Style
	// Rest adds what the other fields say.
	Rest func(e *event.Event, input jsonv.Value)
}

// Keys is short for a list of keys.
func Keys(names ...jsonv.Text) []jsonv.Text { return names }

// The keys under which tools take a file, and a background task.
var (
	PathKeys = Keys("file_path", "path", "notebook_path", "filePath")
	TaskKeys = Keys("task_id", "bash_id", "shell_id", "session_id")
)

// The forms that most agents have, under one name or another.
var (
	Bash  = Form{Title: "Bash", Kind: "execute", IsCommand: true, Rest: describeCommand}
	Agent = Form{Title: "Agent", Kind: "think", Subject: Keys("description", "task_name"), Rest: describeTask}
	Plan  = Form{Title: "Plan", Kind: "think", Rest: describePlan}
	Read  = Form{Title: "Read", Kind: "read", Subject: PathKeys, Rest: describeLines}
	Edit  = EditWith("old_string", "new_string")
	Write = Form{Title: "Write", Kind: "edit", Subject: PathKeys, Body: "content", Rest: describeLanguage}

	Questions = Form{AsksPerson: true, Rest: describeQuestions}
)

// EditWith returns the form of an edit that has its old and new text under these keys.
func EditWith(oldKey, newKey jsonv.Text) Form {
	return Form{Title: "Edit", Kind: "edit", Subject: PathKeys, Rest: Replacements(oldKey, newKey)}
}

// Table is an agent's tools, by name.
type Table map[jsonv.Text]Form

// Describe fills in how a call of the named tool reads. Without a name, as in an
// update, the input's shape decides and the title is left alone.
func (t Table) Describe(e *event.Event, name jsonv.Text, input jsonv.Value) {
	e.Input = input
	form, known := t[name]
	if name == "" {
		form, known = guess(input)
	} else {
		e.Title = cmp.Or(form.Title, name)
		e.ToolKind = cmp.Or(form.Kind, "other")
		e.IsCommand = form.IsCommand
	}
	if known {
		form.describe(e, input)
	}
	// A known tool with an input of another shape must not lose it.
	if !known || e.Subject == "" && e.Body == "" && e.Steps == nil {
		describeAny(e, input)
	}
}

func (f *Form) describe(e *event.Event, input jsonv.Value) {
	e.Subject = First(input, f.Subject)
	e.AsksPerson = f.AsksPerson
	if f.Kind == "read" || f.Kind == "edit" {
		e.Path = e.Subject
	}
	if f.Body != "" {
		e.Body, e.BodyStyle = input.Get(f.Body).Text(), f.Style
	}
	if f.Rest != nil {
		f.Rest(e, input)
	}
}

func guess(input jsonv.Value) (form Form, known bool) {
	for key := range input.Members() {
		switch key {
		case "command", "cmd":
			return Bash, true
		case "old_string", "edits":
			return Edit, true
		case "todos":
			return Plan, true
		case "content":
			if First(input, PathKeys) != "" {
				return Write, true
			}
		}
	}
	return Form{}, false
}

// First returns the first string or number that an input has under one of the keys.
func First(input jsonv.Value, keys []jsonv.Text) jsonv.Text {
	for _, key := range keys {
		value := input.Get(key)
		if value.IsString() {
			return value.Text()
		}
		if _, isNumber := value.Number(); isNumber {
			return jsonv.Text(value)
		}
	}
	return ""
}
