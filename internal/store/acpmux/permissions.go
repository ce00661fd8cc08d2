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

// decodeAutomatic reads an answer that the daemon gave. Nobody was asked, unless the policy changed meanwhile.
func decodeAutomatic(r *store.Record, msg jsonv.Value, c store.Context) {
	q := parseRequest(msg)
	isQuestion := len(q.questions()) > 0
	if isQuestion && earlier(c, permissionRecords, msg.Get("permissionId").Text()) == "" {
		r.Add(q.questionNotice())
	}
	verb := q.choice(msg.Get("optionId").Text()).verb()
	if msg.Get("cancelled").True() {
		verb = "refused"
	}
	e := q.notice(verb+" by policy", policyOf(msg))
	if reason := msg.Get("reason").Text(); reason != "" {
		e = q.notice(verb+" by acpmux", reason)
	}
	e.AsksPerson = isQuestion
	r.Add(e)
}

// policyOf names what answered a request. The session's policy is logged even where it did not.
func policyOf(msg jsonv.Value) jsonv.Text {
	switch {
	case msg.Get("fullAccess").IsString():
		return "full access"
	case msg.Get("chatAllowance").True():
		return "allowed for this chat"
	case msg.Get("rule").IsString():
		return "a rule"
	}
	return msg.Get("policy").Text()
}

// decodeAllowance reads the switch by which the person allows a chat's later requests too.
func decodeAllowance(r *store.Record, msg jsonv.Value) {
	e := event.Event{Kind: event.Notice, Topic: event.Permission, Title: "Permission for this chat", Verb: "ended"}
	if msg.Get("active").True() {
		e.Verb = "given"
	}
	r.Add(e)
}

// decider is who settled a request. With neither name it is the session's own person.
type decider struct {
	agent  jsonv.Text // another session's agent, or the daemon
	person jsonv.Text // in a shared chat
}

func parseDecider(msg jsonv.Value) decider {
	by := msg.Get("answeredBy")
	switch {
	case msg.Get("outcome", "_meta", "acpmux", "reason").IsSet(): // such as that nobody attended
		return decider{agent: "acpmux"}
	case by.Get("session").IsString():
		return decider{agent: tool.First(by, tool.Keys("name", "session"))}
	case by.Get("device").IsSet(): // the person's phone
		return decider{}
	}
	return decider{person: by.Get("name").Text()}
}

func (d decider) name() jsonv.Text { return cmp.Or(d.agent, d.person, "the user") }

// answer returns the decider's words in reply to a question.
func (d decider) answer(text jsonv.Text) event.Event {
	e := event.Event{Kind: event.Prompt, Arrival: event.AsAnswer, Text: text, Detail: labelled("from ", d.person)}
	if d.agent != "" {
		e.Kind = event.Message
		e.Title = d.agent
	}
	return e
}

func decodeDecision(r *store.Record, msg jsonv.Value, c store.Context) {
	asked := earlier(c, permissionRecords, msg.Get("permissionId").Text())
	if asked.Get("kind").Text() == "permission_auto" { // which has told of this decision
		return
	}
	q := parseRequest(asked.Get("msg"))
	by := parseDecider(msg)
	outcome := msg.Get("outcome")
	chosen := q.choice(outcome.Get("optionId").Text())
	input := outcome.Get("_meta", "updatedInput")
	cause := tool.First(outcome.Get("_meta", "acpmux"), tool.Keys("message", "reason"))
	isQuestion := len(q.questions()) > 0
	e := q.notice(chosen.verb()+" by "+by.name(), cmp.Or(cause, chosen.label))
	switch answers := input.Get("answers"); {
	case outcome.Get("outcome").Text() == "cancelled":
		e = q.notice("cancelled"+labelled(" by ", cmp.Or(by.agent, by.person)), cause)
	case answers.IsObject() && !answers.IsEmpty():
		decodeAnswers(r, q, by, input)
		return
	case isQuestion && !chosen.kind.HasPrefix("reject"):
		r.Add(by.answer(chosen.label))
		return
	}
	// Where chat.md has the question or the plan, it must have the reply too.
	e.AsksPerson = isQuestion || q.call.Get("kind").Text() == "switch_mode"
	r.Add(e)
}

// decodeAnswers reads Claude's answers, which go by their questions' words, and Codex's, which go by ids.
func decodeAnswers(r *store.Record, q request, by decider, input jsonv.Value) {
	questions := q.questions()
	for key, answer := range input.Get("answers").Members() {
		notes := input.Get("annotations", key, "notes").Text()
		e := by.answer(answerText(answer) + labelled(`\n\nNote: `, notes))
		if len(questions) != 1 { // else it is plain what this answers
			words := key
			for _, question := range questions {
				if question.Get("id").Text() == key {
					words = wordsOf(question)
				}
			}
			e.Detail = remarks(e.Detail, words)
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
	e := secretNotice(r, earlier(c, secretRequests, msg.Get("secretId").Text()).Get("msg"))
	e.Verb = msg.Get("outcome").Text()
	r.Add(e)
}
