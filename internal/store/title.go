package store

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
)

// TitleSize bounds a title, in bytes.
const TitleSize = 200

// Title returns logged text as a title, in memory of its own.
func Title(text jsonv.Text) string {
	return strings.Clone(plaintext.Line(text.Head(8*TitleSize).Plain(), TitleSize))
}

// Opening finds a title in the first records of a log.
type Opening struct {
	// Request is the first thing that the person asked of the agent.
	Request string
	// FirstWords is the first thing that anyone said to it, such as a subagent's task.
	FirstWords string
}

// Read takes in the next record.
func (o *Opening) Read(record *decode.Record) {
	for i := range record.Events {
		e := &record.Events[i]
		isFirstWords := o.FirstWords == "" && e.Kind.IsSpeech()
		isFirstRequest := o.Request == "" && isRequest(e)
		if !isFirstWords && !isFirstRequest {
			continue
		}
		title := RequestTitle(e.Text)
		if isFirstWords {
			o.FirstWords = title
		}
		if isFirstRequest {
			o.Request = title
		}
	}
}

// Title returns the person's request, or failing that anyone's words.
func (o *Opening) Title() string { return cmp.Or(o.Request, o.FirstWords) }

// isRequest leaves out replies to the agent, and words that never reached it.
func isRequest(e *event.Event) bool {
	switch e.Arrival {
	case event.AsTurn, event.MidTurn, event.AsGoal, event.ByChannel:
		return e.Kind == event.Prompt
	}
	return false
}

// PromptTitle returns the title that a record's words would give its session, or "".
func PromptTitle(record *decode.Record) string {
	var opening Opening
	opening.Read(record)
	return opening.Title()
}

// RequestTitle returns a prompt as a title, without the wrappers and templates that make
// many prompts start alike.
func RequestTitle(prompt jsonv.Text) string {
	const longestWrapper = 32 << 10
	text := unwrapped(prompt.Head(longestWrapper).Plain())
	text = strings.TrimPrefix(text, "Implement the following plan:")
	if title := Title(jsonv.Escape(subjectOf(text))); title != "" {
		return title
	}
	return Title(prompt)
}

// wrapperTag matches the tags that programs put around text. Their names have several
// words, unlike those of the HTML that a person may ask about.
var wrapperTag = lazy.Regexp(`^<([A-Za-z]+(?:[-_][A-Za-z]+)+)(?:\s[^<>]*)?>`)

// unwrapped returns the words after a text's leading wrappers, or else those in the last.
func unwrapped(text string) string {
	for {
		text = strings.TrimSpace(text)
		tag := wrapperTag().FindStringSubmatch(text)
		if tag == nil {
			return text
		}
		inside, after, isClosed := strings.Cut(text[len(tag[0]):], "</"+tag[1]+">")
		if !isClosed {
			return text
		}
		text = cmp.Or(strings.TrimSpace(after), inside)
	}
}

var (
	heading = lazy.Regexp(`^#{1,3} +(.+)(?:\n\s*\n|\s*$)`)
	// stockWords start the headings of plans and templates, whatever their subject.
	stockWords = lazy.Regexp(
		`(?i)^(?:(?:implementation )?plan|task|context|goal|objective|overview|summary|instructions)(?::|\s*$)`)
)

// subjectOf returns the heading of a text that is a document, and any other text whole.
func subjectOf(text string) string {
	for {
		text = strings.TrimSpace(text)
		found := heading().FindStringSubmatch(text)
		if found == nil || strings.HasSuffix(found[1], ":") { // which only leads in to what follows
			return text
		}
		if subject := strings.TrimSpace(stockWords().ReplaceAllString(found[1], "")); subject != "" {
			return subject
		}
		text = text[len(found[0]):]
	}
}
