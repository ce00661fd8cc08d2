package search

import (
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/markdown"
	"acpfs/internal/needle"
	"acpfs/internal/plaintext"
	"acpfs/internal/transcript"
)

// confirmer looks for phrases in the texts of events.
type confirmer struct {
	transcript *transcript.Transcript
	phrases    *phrases
	enough     int
	found      finding

	message stream
	flow    event.Flow
	outputs map[event.CallKey]*stream
	scratch []byte
	texts   []jsonv.Text
}

// stream is a text that comes in pieces, and the records that they are in.
type stream struct {
	text      []byte
	positions []event.Position
}

func (s *stream) add(piece jsonv.Text, position event.Position) {
	s.text = append(s.text, piece...)
	s.positions = append(s.positions, position)
}

// confirm adds what a scan finds, and returns all that has been found.
func (c *confirmer) confirm(scan transcript.Scan) (finding, error) {
	scan.WithReplays = true
	for record, err := range c.transcript.Records(scan) {
		if err != nil {
			return finding{}, err
		}
		if scan.Hints != nil && needle.HoldsAny(string(record.Line), c.transcript.Format.Echoes) {
			c.found.mayEcho = true
		}
		for i := range record.Events {
			if e := &record.Events[i]; e.Owner == "" {
				c.examine(e, record)
			}
		}
		if c.enough > 0 && len(c.found.positions) >= c.enough {
			return finding{everything: true, gaveUp: true}, nil
		}
	}
	c.close(&c.message)
	c.closeOutputs()
	return c.found, nil
}

func (c *confirmer) examine(e *event.Event, record *transcript.Record) {
	if c.transcript.Format.Streams != nil {
		c.join(e, record.Position)
	}
	if !c.mayShow(e, record) {
		return
	}
	c.found.positions = append(c.found.positions, record.Position)
	isCall := e.Kind == event.Call || e.Kind == event.Update
	if isCall && e.ID != "" && (c.holds(markdown.OnOneLine(e.Title)) || c.holds(e.Subject)) {
		c.found.calls = append(c.found.calls, string(e.ID.Clone()))
	}
}

// mayShow reports whether an event may put a hit on its page, or in records/.
func (c *confirmer) mayShow(e *event.Event, record *transcript.Record) bool {
	if record.Cut { // only records/ has the middle of a text that was abridged
		return true
	}
	if c.holdsOnOneLine(e.Text) || c.holdsOnOneLine(e.Body) {
		return true
	}
	if e.SideFile != "" {
		whole := *e
		c.transcript.Restore(&whole)
		if c.holdsOnOneLine(whole.Text) {
			return true
		}
	}
	c.texts = markdown.AppendMinorTexts(c.texts[:0], e)
	if slices.ContainsFunc(c.texts, c.holds) {
		return true
	}
	return c.phrases.orRareLabel && c.phrases.needed.metBy(markdown.WithRareLabels(e))
}

// holds spares most texts their unescaping.
func (c *confirmer) holds(text jsonv.Text) bool {
	raw := string(text)
	if raw == "" {
		return false
	}
	if c.phrases.isAsLogged && !needle.HoldsAny(raw, c.phrases.disguises) {
		return c.phrases.needed.metBy(raw)
	}
	return c.phrases.needed.metBy(c.plain(text))
}

// holdsOnOneLine is holds for a text whose lines stand alone on a page.
func (c *confirmer) holdsOnOneLine(text jsonv.Text) bool {
	if !c.holds(text) {
		return false
	}
	if len(c.phrases.together) == 1 {
		return true
	}
	for line := range strings.Lines(c.plain(text)) {
		if meetsAll(c.phrases.together, line) {
			return true
		}
	}
	return false
}

// plain returns a text as a page has it, until the next call.
func (c *confirmer) plain(text jsonv.Text) string { return plaintext.Clean(text.PlainIn(&c.scratch)) }

func (c *confirmer) join(e *event.Event, position event.Position) {
	if flow := e.Flow(); flow != event.Passes && flow != c.flow {
		c.close(&c.message)
		c.flow = flow
	}
	if e.Resets {
		c.closeOutputs()
	}
	if e.Streamed {
		c.message.add(e.Text, position)
	}
	if e.Change == event.KeepOutput {
		return
	}
	output := c.outputs[e.CallKey()]
	if output == nil {
		if c.outputs == nil {
			c.outputs = map[event.CallKey]*stream{}
		}
		output = new(stream)
		c.outputs[e.CallKey()] = output
	}
	if e.Change == event.ReplaceOutput {
		c.close(output)
	}
	output.add(e.Text, position)
}

func (c *confirmer) close(s *stream) {
	if len(s.positions) > 1 && c.holdsOnOneLine(jsonv.Text(s.text)) {
		c.found.positions = append(c.found.positions, s.positions...)
	}
	s.text, s.positions = s.text[:0], s.positions[:0]
}

func (c *confirmer) closeOutputs() {
	for _, output := range c.outputs {
		c.close(output)
	}
	clear(c.outputs)
}
