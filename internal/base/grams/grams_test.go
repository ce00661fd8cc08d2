package grams

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestAFilterPassesEveryPartOfItsTextInAnyCase(t *testing.T) {
	letters := rapid.SampledFrom([]rune("abskSK ſKσςΣéÉжЖßẞ中·\n_İıǅ"))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(letters, 1, 300).Draw(t, "text")
		from := rapid.IntRange(0, len(text)-1).Draw(t, "from")
		part := string(text[from:min(from+12, len(text))])
		word := strings.Map(unicode.SimpleFold, part)
		if !regexp.MustCompile("(?i)" + regexp.QuoteMeta(word)).MatchString(string(text)) {
			t.Fatalf("%q does not match", word)
		}
		if filter := Of([]byte(string(text))); !filter.MayHold(NewWord(part)) || !filter.MayHold(NewWord(word)) {
			t.Fatalf("%q or %q does not pass", part, word)
		}
	})
}

func TestAFilterIsSmallAndStopsMostAbsentWords(t *testing.T) {
	var text []byte
	for i := range 5000 {
		text = fmt.Appendf(text, "line %d of the output\n", i)
	}
	filter := Of(text)
	passed := 0
	for i := range 1000 {
		if filter.MayHold(NewWord(fmt.Sprintf("%c%c%czebra", 'a'+i%26, 'a'+i/26%26, 'a'+i/676))) {
			passed++
		}
	}
	if passed > 50 || len(filter) > len(text)/10 {
		t.Errorf("%d of 1000 absent words pass a filter of %d bytes", passed, len(filter))
	}
}
