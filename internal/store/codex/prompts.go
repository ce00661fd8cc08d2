package codex

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// The senders that have no name of their own.
const (
	parentSender = "parent"
	clientSender = "Codex"
	hookSender   = "hook"
)

// turnMarks has the lines that say how the next prompt arrives.
var turnMarks = linesOfType(
	"task_started", "task_complete", "turn_aborted", "user_message", "UserMessage",
	"entered_review_mode", "EnteredReviewMode",
)

func (d decoder) decodeLegacyPrompt(r *store.Record, payload jsonv.Value, c store.Context) {
	if omitted.HasType(payload.Get("kind").Text()) {
		return
	}
	e := event.Event{Kind: event.Prompt, Text: payload.Get("message").Text()}
	for _, key := range []jsonv.Text{"images", "local_images"} {
		for image := range payload.Get(key).Items() {
			if url := image.Text(); url != "" {
				e.Attachments = append(e.Attachments, event.AttachmentAt(url))
			}
		}
	}
	d.addPrompt(r, e, c)
}

// addPrompt adds what a line logs as the user's message, under the name of whoever sent it.
func (d decoder) addPrompt(r *store.Record, e event.Event, c store.Context) {
	circumstances := circumstancesOf(r, c)
	if circumstances.isEcho || e.Text == "" && e.Attachments == nil {
		return
	}
	if circumstances.isMidTurn {
		e.Arrival = event.MidTurn
	}
	if circumstances.isTemplate {
		e.Kind = event.Message
		e.Title = clientSender
	}
	if d.Parent != "" && !r.Inherited {
		e.Kind = event.Message
		e.Title = parentSender
	}
	fillPictures(e.Attachments, c)
	editorContext, request := cutEditorContext(e.Text)
	e.Text = request
	r.Add(e)
	if editorContext != "" {
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Editor context", Text: editorContext})
	}
}

// circumstances is what the lines just before a prompt say of it.
type circumstances struct {
	isEcho     bool // it is the previous line again, as a legacy review logs it
	isMidTurn  bool
	isTemplate bool // the client wrote it, for a review with no instructions
}

func circumstancesOf(r *store.Record, c store.Context) circumstances {
	own := payloadOf(r.Line)
	turn := own.Get("turn_id")
	for earlier := range c.FindAll(turnMarks, "") {
		payload := payloadOf(earlier.Line)
		thing := cmp.Or(payload.Get("item"), payload)
		switch thing.Get("type").Text() {
		case "task_started":
			if turn.IsString() && payload.Get("turn_id") != turn {
				return circumstances{}
			}
			continue // a review is entered before its turn starts
		case "user_message":
			isAdjacent := earlier.Span.To == r.Span.From
			return circumstances{isEcho: isAdjacent && payload == own && followsReviewStart(c)}
		case "UserMessage":
			return circumstances{isMidTurn: turn.IsString() && payload.Get("turn_id") == turn}
		case "entered_review_mode", "EnteredReviewMode":
			return circumstances{isTemplate: isStockReview(thing)}
		}
		break
	}
	return circumstances{}
}

const requestHeading = "## My request for Codex:"

// cutEditorContext parts a request from what an editor or the Codex app put before it. That is sections under
// headings such as "# Files mentioned by the user:" and "## Referenced ChatGPT conversation:".
func cutEditorContext(prompt jsonv.Text) (editorContext, request jsonv.Text) {
	start, _ := prompt.CutPrefix("\n")
	if !start.HasPrefix("#") {
		return "", prompt
	}
	before, after, _ := strings.Cut(start.Plain(), "\n"+requestHeading)
	after = strings.TrimLeft(after, "\r\n")
	if after == "" {
		return "", prompt
	}
	return jsonv.Escape(before), jsonv.Escape(after)
}

var goalUpdates = linesOfType("thread_goal_updated")

// decodeGoal shows an objective once, though every update of the goal repeats it.
func decodeGoal(r *store.Record, goal jsonv.Value, c store.Context) {
	before := newest(goalUpdates, c).Get("goal")
	objective, status := goal.Get("objective").Text(), goal.Get("status").Text()
	isNew := objective != before.Get("objective").Text() || goal.Get("createdAt") != before.Get("createdAt")
	switch {
	case isNew && isAgentsGoal(objective, c): // the call shows it
	case isNew && objective != "":
		r.Add(event.Event{Kind: event.Prompt, Arrival: event.AsGoal, Text: objective})
	case status != before.Get("status").Text():
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Goal", Detail: status})
	}
}

var goalCalls = linesWith("name", "create_goal")

func isAgentsGoal(objective jsonv.Text, c store.Context) bool {
	_, input := parseCallItem(newest(goalCalls, c)).tool("function_call")
	return objective != "" && strings.TrimSpace(input.Get("objective").Str()) == objective.Plain()
}

// decodeGoalReminder reads the objective as the model is given it, which is as an output with no call.
func decodeGoalReminder(r *store.Record, objective jsonv.Text, c store.Context) {
	if objective != newest(goalUpdates, c).Get("goal", "objective").Text() {
		r.Add(event.Event{Kind: event.Prompt, Arrival: event.AsGoal, Text: objective})
	}
}

// notePrefix starts an answer that the person typed rather than picked.
const notePrefix = "user_note: "

// answersIn returns the person's answers to the questions of a call.
func answersIn(answers, questions jsonv.Value) []event.Event {
	asked := slices.Collect(questions.Items())
	var prompts []event.Event
	for id, answer := range answers.Members() {
		e := event.Event{Kind: event.Prompt, Arrival: event.AsAnswer}
		for part := range answer.Get("answers").Items() {
			words, _ := part.Text().CutPrefix(notePrefix)
			e.AddText(words)
		}
		for _, question := range asked {
			if len(asked) > 1 && question.Get("id").Text() == id {
				e.Detail = question.Get("question").Text()
			}
		}
		if e.Text != "" {
			prompts = append(prompts, e)
		}
	}
	return prompts
}
