package decode

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Schema declares a log's types of line, and Format derives the rest from it. D is what the
// functions need to know of the one log that they read, such as whether it is a subagent's.
type Schema[D any] struct {
	Envelope *Envelope
	// Before, if set, sees every line before its type's Decode does. It returns false to skip the line.
	Before func(d D, r *Record, l Line, c Context) bool
	Lines  Lines[D]
	// Omitted is what the decoders leave out of the lines that they read.
	Omitted *Omissions

	once    sync.Once
	derived derived[D]
}

// Lines says what each type of line means. "model.*" stands for the types that start with "model."
// and have no entry of their own, "*" for all the rest, and "" for a line with no type.
// acpfs doctor counts the lines that no entry is for, so that a change of format is seen.
type Lines[D any] map[jsonv.Text]LineType[D]

// LineType reads one type of line. Each function is optional. A type without Decode is left out on purpose.
type LineType[D any] struct {
	// Decode adds the line's events to its record, whose time is set already.
	Decode func(d D, r *Record, l Line, c Context)

	// What these return outlives the line, so its strings must be its own.
	Usage     func(d D, r *Record, l Line, c Context) []event.Usage
	Processes func(d D, r *Record, l Line, c Context) []event.ProcessChange
	Titles    func(d D, r *Record, l Line, c Context) []Title
}

// derived is what follows from a schema alone, and so serves all its logs.
type derived[D any] struct {
	wildcards []jsonv.Text // the longest first
	omitted   Omissions
	usage     func(d D) *Extractor[event.Usage]
	processes func(d D) *Extractor[event.ProcessChange]
	titles    func(d D) *Extractor[Title]
}

// Format returns the format of one log. The caller may add to it.
func (s *Schema[D]) Format(d D) Format {
	s.once.Do(s.derive)
	return Format{
		Decode:    func(r *Record, c Context) { s.decode(d, r, c) },
		IsRecord:  s.Envelope.IsRecord,
		Envelope:  s.Envelope,
		Omitted:   &s.derived.omitted,
		Usage:     s.derived.usage(d),
		Processes: s.derived.processes(d),
		Titles:    s.derived.titles(d),
	}
}

func (s *Schema[D]) derive() {
	if s.Omitted != nil {
		s.derived.omitted = *s.Omitted
	}
	types := slices.Clone(s.derived.omitted.Types)
	for _, name := range slices.Sorted(maps.Keys(s.Lines)) {
		if s.Lines[name].Decode == nil {
			types = append(types, string(name))
		}
		if name.HasSuffix("*") {
			s.derived.wildcards = append(s.derived.wildcards, name)
		}
	}
	s.derived.omitted.Types = types
	slices.SortFunc(s.derived.wildcards, func(a, b jsonv.Text) int { return len(b) - len(a) })

	s.derived.usage = extractorOf(s, func(t LineType[D]) factsOf[D, event.Usage] { return t.Usage })
	s.derived.processes = extractorOf(s, func(t LineType[D]) factsOf[D, event.ProcessChange] { return t.Processes })
	s.derived.titles = extractorOf(s, func(t LineType[D]) factsOf[D, Title] { return t.Titles })
}

func (s *Schema[D]) lookUp(name jsonv.Text) (lineType LineType[D], isKnown bool) {
	if lineType, isKnown = s.Lines[name]; isKnown {
		return lineType, true
	}
	for _, wildcard := range s.derived.wildcards {
		if strings.HasPrefix(string(name), strings.TrimSuffix(string(wildcard), "*")) {
			return s.Lines[wildcard], true
		}
	}
	return lineType, false
}

func (s *Schema[D]) decode(d D, r *Record, c Context) {
	l := s.Envelope.Of(r)
	r.At = l.Time()
	if s.Before != nil && !s.Before(d, r, l, c) {
		return
	}
	switch lineType, isKnown := s.lookUp(l.Type); {
	case !isKnown:
		s.derived.omitted.Skip(r, l.Type)
	case lineType.Decode != nil:
		lineType.Decode(d, r, l, c)
	}
}

type factsOf[D, Fact any] = func(d D, r *Record, l Line, c Context) []Fact

// extractorOf joins one of the functions of all types into a log's extractor, which is nil if no type has it.
func extractorOf[D, Fact any](s *Schema[D], pick func(LineType[D]) factsOf[D, Fact]) func(d D) *Extractor[Fact] {
	var words []string
	needsEveryLine := false
	for name, lineType := range s.Lines {
		if pick(lineType) != nil {
			words = append(words, wordOf(name))
			needsEveryLine = needsEveryLine || name == "" || name.HasSuffix("*")
		}
	}
	if words == nil {
		return func(D) *Extractor[Fact] { return nil }
	}
	hints := Hints(words...)
	if needsEveryLine {
		hints = nil
	}
	return func(d D) *Extractor[Fact] {
		return &Extractor[Fact]{Hints: hints, Extract: func(facts []Fact, r *Record, c Context) []Fact {
			l := s.Envelope.Of(r)
			if lineType, _ := s.lookUp(l.Type); pick(lineType) != nil {
				return append(facts, pick(lineType)(d, r, l, c)...)
			}
			return facts
		}}
	}
}
