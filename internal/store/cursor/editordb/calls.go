package editordb

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store/cursor/chat"
	"acpfs/internal/store/tool"
)

// call is a bubble's toolFormerData, which has a call and its result.
type call struct {
	id, name            jsonv.Text
	data, input, params jsonv.Value
}

// callIn returns a call with no name if the data holds none.
func callIn(data jsonv.Value, bubbleID jsonv.Text) call {
	c := call{
		id: cmp.Or(bubbleID, data.Get("toolCallId").Text()), name: data.Get("name").Text(),
		data: data, params: nested(data.Get("params")),
	}
	written := data.Get("rawArgs") // by the model
	c.input = nested(written)
	switch {
	case c.input == "" && written.Text() != "": // such as a patch
		c.input = written
	case c.input == "" || c.input == "{}":
		c.input = inputFrom(c.params)
	}
	if todos := nested(data.Get("result")).Get("finalTodos"); todos.IsArray() && c.input.IsObject() {
		c.input = c.input.With("todos", todos) // the model names only the steps that change, by their ids
	}
	return c
}

// nested returns an object that is stored as it is, or as a string of JSON.
func nested(value jsonv.Value) jsonv.Value {
	if value.IsObject() {
		return value
	}
	return chat.Object(value.Str())
}

// inputKeys has the editor's parameters that stand for the model's arguments, with the names of those.
// The others are left out: a search's, for one, hold the id of the account.
var inputKeys = map[jsonv.Text]jsonv.Text{
	"command": "command", "cwd": "working_directory", "commandDescription": "description",
	"targetFile": "path", "relativeWorkspacePath": "path", "path": "path", "paths": "paths",
	"offset": "offset", "limit": "limit", "streamingContent": "code_edit",
	"pattern": "pattern", "glob": "glob", "globPattern": "glob_pattern", "targetDirectory": "target_directory",
	"query": "query", "searchTerm": "search_term", "url": "url", "explanation": "explanation",
	"description": "description", "prompt": "prompt", "subagentType": "subagent_type",
	"todos": "todos", "name": "name", "overview": "overview", "plan": "plan",
	"title": "title", "questions": "questions", "tools": "tools",
}

func inputFrom(params jsonv.Value) jsonv.Value {
	input := jsonv.Value("{}")
	for key, value := range params.Members() {
		if name, isPicked := inputKeys[key]; isPicked {
			input = input.With(name, value)
		}
	}
	return input
}

func (c call) status() jsonv.Text { return c.data.Get("status").Text() }

func (c call) hasEnded() bool {
	status := c.status()
	if status == "" {
		return c.data.Get("result").IsSet()
	}
	return status == "completed" || status == "error" || status == "cancelled"
}

func (c call) result(r *sqlitefile.Reader) (chat.Result, error) {
	stored := c.data.Get("result")
	returned := nested(stored)
	result := chat.Result{CallID: c.id, Output: stored.Text()}
	if returned != "" {
		result.Output = outputOf(returned)
	}
	result.Exit = event.ExitOf(cmp.Or(returned.Get("exitCodeV2"), returned.Get("exitCode")))
	result.Subagent = cmp.Or(returned.Get("agentId"), c.data.Get("additionalData", "subagentComposerId")).Text()
	failure := c.failure(returned)
	result.Output = jsonv.Join(result.Output, failure)
	isMarked := c.status() == "error" || c.data.Get("additionalData", "status").Text() == "error"
	result.IsError = failure != "" || isMarked || result.Exit.Code != 0

	path := cmp.Or(c.params.Get("relativeWorkspacePath").Text(), tool.First(c.input, tool.PathKeys))
	result.IsWrite = c.input.Get("contents").IsString()
	var err error
	result.Edit, err = editOf(r, path, returned)
	return result, err
}

// failure returns why a call came to nothing, or "". An edit that the person rejects is undone.
func (c call) failure(returned jsonv.Value) jsonv.Text {
	stored := c.data.Get("error")
	message := tool.First(nested(stored), tool.Keys("clientVisibleErrorMessage", "modelVisibleErrorMessage"))
	switch {
	case c.data.Get("userDecision").Text() == "rejected" || returned.Get("rejected").True():
		return "Rejected by the user"
	case c.status() == "cancelled":
		return "Cancelled"
	}
	return cmp.Or(message, stored.Text())
}
