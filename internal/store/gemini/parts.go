package gemini

import (
	"iter"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store/tool"
)

// partsOf yields the parts of a content, which may also be one string or one part.
func partsOf(content jsonv.Value) iter.Seq[jsonv.Value] {
	return func(yield func(jsonv.Value) bool) {
		if content.IsArray() {
			content.Items()(yield)
		} else if content.IsSet() {
			yield(content)
		}
	}
}

func textOf(part jsonv.Value) jsonv.Text {
	if part.IsString() {
		return part.Text()
	}
	return part.Get("text").Text()
}

// contentOf returns the texts of a content, without its thoughts.
func contentOf(content jsonv.Value) jsonv.Text {
	var joined jsonv.Joiner
	for part := range partsOf(content) {
		if !part.Get("thought").True() {
			joined.Add(textOf(part))
		}
	}
	return joined.Text()
}

// attach adds a part that is no text, call or result to an event.
func attach(e *event.Event, part jsonv.Value) {
	for key, value := range part.Members() {
		switch key {
		case "text", "thought", "thoughtSignature", "functionCall", "functionResponse":
		case "inlineData":
			mediaType := value.Get("mimeType").Text()
			attachment := event.Base64Image(mediaType, value.Get("data").Text())
			attachment.IsDocument = !mediaType.HasPrefix("image/")
			e.Attachments = append(e.Attachments, attachment)
		default:
			e.AddText(key + ": " + tool.Compact(value))
		}
	}
}

// cutLastLine splits a text at its last line feed, without the cost of unescaping it.
func cutLastLine(text jsonv.Text) (before, last jsonv.Text) {
	rest := string(text)
	for {
		at := strings.LastIndex(rest, `\n`)
		if at < 0 {
			return "", text
		}
		rest = rest[:at]
		backslashes := len(rest) - len(strings.TrimRight(rest, `\`))
		if backslashes%2 == 0 {
			return text[:at], text[at+len(`\n`):]
		}
	}
}
