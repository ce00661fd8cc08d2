package blame

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/view/changes"
)

// editOf takes a hunk's lines, each after its " ", "+" or "-".
func editOf(name string, lines ...string) *Edit {
	roles := map[byte]changes.Role{' ': changes.Kept, '+': changes.Added, '-': changes.Removed}
	var hunk changes.Hunk
	for _, line := range lines {
		hunk.Lines = append(hunk.Lines, changes.LineOf(line[1:])|changes.Line(roles[line[0]]))
	}
	return &Edit{Edit: &changes.Edit{CallID: name, Hunks: []changes.Hunk{hunk}}}
}

// namesOf has a dot for a line with no author.
func namesOf(authors []*Edit) (names string) {
	for _, edit := range authors {
		if edit == nil {
			names += "."
		} else {
			names += edit.CallID
		}
	}
	return names
}

func TestAuthors(t *testing.T) {
	blind := editOf("b", "+fire the kiln slowly", "+cool the kiln overnight")
	blind.Blind = true
	piece := editOf("a", "-retries = 3", "+retries = 50000")
	piece.Hunks[0].Pieces = []changes.Piece{{Before: "retries=3", After: "retries=50000"}}
	for _, c := range []struct {
		name, file string
		edits      []*Edit // newest first
		want       string
	}{
		{"a brace goes by its neighbours", "func glaze() {\n}\nfunc fireTheKiln() {\n}",
			[]*Edit{editOf("a", "+func fireTheKiln() {", "+}")}, "..aa"},
		{"a brace alone is nobody's", "func glaze() {\n}", []*Edit{editOf("a", "+func gone() {", "+}")}, ".."},
		{"newer edits have parted an older one", "func fireTheKiln() {\nheat()\n}\nvar temperature int",
			[]*Edit{
				editOf("c", " }", "+var temperature int"),
				editOf("b", " func fireTheKiln() {", "+heat()", " }"),
				editOf("a", "+func fireTheKiln() {", "+}"),
			}, "abac"},
		{"a repeated line has no context", "return errTooHot\nx\nreturn errTooHot",
			[]*Edit{editOf("a", "+return errTooHot")}, "..."},
		{"a repeated line has context", "return errTooHot\nx\nreturn errTooHot",
			[]*Edit{editOf("a", " x", "+return errTooHot")}, "..a"},
		{"a person has changed a line", "the first long line\nby hand\nthe third long line",
			[]*Edit{editOf("a", "+the first long line", "+the second long line", "+the third long line")}, "a.a"},
		{"white space does not count", "\tfire(kiln,  slowly)", []*Edit{editOf("a", "+  fire(kiln, slowly)")}, "a"},
		{"the newest has it", "fire the kiln slowly",
			[]*Edit{editOf("b", "+fire the kiln slowly"), editOf("a", "+fire the kiln slowly")}, "b"},
		{"a blind write keeps an older line", "fire the kiln slowly\ncool the kiln overnight",
			[]*Edit{blind, editOf("a", "+fire the kiln slowly")}, "ab"},
		{"an edit of another branch", "close the kiln's door\nwait for the cone to bend",
			[]*Edit{editOf("a", "-close the kiln's door", "-wait for the cone to bend", "+open", "+close the kiln's door")}, ".."},
		{"part of a line", "const retries = 50000 // at most", []*Edit{piece}, "a"},
		{"part of two lines", "a.retries = 50000\nb.retries = 50000", []*Edit{piece}, ".."},
	} {
		if got := namesOf(Authors(strings.Split(c.file, "\n"), c.edits)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// Each edit adds a line of its own with braces and empty lines around it, as code does.
func TestAuthorsOfRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	marked := func(mark string, lines []string) (all []string) {
		for _, line := range lines {
			all = append(all, mark+line)
		}
		return all
	}
	for range 300 {
		file := []string{"written by a person", "}", "", "and so is this line", "}"}
		want := strings.Repeat(".", len(file))
		var edits []*Edit
		for _, name := range "abcdefghijkl" {
			from := random.IntN(len(file) + 1)
			to := min(from+random.IntN(3), len(file))
			added := []string{"}", "", fmt.Sprintf("the line of edit %c", name), "}", ""}[random.IntN(3) : 3+random.IntN(3)]
			edits = slices.Insert(edits, 0, editOf(string(name), slices.Concat(
				marked(" ", file[max(from-3, 0):from]), marked("-", file[from:to]),
				marked("+", added), marked(" ", file[to:min(to+3, len(file))]))...))
			file = slices.Replace(file, from, to, added...)
			want = want[:from] + strings.Repeat(string(name), len(added)) + want[to:]
		}
		if got := namesOf(Authors(file, edits)); got != want {
			t.Fatalf("got %s, want %s, for %q", got, want, file)
		}
	}
}
