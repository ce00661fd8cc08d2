package search

import (
	"fmt"
	"testing"
)

func TestWholeWordsKeepTheLiterals(t *testing.T) {
	plain, _ := Syntax{}.Compile("tide\nberth")
	words, _ := Syntax{WholeWords: true}.Compile("tide\nberth")
	if len(words.onPage) != 1 || len(words.onPage[0]) != len(plain.onPage[0]) {
		t.Errorf("got %v, want %v", words.onPage, plain.onPage)
	}
}

func TestSpansAreWholeWords(t *testing.T) {
	pattern, _ := Syntax{WholeWords: true}.Compile("ab|ab c")
	if got := fmt.Sprint(pattern.Spans("éab ab c ab cd")); got != "[[5 9] [10 12]]" {
		t.Errorf("got %s", got)
	}
}
