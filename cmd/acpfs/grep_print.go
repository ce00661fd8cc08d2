package main

import (
	"bufio"
	"cmp"
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/search"
)

// The colours are grep's.
const (
	pathColour    = "35"
	numberColour  = "32"
	matchColour   = "1;31"
	headingColour = "1"
)

// printer writes hits as grep -Hn does. On a terminal it puts each session's under a heading.
type printer struct {
	out     *bufio.Writer
	pattern *search.Pattern
	catalog *catalog.Catalog

	namesOnly, counts  bool
	onlyMatching, json bool
	separates          bool // puts -- between lines that are not neighbours
	isTerminal, colour bool

	matched    bool
	hasPrinted bool
	session    string // of the last file printed
}

func (g *grepFlags) newPrinter(a *app, pattern *search.Pattern) *printer {
	isTerminal := term.IsTerminal(int(os.Stdout.Fd()))
	return &printer{
		out:          bufio.NewWriter(stdout{}),
		pattern:      pattern,
		catalog:      a.catalog,
		namesOnly:    g.namesOnly,
		counts:       g.counts,
		onlyMatching: g.onlyMatching,
		json:         g.json,
		separates:    g.isGiven("context") || g.isGiven("before-context") || g.isGiven("after-context"),
		isTerminal:   isTerminal,
		colour:       isTerminal && os.Getenv("NO_COLOR") == "",
	}
}

// print writes one file's hits. With showsZero, -c has a line for it even if there are none.
func (p *printer) print(path string, hits iter.Seq[search.Hit], showsZero bool) error {
	switch {
	case p.namesOnly:
		p.name(path, hits)
	case p.counts:
		p.count(path, hits, showsZero)
	default:
		p.lines(path, hits)
	}
	return p.out.Flush()
}

func (p *printer) name(path string, hits iter.Seq[search.Hit]) {
	for range hits {
		p.matched = true
		if p.json {
			_ = p.object(path, func(*jsonv.Builder) {}) // Flush reports an error
			return
		}
		p.startGroup(path, false)
		fmt.Fprintln(p.out, p.paint(pathColour, path))
		return
	}
}

func (p *printer) count(path string, hits iter.Seq[search.Hit], showsZero bool) {
	count := 0
	for range hits {
		p.matched = true
		count++
	}
	switch {
	case count == 0 && !showsZero:
	case p.json:
		_ = p.object(path, func(b *jsonv.Builder) { b.Int("count", int64(count)) }) // Flush reports an error
	default:
		p.startGroup(path, false)
		fmt.Fprintf(p.out, "%s:%d\n", p.paint(pathColour, path), count)
	}
}

func (p *printer) lines(path string, hits iter.Seq[search.Hit]) {
	next := 0 // the number of the line after the last one printed
	for hit := range hits {
		p.matched = true
		if hit.Number != next && !p.json {
			p.startGroup(path, p.separates)
		}
		next = hit.Number + 1
		for _, part := range p.parts(hit) {
			if p.line(path, hit, part) != nil {
				return // Flush reports it
			}
		}
	}
}

// parts returns what is printed of a hit: its line, or with -o each match that is not empty.
func (p *printer) parts(hit search.Hit) []string {
	line := string(hit.Line)
	if !p.onlyMatching {
		return []string{line}
	}
	if hit.IsContext {
		return nil
	}
	var matches []string
	for _, span := range p.pattern.Spans(line) {
		if span[0] < span[1] {
			matches = append(matches, line[span[0]:span[1]])
		}
	}
	return matches
}

func (p *printer) line(path string, hit search.Hit, part string) error {
	if p.json {
		return p.hitObject(path, hit, part)
	}
	mark := ":"
	if hit.IsContext {
		mark = "-"
	}
	number := p.paint(numberColour, strconv.Itoa(hit.Number))
	_, err := fmt.Fprintln(p.out, p.paint(pathColour, path)+mark+number+mark+p.text(hit, part))
	return err
}

func (p *printer) text(hit search.Hit, line string) string {
	if p.isTerminal {
		line = plaintext.Clean(line) // a process's output or raw.jsonl could drive the terminal
	}
	if p.onlyMatching {
		return p.paint(matchColour, line)
	}
	if !p.colour || hit.IsContext {
		return line
	}
	var painted strings.Builder
	done := 0
	for _, span := range p.pattern.Spans(line) {
		painted.WriteString(line[done:span[0]])
		painted.WriteString(p.paint(matchColour, line[span[0]:span[1]]))
		done = span[1]
	}
	return painted.String() + line[done:]
}

// startGroup writes what comes before a run of lines: a new session's heading, or else the separator.
func (p *printer) startGroup(path string, separates bool) {
	session, _ := inSession(path)
	switch {
	case p.isTerminal && session != p.session:
		if p.hasPrinted {
			fmt.Fprintln(p.out)
		}
		p.heading(session)
	case separates && p.hasPrinted:
		fmt.Fprintln(p.out, "--")
	}
	p.session = session
	p.hasPrinted = true
}

func (p *printer) heading(name string) {
	entry, err := p.catalog.Find(name)
	if err != nil {
		return // the file is in no session, or that has just been deleted
	}
	session := catalog.Describe(entry)
	title := cmp.Or(session.Info.Title, "untitled")
	project := session.ShortProjectName()
	date := session.Info.UpdatedAt.UTC().Local().Format("2006-01-02 15:04")
	fmt.Fprintf(p.out, "%s · %s · %s\n", p.paint(headingColour, plaintext.Cell(title)), project, date)
}

func (p *printer) paint(colour, text string) string {
	if !p.colour || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[m"
}
