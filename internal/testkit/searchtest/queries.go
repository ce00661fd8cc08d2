// Package searchtest has what the tests of a search's exactness share: patterns drawn from
// rendered pages, a comparison of hits, and logs whose bytes hide their words.
package searchtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// These make a longer hunt of the same tests: go test ./internal/search -search.effort 50 -search.seed 2.
var (
	Effort = flag.Int("search.effort", 1, "multiplies the number of random searches")
	Seed   = flag.Uint64("search.seed", 1, "the seed of the random searches and their logs")
)

// Query is a search that means the same to acpfs and to GNU grep.
type Query struct {
	Text              string
	Fixed, IgnoreCase bool
}

// Arguments returns the query for a command line.
func (q Query) Arguments() []string {
	var arguments []string
	if q.Fixed {
		arguments = append(arguments, "-F")
	}
	if q.IgnoreCase {
		arguments = append(arguments, "-i")
	}
	return append(arguments, "--", q.Text)
}

func (q Query) String() string { return fmt.Sprintf("%q", q.Arguments()) }

// WithoutLiteral returns a query with the same hits, in which no phrase can rule a page out.
func (q Query) WithoutLiteral() Query {
	const neverMatches = "$."
	return Query{Text: q.expression() + "|" + neverMatches, IgnoreCase: q.IgnoreCase}
}

func (q Query) expression() string {
	if q.Fixed {
		return regexp.QuoteMeta(q.Text)
	}
	return q.Text
}

// Regexp compiles the query without any help from package search.
func (q Query) Regexp() *regexp.Regexp {
	expression := q.expression()
	if q.IgnoreCase {
		expression = "(?i)" + expression
	}
	compiled := regexp.MustCompile(expression)
	compiled.Longest()
	return compiled
}

// Drawer draws queries that match pieces of some files' lines.
type Drawer struct {
	random *rand.Rand
	// shapes has the lines by how they start, so that a rare heading is drawn as often as output is.
	shapes [][]string
}

var digits = regexp.MustCompile(`\d+`)

// NewDrawer takes the texts of pages and records.
func NewDrawer(random *rand.Rand, files []string) *Drawer {
	const shapeBytes = 7
	d := &Drawer{random: random}
	indexes := map[string]int{}
	for _, file := range files {
		for line := range strings.SplitSeq(file, "\n") {
			if strings.TrimSpace(line) == "" {
				continue
			}
			shape := digits.ReplaceAllString(line[:min(len(line), shapeBytes)], "")
			if _, known := indexes[shape]; !known {
				indexes[shape] = len(d.shapes)
				d.shapes = append(d.shapes, nil)
			}
			d.shapes[indexes[shape]] = append(d.shapes[indexes[shape]], line)
		}
	}
	return d
}

// IsEmpty reports whether there is no line to draw from.
func (d *Drawer) IsEmpty() bool { return len(d.shapes) == 0 }

// Draw returns the next query.
func (d *Drawer) Draw() Query {
	var query Query
	switch d.random.IntN(6) {
	case 0, 1, 2:
		piece, _, _ := d.piece()
		query = Query{Text: string(piece), Fixed: true}
	case 3:
		query.Text = d.expression() + "|" + d.expression()
	default:
		query.Text = d.expression()
	}
	if d.random.IntN(4) == 0 {
		query.IgnoreCase = true
		query.Text = strings.ToUpper(query.Text)
	}
	return query
}

// piece returns part of a line, and whether it has the line's start and end.
func (d *Drawer) piece() (piece []rune, startsLine, endsLine bool) {
	line := []rune(pick(d.random, pick(d.random, d.shapes)))
	length := min(len(line), 1+d.random.IntN(pick(d.random, []int{6, 12, 24, 60})))
	lastStart := len(line) - length
	start := pick(d.random, []int{0, lastStart, d.random.IntN(lastStart + 1), d.random.IntN(lastStart + 1)})
	return line[start : start+length], start == 0, start == lastStart
}

// expression returns a piece with some of its characters made wild or optional, and maybe anchored.
func (d *Drawer) expression() string {
	piece, startsLine, endsLine := d.piece()
	var text strings.Builder
	if startsLine && d.random.IntN(2) == 0 {
		text.WriteString("^")
	}
	for i, character := range piece {
		literal := regexp.QuoteMeta(string(character))
		if i > 0 && d.random.IntN(12) == 0 {
			literal = pick(d.random, []string{".", ".*", literal + "?", literal + "+", "(" + literal + "|zq)"})
		}
		text.WriteString(literal)
	}
	if endsLine && d.random.IntN(2) == 0 {
		text.WriteString("$")
	}
	return text.String()
}

func pick[Item any](random *rand.Rand, items []Item) Item { return items[random.IntN(len(items))] }
