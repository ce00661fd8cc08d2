package search

import (
	"fmt"
	"testing"
)

func TestWholeWordsKeepTheLiterals(t *testing.T) {
	plain, _ := Syntax{}.Compile("tide\nberth")
	words, _ := Syntax{WholeWords: true}.Compile("tide\nberth")
	if len(words.inEvents) != 1 || len(words.inEvents[0]) != len(plain.inEvents[0]) {
		t.Errorf("got %v, want %v", words.inEvents, plain.inEvents)
	}
}

func TestSpansAreWholeWords(t *testing.T) {
	pattern, _ := Syntax{WholeWords: true}.Compile("ab|ab c")
	if got := fmt.Sprint(pattern.Spans("éab ab c ab cd")); got != "[[5 9] [10 12]]" {
		t.Errorf("got %s", got)
	}
}
