package whole

import (
	"sync"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/markdown"
	"acpfs/internal/transcript"
	"acpfs/pages"
)

// sectionStream is a section of transcript.md, written as far as a place.
type sectionStream struct {
	*markdown.Stream
	from, upTo transcript.Place
	earlier    *pages.EarlierCalls
	// canGoOn is set unless the last record lay beside damage, where a scan must not start.
	canGoOn bool
}

func newSectionStream(out []byte, t *transcript.Transcript, from transcript.Place) *sectionStream {
	s := &sectionStream{from: from, upTo: from, canGoOn: true}
	findCall := func(key event.CallKey) *markdown.CallNames { return s.earlier.Find(key) }
	s.Stream = markdown.Layout{Dir: t.Dir}.NewStream(out, findCall)
	return s
}

// extend adds the records up to a place.
func (s *sectionStream) extend(t *transcript.Transcript, to transcript.Place) error {
	unread := transcript.Span{From: s.upTo, To: to}
	defer t.Admit(unread)()
	s.earlier = pages.CallsBefore(t, s.from)
	defer s.earlier.Stop()
	for record, err := range t.Records(textOf(unread)) {
		if err != nil {
			return err
		}
		for i := range record.Events {
			t.Restore(&record.Events[i])
		}
		s.Add(&record.Record)
		s.upTo = record.Span.To
		s.canGoOn = record.Alone
	}
	return s.earlier.Err
}

func renderTranscript(out []byte, t *transcript.Transcript, s section) ([]byte, error) {
	if !s.sealed && t.IsLarge(s.span) {
		return resumeTranscript(out, t, s.span)
	}
	stream := newSectionStream(out, t, s.span.From)
	if err := stream.extend(t, s.span.To); err != nil {
		return nil, err
	}
	if s.sealed {
		stream.Close()
	}
	return stream.Bytes(), nil
}

// pausedStream waits for the log to grow.
type pausedStream struct {
	mu     sync.Mutex // guards stream, which is nil while it is in use
	stream *sectionStream
}

func (p *pausedStream) take() *sectionStream {
	p.mu.Lock()
	defer p.mu.Unlock()
	stream := p.stream
	p.stream = nil
	return stream
}

// resumeTranscript renders a last section that has outgrown the others, as one does while a
// long message streams in. It goes on from where the last rendering stopped.
func resumeTranscript(out []byte, t *transcript.Transcript, span transcript.Span) ([]byte, error) {
	type pausedKey struct{}
	var stream *sectionStream
	if paused, found := cache.Peek[*pausedStream](t.Rendered(), pausedKey{}); found {
		stream = paused.take()
	}
	if stream == nil || stream.from != span.From || span.To.Before(stream.upTo) {
		stream = newSectionStream(nil, t, span.From)
	}
	if err := stream.extend(t, span.To); err != nil {
		return nil, err
	}
	out = append(out, stream.Bytes()...)
	// More text than this comes of long lines, and is not worth holding twice.
	if stream.canGoOn && len(stream.Bytes()) <= 2*transcript.SectionBytes {
		t.Rendered().Put(pausedKey{}, &pausedStream{stream: stream}, stream.Held())
	}
	return out, nil
}
