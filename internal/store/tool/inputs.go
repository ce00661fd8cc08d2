package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Command returns a command that is logged as a string or as an argument vector. A
// vector that only hands a script to a shell gives the script.
func Command(command jsonv.Value) jsonv.Text {
	if !command.IsArray() {
		return command.Text()
	}
	args := slices.Collect(command.Items())
	if len(args) == 3 && strings.HasSuffix(args[0].Str(), "sh") && (args[1] == `"-lc"` || args[1] == `"-c"`) {
		return args[2].Text()
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg.Str()
	}
	return jsonv.Escape(shellescape.QuoteCommand(words))
}

func describeCommand(e *event.Event, input jsonv.Value) {
	for key, value := range input.Members() {
		switch key {
		case "command", "cmd":
			e.Subject = Command(value)
		case "description":
			e.Detail = value.Text()
			if e.Detail != "" && !strings.ContainsAny(e.Detail.Plain(), "*\\\"\n\r\t") {
				e.Detail = "*" + e.Detail + "*" // set apart from what the agent says to the user
			}
		}
	}
}

func describeTask(e *event.Event, input jsonv.Value) {
	e.Body, e.BodyStyle = Readable(First(input, Keys("prompt", "message"))), event.Quoted
	if e.Body != "" {
		e.Body = "*Task:* " + e.Body
	}
}

// Readable replaces a task that the model's vendor has encrypted.
func Readable(task jsonv.Text) jsonv.Text {
	if task.HasPrefix("gAAAA") {
		return "(encrypted)"
	}
	return task
}

func describePlan(e *event.Event, input jsonv.Value) {
	e.Steps = Steps(cmp.Or(input.Get("todos"), input.Get("plan")))
	e.Detail = input.Get("explanation").Text()
}

// Steps reads the entries of a plan.
func Steps(entries jsonv.Value) (steps []event.Step) {
	for entry := range entries.Items() {
		status := event.Status(entry.Get("status").Text())
		steps = append(steps, event.Step{Text: First(entry, Keys("content", "step")), Status: status})
	}
	return steps
}

func describeLines(e *event.Event, input jsonv.Value) {
	from, count := max(input.Get("offset").Int(), 1), input.Get("limit").Int()
	if count > 0 {
		e.Detail = jsonv.Text(fmt.Sprintf("Lines %d to %d", from, from+count-1))
	} else if from > 1 {
		e.Detail = jsonv.Text(fmt.Sprintf("From line %d", from))
	}
}

// Replacements describes an edit that has its old and new text under two keys, in the input itself
// or in each of its "edits".
func Replacements(oldKey, newKey jsonv.Text) func(e *event.Event, input jsonv.Value) {
	return func(e *event.Event, input jsonv.Value) {
		for _, edit := range append(slices.Collect(input.Get("edits").Items()), input) {
			diff := event.Diff{Path: e.Path, Old: edit.Get(oldKey).Text(), New: edit.Get(newKey).Text()}
			if diff.Old != "" || diff.New != "" {
				e.Diffs = append(e.Diffs, diff)
			}
		}
	}
}

func describeLanguage(e *event.Event, _ jsonv.Value) {
	e.BodyStyle = event.Style(strings.TrimPrefix(path.Ext(string(e.Path)), "."))
}

// Scope describes where a search looks.
func Scope(e *event.Event, input jsonv.Value) {
	var places []string
	for _, key := range Keys("path", "glob", "type") {
		if place := input.Get(key).Text(); place != "" {
			places = append(places, "`"+string(place)+"`")
		}
	}
	if places != nil {
		e.Detail = jsonv.Text("In " + strings.Join(places, ", "))
	}
}

func describeQuestions(e *event.Event, input jsonv.Value) {
	var lines []jsonv.Text
	for question := range input.Get("questions").Items() {
		lines = append(lines, `\n`+question.Get("question").Text())
		for option := range question.Get("options").Items() {
			lines = append(lines, "- **"+option.Get("label").Text()+":** "+option.Get("description").Text())
			lines = append(lines, option.Get("preview").Text())
		}
	}
	e.Body, e.BodyStyle = jsonv.Join(lines...), event.Quoted
}

// describeMessage reads a message to another agent, which may be a request with fields.
func describeMessage(e *event.Event, input jsonv.Value) {
	message := cmp.Or(input.Get("message"), input.Get("content"))
	e.Detail = input.Get("summary").Text()
	e.Body = cmp.Or(message.Text(), Fields(message, ""))
	e.BodyStyle = event.Quoted
}

// OtherFields describes the fields of an input that the subject has not shown.
func OtherFields(e *event.Event, input jsonv.Value) { e.Body = Fields(input, e.Subject) }

var anySubject = slices.Concat(PathKeys, Keys("query", "url", "pattern", "name", "title", "id"))

// describeAny shows an input as "key: value" lines, with texts as texts.
func describeAny(e *event.Event, input jsonv.Value) {
	if !input.IsObject() {
		e.Body = input.Text()
		if input.IsSet() && !input.IsString() {
			e.Body = Compact(input)
		}
		return
	}
	e.Subject, e.Path = First(input, anySubject), First(input, PathKeys)
	e.Body, e.BodyStyle = Fields(input, e.Subject), event.Output
}

// Fields returns an object as "key: value" lines, less the text that a heading has shown.
func Fields(object jsonv.Value, shown jsonv.Text) jsonv.Text {
	var lines []jsonv.Text
	for key, value := range object.Members() {
		switch text := value.Text(); {
		case text == shown && text != "":
		case strings.Contains(string(text), `\n`):
			lines = append(lines, key+`:\n`+text)
		case text != "":
			lines = append(lines, key+": "+text)
		default:
			lines = append(lines, key+": "+Compact(value))
		}
	}
	slices.Sort(lines) // key order differs from one writer to the next
	return jsonv.Join(lines...)
}

// Compact returns a JSON value as text on one line.
func Compact(value jsonv.Value) jsonv.Text {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(value)) != nil {
		return jsonv.Escape(string(value))
	}
	return jsonv.Escape(compact.String())
}
