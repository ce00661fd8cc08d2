package antigravity

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// A call has no id. The calls of step 7 have their results at steps 8, 9 and so on, so those are their ids.

const runCommand = "run_command"

var edit = tool.Form{Title: "Edit", Kind: "edit", Subject: tool.Keys("TargetFile"), Rest: describeEdit}

var tools = tool.Table{
	runCommand:        {Title: "Bash", Kind: "execute", IsCommand: true, Subject: tool.Keys("CommandLine")},
	"view_file":       {Title: "Read", Kind: "read", Subject: tool.Keys("AbsolutePath"), Rest: describeLines},
	"list_dir":        {Kind: "search", Subject: tool.Keys("DirectoryPath")},
	"grep_search":     {Kind: "search", Subject: tool.Keys("Query"), Rest: tool.OtherFields},
	"search_web":      {Kind: "fetch", Subject: tool.Keys("query")},
	"ask_question":    {AsksPerson: true, Rest: describeQuestions},
	"invoke_subagent": {Title: "Agent", Kind: "think", Subject: tool.Keys("toolSummary"), Rest: describeTasks},

	"write_to_file":              {Title: "Write", Kind: "edit", Subject: tool.Keys("TargetFile"), Rest: describeWrite},
	"replace_file_content":       edit,
	"multi_replace_file_content": edit,
}

func addCalls(r *store.Record, c store.Context) (hasCalls bool) {
	step := r.Member(stepKey).Int()
	for call := range r.Member(callsKey).Items() {
		hasCalls = true
		step++
		id := jsonv.Text(strconv.FormatInt(step, 10))
		e := r.Add(event.Event{Kind: event.Call, ID: id})
		tools.Describe(e, call.Get("name").Text(), argumentsOf(call).With("toolAction", ""))
		// A result may be logged before its call. An older line with its number is from before a rewind.
		if early := c.Find(byStep, id).Line; early.Get("source").Text() == "MODEL" && envelope.TimeOf(early) >= r.At {
			e.Status = statusOf(early.Get("status"))
		}
	}
	return hasCalls
}

// callOf returns the call that a step is the result of, or "".
func callOf(r *store.Record, c store.Context) jsonv.Value {
	last := c.Previous(reply)
	calls := slices.Collect(last.Get(callsKey).Items())
	index := r.Member(stepKey).Int() - last.Get(stepKey).Int() - 1
	if index < 0 || index >= int64(len(calls)) {
		return ""
	}
	return calls[index]
}

// argumentsOf undoes what the short log does to a call: {"Cwd":"/src","Wait":500} is there
// {"Cwd":"\"/src\"","Wait":"500"}. One value may look so by chance, but no whole call does, since a path
// or a label is not JSON. So a line reads alike from either log, and from a copy under any name.
func argumentsOf(call jsonv.Value) jsonv.Value {
	logged := call.Get("args")
	var decoded jsonv.Builder
	isEncoded := true
	decoded.Object("", func() {
		for key, value := range logged.Members() {
			inner, isJSON := decodedAgain(value)
			if isEncoded = isJSON; !isJSON {
				return
			}
			decoded.Value(key, inner)
		}
	})
	if !isEncoded {
		return logged
	}
	return jsonv.Value(decoded.Bytes)
}

// decodedAgain keeps what it can of a value whose end the short log has cut off.
func decodedAgain(value jsonv.Value) (inner jsonv.Value, isJSON bool) {
	text := value.Str()
	start, mark, isCut := strings.Cut(text, "\n<truncated ")
	if !isCut {
		return jsonv.Value(text), json.Valid([]byte(text))
	}
	const longestEscape = len(`\u0000`)
	for end := len(start); end > 0 && end > len(start)-longestEscape; end-- {
		var kept string
		if json.Unmarshal([]byte(start[:end]+`"`), &kept) == nil {
			return jsonv.Escape(kept + "\n<truncated " + mark).Value(), true
		}
	}
	return value, strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}

func describeLines(e *event.Event, input jsonv.Value) {
	if from, to := input.Get("StartLine"), input.Get("EndLine"); from.IsSet() && to.IsSet() {
		e.Detail = "Lines " + tool.Compact(from) + " to " + tool.Compact(to)
	}
}

func describeWrite(e *event.Event, input jsonv.Value) {
	e.Detail = input.Get("Description").Text()
	e.Body = input.Get("CodeContent").Text()
	tool.Write.Rest(e, input)
}

func describeEdit(e *event.Event, input jsonv.Value) {
	e.Detail = input.Get("Description").Text()
	chunks := input.Get("ReplacementChunks")
	e.Body = chunks.Text() // which is text only if it was cut
	for _, chunk := range append(slices.Collect(chunks.Items()), input) {
		diff := event.Diff{Path: e.Path, Old: chunk.Get("TargetContent").Text(), New: chunk.Get("ReplacementContent").Text()}
		if diff.Old != "" || diff.New != "" {
			e.Diffs = append(e.Diffs, diff)
		}
	}
}

func describeQuestions(e *event.Event, input jsonv.Value) {
	var lines []jsonv.Text
	for question := range input.Get("questions").Items() {
		lines = append(lines, `\n`+question.Get("question").Text())
		for option := range question.Get("options").Items() {
			lines = append(lines, "- "+option.Text())
		}
	}
	e.Body = jsonv.Join(lines...)
	e.BodyStyle = event.Quoted
}

func describeTasks(e *event.Event, input jsonv.Value) {
	agents := input.Get("Subagents")
	tasks := []jsonv.Text{agents.Text()} // which is text only if it was cut
	for _, agent := range append(slices.Collect(agents.Items()), input) {
		if task := agent.Get("Prompt").Text(); task != "" {
			tasks = append(tasks, "*Task for "+agent.Get("Role").Text()+":* "+task)
		}
	}
	e.Body = jsonv.Join(tasks...)
	e.BodyStyle = event.Quoted
}
