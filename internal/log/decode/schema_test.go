package decode

import (
	"slices"
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
)

// speaker is all that the test's decoders know of their log.
type speaker jsonv.Text

func says(word jsonv.Text) func(speaker, *Record, Line, Context) {
	return func(_ speaker, r *Record, _ Line, _ Context) { r.Add(event.Event{Text: word}) }
}

func usageOf(_ speaker, _ *Record, l Line, _ Context) []event.Usage {
	return []event.Usage{{Reply: string(l.ID)}}
}

var testEnvelope = &Envelope{Type: "type", Time: "at", ID: "id", Agent: "by"}

var testSchema = Schema[speaker]{
	Envelope: testEnvelope,
	Before:   func(s speaker, _ *Record, l Line, _ Context) bool { return speaker(l.Agent) == s },
	Omitted:  &Omissions{Types: []string{"block"}},
	Lines: Lines[speaker]{
		"reply":        {Decode: says("reply"), Usage: usageOf},
		"tool.*":       {Decode: says("any tool")},
		"tool.debug.*": {},
		"tool.end":     {Decode: says("end")},
		"count":        {Usage: usageOf},
	},
}

func recordOf(line jsonv.Value) *Record { return &Record{Record: event.Record{Line: line}} }

func TestALineGoesToTheMostExactEntryForItsType(t *testing.T) {
	format := testSchema.Format("")
	for _, test := range []struct {
		line          jsonv.Value
		said, unknown jsonv.Text
		at            event.Time
	}{
		{line: `{"type":"reply","at":5}`, said: "reply", at: 5},
		{line: `{"at":"1970-01-01T00:00:01Z","type":"tool.end"}`, said: "end", at: 1000},
		{line: `{"type":"tool.start"}`, said: "any tool"},
		{line: `{"type":"tool.debug.trace"}`},
		{line: `{"type":"count"}`},
		{line: `{"type":"novel"}`, unknown: "novel"},
		{line: `{"type":"reply","by":"another","at":5}`, at: 5},
	} {
		r := recordOf(test.line)
		format.Decode(r, nil)
		var said jsonv.Text
		for _, e := range r.Events {
			said += e.Text
		}
		if said != test.said || r.UnknownType != test.unknown || r.At != test.at {
			t.Errorf("%s: said %q at %d, with the unknown type %q", test.line, said, r.At, r.UnknownType)
		}
	}
}

func TestTypesWithoutADecoderAreOmitted(t *testing.T) {
	got := testSchema.Format("").Omitted.Types
	if want := []string{"block", "count", "tool.debug.*"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDerivedHintsHideNoLine(t *testing.T) {
	format := testSchema.Format("")
	for _, line := range []jsonv.Value{
		`{"type":"reply","id":"a"}`,
		`{"id":"a","type":"count"}`,
		"{ \"id\" : \"a\" , \"type\"\t:\t\"reply\" }",
	} {
		facts := format.Usage.Extract(nil, recordOf(line), nil)
		if len(facts) != 1 || facts[0].Reply != "a" || !needle.HoldsAny(string(line), format.Usage.Hints) {
			t.Errorf("%s: its usage is %v, or has no hint", line, facts)
		}
		lineType := line.Get("type").Text()
		if keys := testEnvelope.OfType(lineType).Keys(nil, string(line)); len(keys) != 1 {
			t.Errorf("%s: the index of its type has it under %q", line, keys)
		}
		if keys := testEnvelope.IndexByID().Keys(nil, string(line)); !slices.Equal(keys, []jsonv.Text{"a"}) {
			t.Errorf("%s: the index by id has it under %q", line, keys)
		}
	}
	if format.Titles != nil {
		t.Error("no type has titles, yet they are looked for")
	}
}

func TestAWildcardsUsageHasNoHints(t *testing.T) {
	schema := Schema[speaker]{Envelope: testEnvelope, Lines: Lines[speaker]{"tool.*": {Usage: usageOf}}}
	usage := schema.Format("").Usage
	facts := usage.Extract(nil, recordOf(`{"type":"tool.end"}`), nil)
	if len(facts) != 1 || usage.Hints != nil {
		t.Errorf("got %v, with the hints %v", facts, usage.Hints)
	}
}

func TestAnObjectNestedInABrokenLineIsNoRecord(t *testing.T) {
	for object, want := range map[jsonv.Value]bool{
		`{"type":"reply","at":5}`:          true,
		`{"type":"text","text":"a block"}`: false,
		`{"type":"part","at":{"start":5}}`: false,
		`{"at":5,"role":"has no type"}`:    false,
	} {
		if got := testEnvelope.IsRecord(object); got != want {
			t.Errorf("%s: got %t", object, got)
		}
	}
}
