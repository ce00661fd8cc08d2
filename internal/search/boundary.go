package search

import (
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// boundary is a test of the characters on both sides of a place in a line.
//
// RE2 has only \b, for ASCII words, and no look-around. So a boundary is written as an empty
// group with its name. RE2 passes over that and finds too much, and boundedProgram confirms.
type boundary string

const (
	wordStart     boundary = "acpfsWordStart"
	wordEnd       boundary = "acpfsWordEnd"
	wordEdge      boundary = "acpfsWordEdge"
	noWordEdge    boundary = "acpfsNoWordEdge"
	notAfterWord  boundary = "acpfsNotAfterWord"
	notBeforeWord boundary = "acpfsNotBeforeWord"
)

var boundaryTests = map[boundary]func(afterWord, beforeWord bool) bool{
	wordStart:     func(afterWord, beforeWord bool) bool { return !afterWord && beforeWord },
	wordEnd:       func(afterWord, beforeWord bool) bool { return afterWord && !beforeWord },
	wordEdge:      func(afterWord, beforeWord bool) bool { return afterWord != beforeWord },
	noWordEdge:    func(afterWord, beforeWord bool) bool { return afterWord == beforeWord },
	notAfterWord:  func(afterWord, _ bool) bool { return !afterWord },
	notBeforeWord: func(_, beforeWord bool) bool { return !beforeWord },
}

func (b boundary) group() string { return "(?P<" + string(b) + ">)" }

func isInWord(r rune) bool {
	if r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return true
	}
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic)
}

// boundedProgram matches a pattern that has boundaries, in time linear in the line.
type boundedProgram struct {
	*syntax.Prog
	tests []func(afterWord, beforeWord bool) bool // by group; nil for an ordinary one
}

// newBoundedProgram returns nil for a pattern with no boundary.
func newBoundedProgram(expression string) (*boundedProgram, error) {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	var p boundedProgram
	hasBoundary := false
	for _, name := range parsed.CapNames() {
		test := boundaryTests[boundary(name)]
		p.tests = append(p.tests, test)
		hasBoundary = hasBoundary || test != nil
	}
	if !hasBoundary {
		return nil, nil
	}
	p.Prog, err = syntax.Compile(parsed.Simplify())
	return &p, err
}

// attempt is a match in progress: its next instruction, and where in the line it began.
type attempt struct {
	next  uint32
	start int
}

// boundedRun is a program at one place in a line.
type boundedRun struct {
	*boundedProgram
	place         int
	before, after rune      // -1 beyond the line
	visited       []int     // by instruction, the last place that reached it, plus one
	waiting       []attempt // for the next character, earliest start first
	match         []int
}

// find returns the start and end of the leftmost longest match that starts at from or later, or nil.
func (p *boundedProgram) find(line string, from int) []int {
	run := boundedRun{boundedProgram: p, place: from, before: -1, visited: make([]int, len(p.Inst))}
	if from > 0 {
		run.before, _ = utf8.DecodeLastRuneInString(line[:from])
	}
	var alive []attempt
	for {
		var width int
		run.after, width = utf8.DecodeRuneInString(line[run.place:])
		if width == 0 {
			run.after = -1
		}
		if run.match == nil {
			alive = append(alive, attempt{uint32(p.Start), run.place})
		}
		run.waiting = run.waiting[:0]
		for _, a := range alive {
			run.follow(a.next, a.start)
		}
		alive = alive[:0]
		for _, a := range run.waiting {
			if inst := &p.Inst[a.next]; inst.MatchRune(run.after) {
				alive = append(alive, attempt{inst.Out, a.start})
			}
		}
		if width == 0 || run.match != nil && len(alive) == 0 {
			return run.match
		}
		run.before = run.after
		run.place += width
	}
}

// follow takes every step from an instruction that needs no character.
func (r *boundedRun) follow(next uint32, start int) {
	if r.visited[next] == r.place+1 || r.match != nil && start > r.match[0] {
		return
	}
	r.visited[next] = r.place + 1
	switch inst := &r.Inst[next]; inst.Op {
	case syntax.InstFail:
	case syntax.InstMatch:
		r.match = []int{start, r.place}
	case syntax.InstAlt, syntax.InstAltMatch:
		r.follow(inst.Out, start)
		r.follow(inst.Arg, start)
	case syntax.InstNop:
		r.follow(inst.Out, start)
	case syntax.InstEmptyWidth:
		if inst.MatchEmptyWidth(r.before, r.after) {
			r.follow(inst.Out, start)
		}
	case syntax.InstCapture:
		if test := r.tests[inst.Arg/2]; test == nil || test(isInWord(r.before), isInWord(r.after)) {
			r.follow(inst.Out, start)
		}
	default:
		r.waiting = append(r.waiting, attempt{next, start})
	}
}
