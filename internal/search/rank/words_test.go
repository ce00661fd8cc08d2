package rank

import (
	"fmt"
	"strings"
	"testing"
)

func TestAWordMatchesWhereAWordStarts(t *testing.T) {
	for _, c := range []struct{ typed, text, want string }{
		{"port", "import ports free_port freePort TCPPort EXPORT PORT", "ports port Port Port PORT"},
		{"404", "14040 E404 404", "404 404"},
		{"Late? a", "a slate, a lateral", "lateral"},
		{"élan", "Élan mélange ÉLAN", "Élan ÉLAN"},
		{"мир", "Мир Владимир", "Мир"},
		{"潮汐", "修复潮汐表", "潮汐表"},
		{"--force c++", "push--force C++", "--force C++"},
		{"moon TIDE tide", "tide\nnone\nmoon tide", "tide moon tide"},
	} {
		q, err := newQuestion([]string{c.typed})
		if err != nil {
			t.Fatal(err)
		}
		var found []string
		for line, hits := range q.lines(c.text) {
			for _, h := range hits {
				found = append(found, strings.Fields(line[h.column:])[0])
			}
		}
		if got := strings.Join(found, " "); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.typed, c.text, got, c.want)
		}
	}
}

func TestAQuestionHasFromOneWordToSixtyFour(t *testing.T) {
	for count, isTaken := range map[int]bool{0: false, 1: true, mostWords: true, mostWords + 1: false} {
		words := []string{"a", "", "?"}
		for i := range count {
			words = append(words, fmt.Sprint("w", i))
		}
		if _, err := newQuestion(words); (err == nil) != isTaken {
			t.Errorf("%d words: %v", count, err)
		}
	}
}
