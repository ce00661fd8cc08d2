package antigravity

import (
	"cmp"
	"fmt"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

const (
	stepKey  = "step_index"
	callsKey = "tool_calls"

	userInput     = "USER_INPUT"
	reply         = "PLANNER_RESPONSE"
	systemMessage = "SYSTEM_MESSAGE"
)

var envelope = &store.Envelope{Type: "type", Time: "created_at"}

var schema = store.Schema[decoder]{
	Envelope: envelope,
	Before:   decoder.isNew,
	Omitted:  omitted,
	Lines: store.Lines[decoder]{
		userInput:       {Decode: decoder.prompt},
		reply:           {Decode: decoder.reply, Usage: decoder.tokens},
		"CHECKPOINT":    {Decode: decoder.checkpoint, Usage: decoder.tokens, Titles: decoder.objective},
		systemMessage:   {Decode: decoder.message},
		"ERROR_MESSAGE": {Decode: decoder.failure},
		// A result's type is GENERIC, or in older releases one for each tool.
		"*": {Decode: decoder.otherStep},

		// Left out: reminders and context that the client gives the model at every turn.
		"EPHEMERAL_MESSAGE":    {},
		"CONVERSATION_HISTORY": {},
		"KNOWLEDGE_ARTIFACTS":  {},
	},
}

var omitted = &store.Omissions{
	// A call's labels for the client's status line, and its settings.
	Fields:   []string{"toolAction", "toolSummary", "Cwd", "Instruction", "ArtifactMetadata", "error", "truncated_fields"},
	Elements: []string{"ADDITIONAL_METADATA", "USER_SETTINGS_CHANGE"},
	Boilerplate: []string{
		createdAt + "*", completedAt + "*", "[Message] *", `Task id "*`, exitStart + "*", "Output:",
		editStart + "*", editEnd + "*", "[diff_block_*", "The following is a", "not actually sent by the user.*",
	},
	Lines: func(line jsonv.Value) bool { return isForTitle(line.Get("content").Text()) },
}

type decoder struct {
	file store.File
}

func formatOf(file store.File) store.Format {
	d := decoder{file}
	format := schema.Format(d)
	format.Processes = processes
	format.ProcessOutput = d.openTaskLog
	return format
}

var byStep = store.LinesBy(func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text {
	return append(keys, jsonv.Text(line.Get(stepKey)))
})

func stepOf(r *store.Record) jsonv.Text { return jsonv.Text(r.Member(stepKey)) }

// isNew is false of a step that is logged again: the client sometimes writes out a whole conversation twice.
func (decoder) isNew(r *store.Record, _ store.Line, c store.Context) bool {
	for earlier := range c.FindAll(byStep, stepOf(r)) {
		if earlier.Line == r.Line {
			return false
		}
	}
	return true
}

// prompt is a USER_INPUT's content, taken apart.
type prompt struct{ words, settings string }

// promptIn keeps what stands before the request, which is the person's comments on a plan.
func promptIn(content string) prompt {
	const opening, closing = "<USER_REQUEST>", "</USER_REQUEST>"
	end := strings.LastIndex(content, closing)
	if end < 0 {
		return prompt{words: content}
	}
	comments, request, _ := strings.Cut(content[:end], opening)
	words := strings.TrimSpace(comments) + "\n\n" + strings.TrimSpace(request)
	return prompt{strings.TrimSpace(words), tool.Element(content[end:], "USER_SETTINGS_CHANGE")}
}

// modelChange reads "... `Model Selection` from None to Gemini 3.1 Pro (High). No need to ...".
func (p prompt) modelChange() (from, to string) {
	_, change, _ := strings.Cut(p.settings, "`Model Selection` from ")
	change, _, _ = strings.Cut(change, ". ")
	from, to, _ = strings.Cut(change, " to ")
	return from, to
}

func (d decoder) prompt(r *store.Record, _ store.Line, c store.Context) {
	if abandoned := promptsFrom(r.Member(stepKey).Int(), c); abandoned > 0 {
		r.Add(tool.Rewound(abandoned)).Resets = true
	}
	p := promptIn(r.Member("content").Str())
	if from, to := p.modelChange(); to != "" && from != "None" {
		r.Add(tool.ModelChanged(jsonv.Escape(to)))
	}
	said := r.Add(event.Event{Kind: event.Prompt, Text: jsonv.Escape(p.words)})
	if d.file.IsAgent {
		said.Kind = event.Message
		said.Title = "parent agent"
	}
}

// promptsFrom counts the turns that a prompt abandons by taking the number of an earlier step.
func promptsFrom(step int64, c store.Context) (count int) {
	var oldest int64
	for earlier := range c.FindAll(envelope.OfType(userInput), "") {
		own := earlier.Line.Get(stepKey).Int()
		if own < step {
			break
		}
		if count == 0 || own < oldest { // the others were abandoned before
			oldest = own
			count++
		}
	}
	return count
}

func (decoder) reply(r *store.Record, _ store.Line, c store.Context) {
	if thinking := r.Member("thinking").Text(); thinking != "" {
		r.Add(event.Event{Kind: event.Thought, Text: thinking})
	}
	if answer := r.Member("content").Text(); answer != "" {
		r.Add(event.Event{Kind: event.Answer, Text: answer})
	}
	if hasCalls := addCalls(r, c); !hasCalls {
		r.Add(event.Event{Kind: event.TurnEnd})
	}
}

var modelChanges = store.LinesWhere(func(line jsonv.Value) bool {
	return line.Get("type").Text() == userInput
}, "`Model Selection`")

// tokens finds none in a log from before October 2026.
func (d decoder) tokens(r *store.Record, l store.Line, c store.Context) []event.Usage {
	tokens := event.Tokens{
		Input:     r.Member("input_tokens").Int(),
		Output:    r.Member("output_tokens").Int(),
		CacheRead: r.Member("cache_read_tokens").Int(),
	}
	if tokens == (event.Tokens{}) {
		return nil
	}
	model := r.Member("model").Copy()
	if model == "" {
		_, chosen := promptIn(c.Find(modelChanges, "").Line.Get("content").Str()).modelChange()
		model = strings.Clone(chosen)
	}
	name := fmt.Sprint(stepOf(r), " ", l.Time(), tokens)
	return []event.Usage{{At: l.Time(), Reply: name, Likeness: name, Model: model, Tokens: tokens}}
}

const objectiveHeading = "# USER Objective:"

// isForTitle tells the checkpoint that follows a first reply. It gives the title, and compacts nothing.
func isForTitle(content jsonv.Text) bool {
	return content.HasPrefix("{{ CHECKPOINT 0 }}") && strings.Contains(string(content), objectiveHeading)
}

func (decoder) checkpoint(r *store.Record, _ store.Line, _ store.Context) {
	if summary := r.Member("content").Text(); !isForTitle(summary) {
		r.Add(tool.Compacted(summary))
	}
}

func (decoder) objective(r *store.Record, _ store.Line, _ store.Context) []store.LoggedTitle {
	objective := tool.Between(r.Member("content").Str(), objectiveHeading+"\n", "\n")
	return []store.LoggedTitle{{Text: store.RequestTitle(jsonv.Escape(objective)), Rank: 1}}
}

// otherStep reads a tool's result, or what the person did in the editor, such as changing a file.
func (d decoder) otherStep(r *store.Record, l store.Line, c store.Context) {
	source := r.Member("source").Text()
	if source == "MODEL" {
		d.result(r, l, c)
		return
	}
	text := jsonv.Escape(withoutTimes(r.Member("content").Str()))
	if source == "USER_EXPLICIT" {
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "In the editor", Text: text})
	} else {
		r.Add(event.Event{Kind: event.Notice, Topic: event.Unrecognised, Title: "Unrecognised", Subject: l.Type, Text: text})
	}
}

// failure is an error of the model's, or stands in for the result of a call that was not valid.
func (decoder) failure(r *store.Record, _ store.Line, c store.Context) {
	text := cmp.Or(jsonv.Escape(withoutTimes(r.Member("content").Str())), r.Member("error").Text())
	if callOf(r, c) == "" {
		r.Add(tool.Error(text))
		return
	}
	r.Add(event.Event{Kind: event.Update, ID: stepOf(r), Status: event.Failed, Text: text, Change: event.ReplaceOutput})
}
