package search

import (
	"errors"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/needle"
	"acpfs/internal/transcript"
)

// A log that streams its messages may have a word in no line, but in its chunks once they are
// joined. A skim finds the suspects: the records and messages that seem to hold a phrase. It
// may check no order, and misses what parts two messages, so each suspect is then read in earnest.

// These end a skim that cannot go on, or that no longer pays.
var (
	errDecodeAll = errors.New("every line must be decoded")
	errDense     = errors.New("there are too many suspects")
)

const (
	// mostSuspects in a span cost about as much as decoding it.
	mostSuspects = 32
	// longestMessage bounds the memory for chunks that have no ids to tell their messages apart.
	longestMessage = transcript.SectionBytes
)

func (s sieve) siftChunks(span transcript.Span) (finding, error) {
	chunks := chunkSieve{exact: confirmer{transcript: s.transcript, phrases: s.phrases}}
	err := chunks.skim(span, s.skimHints())
	isDense := errors.Is(err, errDense)
	if isDense && s.enough > 0 {
		return finding{everything: true, gaveUp: true}, nil
	}
	if isDense || errors.Is(err, errDecodeAll) {
		whole := confirmer{transcript: s.transcript, phrases: s.phrases, enough: s.enough}
		return whole.confirm(transcript.Scan{Span: span})
	}
	return chunks.exact.found, err
}

// skimHints returns none if every line must be decoded, apart from those that go on with a run.
func (s sieve) skimHints() []needle.Needle {
	if s.words == nil {
		return nil
	}
	format := &s.transcript.Format
	return slices.Concat(s.hints, s.borrowers(), format.Echoes, format.Streams.Increments)
}

type chunkSieve struct {
	exact    confirmer
	suspects int

	// text is that of the latest chunks of one flow, which lie in span and end at position.
	text     []byte
	flow     event.Flow
	span     transcript.Span
	position event.Position
}

func (s *chunkSieve) skim(span transcript.Span, hints []needle.Needle) error {
	for record, err := range s.exact.transcript.Skim(span, hints) {
		if err != nil {
			return err
		}
		for i := range record.Events {
			if err := s.take(&record.Events[i], record); err != nil {
				return err
			}
		}
	}
	return s.closeMessage()
}

func (s *chunkSieve) take(e *event.Event, record *transcript.Record) error {
	if e.Owner != "" {
		return nil
	}
	if e.Change == event.AppendOutput { // any earlier line of its call may have the start of a word
		return errDecodeAll
	}
	if e.Streamed {
		if err := s.addChunk(e, record); err != nil {
			return err
		}
	}
	isOnlyPieces := record.Line == ""
	if isOnlyPieces || !s.exact.mayShow(e, record) {
		return nil
	}
	if e.Topic == event.Damage { // the mark may tell of lines outside the record's span
		return errDecodeAll
	}
	return s.confirm(record.Span)
}

func (s *chunkSieve) addChunk(e *event.Event, record *transcript.Record) error {
	mayBeRepeat := record.Position <= s.position // which pages leave out from between its neighbours
	if mayBeRepeat || len(s.text) > longestMessage {
		return errDecodeAll
	}
	if flow := e.Flow(); flow != s.flow {
		if err := s.closeMessage(); err != nil {
			return err
		}
		s.flow = flow
		s.span.From = record.Span.From
	}
	s.text = append(s.text, e.Text...)
	s.span.To = record.Span.To
	s.position = record.Position
	return nil
}

var escapedEscape = needle.New(`\u001b`, true)

func (s *chunkSieve) closeMessage() error {
	text := jsonv.Text(s.text)
	s.text = s.text[:0]
	// A terminal's code that one message ends in would swallow the start of the next.
	hasCode := strings.Contains(string(text), "\x1b") || escapedEscape.In(string(text))
	if hasCode || s.exact.holdsOnOneLine(text) {
		return s.confirm(s.span)
	}
	return nil
}

func (s *chunkSieve) confirm(suspect transcript.Span) error {
	s.suspects++
	if s.suspects > mostSuspects {
		return errDense
	}
	_, err := s.exact.confirm(transcript.Scan{Span: suspect})
	return err
}
