package jsonv

import "testing"

func TestWordsAreFoundInEverySpelling(t *testing.T) {
	for _, text := range []Text{
		`<a>\né</a>`,
		`\u003ca\u003e\né\u003c/a\u003e`,
		`<a>\n\u00e9<\/a>`,
		`<a>\né\u003c/a>`,
		`\u003C\u0061\u003E\u000A\u00E9\u003C\u002F\u0061\u003E`,
	} {
		if !text.Is("<a>\né</a>") || text.Is("<a>\né") {
			t.Errorf("%s: Is is wrong", text)
		}
		if after, found := text.CutPrefix("<a>\n"); !found || after.Plain() != "é</a>" {
			t.Errorf("%s: CutPrefix gives %q, %t", text, after, found)
		}
		if before, after, found := text.Cut("é</"); !found || before.Plain() != "<a>\n" || after.Plain() != "a>" {
			t.Errorf("%s: Cut gives %q, %q, %t", text, before, after, found)
		}
		if before, tag, found := text.CutLastTag(); !found || before.Plain() != "<a>\né" || tag != "</a>" {
			t.Errorf("%s: CutLastTag gives %q, %q, %t", text, before, tag, found)
		}
	}
}

func TestAnEscapedBackslashStartsNoEscape(t *testing.T) {
	const text Text = `\\u003ca\\n`
	if after, found := text.CutPrefix("<a"); found || after != text {
		t.Errorf("CutPrefix gives %q, %t", after, found)
	}
	if before, _, found := text.Cut("\n"); found || before != text {
		t.Errorf("Cut gives %q, %t", before, found)
	}
	if before, _, found := text.CutLastTag(); found || before != text {
		t.Errorf("CutLastTag gives %q, %t", before, found)
	}
}
