package claude

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store/tool"
)

// The client wraps what it relays in tags, and a person may type the same tags. So a text
// counts as wrapped only if all of it is: whole elements, and lines that the client is known to add.

// element is <name attributes>body</name>.
type element struct{ name, attributes, body string }

func (e *element) attribute(name string) string {
	return tool.Between(e.attributes, " "+name+`="`, `"`)
}

// words returns the body without the line ends that set it apart from its tags.
func (e *element) words() string { return strings.Trim(e.body, "\r\n") }

// labelled returns the element as "name: words".
func (e *element) labelled() jsonv.Text {
	return jsonv.Escape(strings.ReplaceAll(e.name, "_", " ") + ": " + e.words())
}

// cutElement takes the element that a text starts with.
func cutElement(text string) (first element, rest string, found bool) {
	if !strings.HasPrefix(text, "<") {
		return element{}, text, false
	}
	tag, rest, _ := strings.Cut(text[1:], ">")
	first.name, _, _ = strings.Cut(tag, " ")
	first.attributes = tag[len(first.name):]
	first.body, rest, found = strings.Cut(rest, "</"+first.name+">")
	return first, rest, found
}

// cutElements takes the elements that a text starts with, as long as they have one of
// the names, if any are given. It passes over the client's boilerplate around them.
func cutElements(text string, names ...string) (elements []element, rest string) {
	rest = text
	for {
		rest = strings.TrimSpace(rest)
		firstLine, afterLine, _ := strings.Cut(rest, "\n")
		if startsWithAny(firstLine, wrapperLines) {
			rest = afterLine
			continue
		}
		next, after, found := cutElement(rest)
		if !found || names != nil && !slices.Contains(names, next.name) {
			return elements, rest
		}
		elements = append(elements, next)
		rest = after
	}
}

// isWrappedIn reports whether a text is nothing but elements with these names.
func isWrappedIn(text jsonv.Text, names ...string) bool {
	if !text.HasPrefix("<") && !text.HasPrefix(peerIntroduction) {
		return false
	}
	elements, rest := cutElements(text.Plain(), names...)
	return elements != nil && rest == ""
}

// withoutLeadingContext drops what the client or an editor has put before a prompt.
func withoutLeadingContext(text jsonv.Text) jsonv.Text {
	if !text.HasPrefix("<") {
		return text
	}
	elements, rest := cutElements(text.Plain(), contextElements...)
	if elements == nil {
		return text
	}
	return jsonv.Escape(rest)
}

// withoutPasteTags keeps what was pasted.
func withoutPasteTags(text jsonv.Text) jsonv.Text {
	if !strings.Contains(string(text), "pasted_content") {
		return text
	}
	var kept strings.Builder
	rest := text.Plain()
	for {
		id := tool.Between(rest, `<pasted_content id="`, `"`)
		tag := `pasted_content id="` + id + `">`
		before, opened, _ := strings.Cut(rest, "<"+tag+"\n")
		pasted, after, isClosed := strings.Cut(opened, "\n</"+tag)
		if !isClosed {
			return jsonv.Escape(kept.String() + rest)
		}
		kept.WriteString(before + pasted)
		rest = after
	}
}

// withoutLines drops the lines that start in one of these ways.
func withoutLines(text jsonv.Text, starts ...string) jsonv.Text {
	var kept strings.Builder
	for line := range strings.Lines(text.Plain()) {
		if !startsWithAny(line, starts) {
			kept.WriteString(line)
		}
	}
	return jsonv.Escape(strings.Trim(kept.String(), "\n"))
}

func startsWithAny(text string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}
