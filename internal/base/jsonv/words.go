package jsonv

import "strings"

// Encoders spell one text in different ways: Go's writes < as \u003c, PHP's writes / as \/, and Python's
// escapes all that is not ASCII. These methods, like HasPrefix and HasSuffix, take plain words and find
// them in any spelling. Package strings, given string(text), finds only one.

// Is reports whether the unescaped text is plain.
func (t Text) Is(plain string) bool {
	return len(t) >= len(plain) && len(t) <= longestEscape*len(plain) && t.Plain() == plain
}

// CutPrefix returns what follows prefix, or the text and false if it does not start so.
func (t Text) CutPrefix(prefix string) (after Text, found bool) {
	if !t.HasPrefix(prefix) {
		return t, false
	}
	if rest, isUsual := strings.CutPrefix(string(t), string(Escape(prefix))); isUsual {
		return Text(rest), true
	}
	return Escape(strings.TrimPrefix(t.Plain(), prefix)), true
}

// Cut returns the text around the first separator, or the text and false if it has none.
func (t Text) Cut(separator string) (before, after Text, found bool) {
	plainBefore, plainAfter, found := strings.Cut(t.Plain(), separator)
	if !found {
		return t, "", false
	}
	return Escape(plainBefore), Escape(plainAfter), true
}

// CutLastTag returns the text before its last "<", and the rest in its Usual spelling. Of a long
// output that ends in a tag, it reads only that.
func (t Text) CutLastTag() (before, tag Text, found bool) {
	from := max(strings.LastIndexByte(string(t), '<'), 0)
	end := t[from:].Usual() // which may have a later one, logged as \u003c
	start := strings.LastIndexByte(string(end), '<')
	if start < 0 {
		return t, "", false
	}
	return t[:from] + end[:start], end[start:], true
}

// Usual returns the text as Escape spells it, for package strings to search. Most texts are so already.
func (t Text) Usual() Text {
	if !strings.Contains(string(t), `\u`) && !strings.Contains(string(t), `\/`) {
		return t
	}
	return Escape(t.Plain())
}
