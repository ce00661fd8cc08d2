package acpmux

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// request is an ACP request for permission, which is also how agents put a question.
type request struct{ call, options jsonv.Value }

func parseRequest(msg jsonv.Value) request {
	return request{call: msg.Get("request", "toolCall"), options: msg.Get("request", "options")}
}

func (q request) questions() []jsonv.Value {
	asked := cmp.Or(q.call.Get("rawInput", "questions"), q.call.Get("_meta", "acpmux", "question", "items"))
	return slices.Collect(asked.Items())
}

func wordsOf(question jsonv.Value) jsonv.Text {
	return tool.First(question, tool.Keys("question", "prompt"))
}

func (q request) notice(verb, detail jsonv.Text) event.Event {
	command := tool.Command(q.call.Get("rawInput", "command"))
	return event.Event{
		Kind: event.Notice, Topic: event.Permission, Title: "Permission",
		Subject: cmp.Or(command, unquoted(q.call.Get("title").Text())), Verb: verb, Detail: detail,
	}
}

// choice is the option that answered a request. Each agent makes up its options' ids, so only
// the kind has a meaning.
type choice struct{ kind, label jsonv.Text }

func (q request) choice(id jsonv.Text) choice {
	for option := range q.options.Items() {
		if option.Get("optionId").Text() == id {
			return choice{kind: option.Get("kind").Text(), label: option.Get("name").Text()}
		}
	}
	return choice{label: id}
}

var verbsByChoice = map[jsonv.Text]jsonv.Text{
	"allow_once": "allowed", "allow_always": "always allowed",
	"reject_once": "refused", "reject_always": "always refused",
}

func (c choice) verb() jsonv.Text { return cmp.Or(verbsByChoice[c.kind], "answered") }

func decodeRequest(r *store.Record, msg jsonv.Value) {
	q := parseRequest(msg)
	if len(q.questions()) > 0 {
		r.Add(q.questionNotice())
		return
	}
	e := q.notice("asked", "")
	e.Text = q.call.Get("rawInput", "reason").Text()
	e.Style = event.Quoted
	r.Add(e)
}

func (q request) questionNotice() event.Event {
	var lines []jsonv.Text
	for _, question := range q.questions() {
		lines = append(lines, `\n`+wordsOf(question))
		for option := range question.Get("options").Items() {
			lines = append(lines, "- "+option.Get("label").Text()+labelled(": ", option.Get("description").Text()))
		}
	}
	e := quotation("Question", jsonv.Join(lines...)[len(`\n`):])
	e.AsksPerson = true
	return e
}

// decodeAutomatic reads an answer that a policy gave, with nobody asked.
func decodeAutomatic(r *store.Record, msg jsonv.Value) {
	q := parseRequest(msg)
	if len(q.questions()) > 0 {
		r.Add(q.questionNotice())
	}
	verb := q.choice(msg.Get("optionId").Text()).verb()
	if msg.Get("cancelled").True() {
		verb = "refused"
	}
	r.Add(q.notice(verb+" by policy", msg.Get("policy").Text()))
}

func decodeDecision(r *store.Record, msg jsonv.Value, c store.Context) {
	q := parseRequest(earlier(c, permissionRequests, msg.Get("permissionId").Text()))
	outcome := msg.Get("outcome")
	chosen := q.choice(outcome.Get("optionId").Text())
	answers := outcome.Get("_meta", "updatedInput", "answers")
	isQuestion := len(q.questions()) > 0
	e := q.notice(chosen.verb()+" by the user", chosen.label)
	switch {
	case outcome.Get("outcome").Text() == "cancelled":
		e = q.notice("cancelled", "")
	case answers.IsObject() && !answers.IsEmpty():
		decodeAnswers(r, q, answers)
		return
	case isQuestion && !chosen.kind.HasPrefix("reject"):
		r.Add(event.Event{Kind: event.Prompt, Arrival: event.AsAnswer, Text: chosen.label})
		return
	}
	// Where chat.md has the question or the plan, it must have the reply too.
	e.AsksPerson = isQuestion || q.call.Get("kind").Text() == "switch_mode"
	r.Add(e)
}

// decodeAnswers reads Claude's answers, which go by their questions' words, and Codex's, which go by ids.
func decodeAnswers(r *store.Record, q request, answers jsonv.Value) {
	questions := q.questions()
	for key, answer := range answers.Members() {
		e := event.Event{Kind: event.Prompt, Arrival: event.AsAnswer, Text: answerText(answer)}
		if len(questions) != 1 { // else it is plain what this answers
			e.Detail = key
			for _, question := range questions {
				if question.Get("id").Text() == key {
					e.Detail = wordsOf(question)
				}
			}
		}
		r.Add(e)
	}
}

func answerText(answer jsonv.Value) jsonv.Text {
	if answer.IsString() {
		return answer.Text()
	}
	var parts []jsonv.Text
	for part := range cmp.Or(answer.Get("answers"), answer).Items() {
		parts = append(parts, cmp.Or(part.Text(), tool.Compact(part)))
	}
	return cmp.Or(jsonv.Join(parts...), tool.Compact(answer))
}

// secretNotice names what a request to run as root, or for a secret, asks for.
func secretNotice(r *store.Record, asked jsonv.Value) event.Event {
	e := event.Event{Kind: event.Notice, Topic: event.Permission, Title: "Secret", Subject: asked.Get("name").Text()}
	if strings.HasPrefix(string(r.Native.Kind), "elevation") {
		e.Title = "Permission"
		e.Subject = tool.Command(asked.Get("argv"))
		e.Detail = "as root" + labelled(" on ", asked.Get("host").Text())
	}
	return e
}

func decodeSecretRequest(r *store.Record, msg jsonv.Value) {
	e := secretNotice(r, msg)
	e.Verb = "asked"
	e.Text = msg.Get("reason").Text()
	e.Style = event.Quoted
	r.Add(e)
}

func decodeSecretDecision(r *store.Record, msg jsonv.Value, c store.Context) {
	e := secretNotice(r, earlier(c, secretRequests, msg.Get("secretId").Text()))
	e.Verb = msg.Get("outcome").Text()
	r.Add(e)
}
