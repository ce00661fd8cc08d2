package whole

import (
	"slices"
	"sync/atomic"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/markdown"
	"acpfs/pages"
)

// sectionStream is a section of transcript.md, written as far as a place.
type sectionStream struct {
	*markdown.Stream
	from, upTo transcript.Place
	earlier    *pages.EarlierCalls
	// canGoOn is set unless the last record lay beside damage, where a scan must not start.
	canGoOn bool
	// sideFiles are those that have gone into the text.
	sideFiles []transcript.SideFile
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
			s.sideFiles = t.RestoreSteadily(s.sideFiles, &record.Events[i])
		}
		s.Add(&record.Record)
		s.upTo = record.Span.To
		s.canGoOn = record.Alone
	}
	return s.earlier.Err
}

// renderTranscript pauses in a last section that has outgrown the others, as one does while
// a long message streams in, so that an append costs only itself.
// Benchmark: ls -l whole/transcript.md after an append, on acpmux-long-message.
func renderTranscript(out []byte, t *transcript.Transcript, s section) (rendering, error) {
	stream := takePaused(t, s)
	pauses := mayPause(t, s)
	hasOwnBuffer := stream != nil || pauses
	switch {
	case !hasOwnBuffer:
		stream = newSectionStream(out, t, s.span.From)
	case stream == nil:
		stream = newSectionStream(nil, t, s.span.From)
	}
	if err := stream.extend(t, s.span.To); err != nil {
		return rendering{}, err
	}
	if s.sealed {
		stream.Close()
	}
	// More text than this comes of long lines, and is not worth holding twice.
	isShort := len(stream.Bytes()) <= 2*transcript.SectionBytes
	if !pauses || !isShort || !stream.canGoOn {
		return rendering{stream.after(out, hasOwnBuffer), stream.sideFiles}, nil
	}
	made := rendering{append(out, stream.Bytes()...), slices.Clone(stream.sideFiles)}
	paused := new(pausedStream)
	paused.Store(stream)
	t.Rendered().Put(pausedKey{s.file, s.span.From}, paused, stream.Held())
	return made, nil
}

func mayPause(t *transcript.Transcript, s section) bool { return !s.sealed && t.IsLarge(s.span) }

// after returns out followed by the text of a stream that is not used again.
func (s *sectionStream) after(out []byte, hasOwnBuffer bool) []byte {
	if !hasOwnBuffer || len(out) == 0 {
		return s.Bytes()
	}
	return append(out, s.Bytes()...)
}

type (
	pausedKey struct {
		file fileKey
		from transcript.Place
	}
	// pausedStream is nil once a rendering has taken the stream.
	pausedStream = atomic.Pointer[sectionStream]
)

// takePaused returns the stream that has written the start of a section, or nil.
func takePaused(t *transcript.Transcript, s section) *sectionStream {
	paused, found := cache.Peek[*pausedStream](t.Rendered(), pausedKey{s.file, s.span.From})
	if !found {
		return nil
	}
	t.Rendered().Forget(pausedKey{s.file, s.span.From})
	stream := paused.Swap(nil)
	if stream == nil || s.span.To.Before(stream.upTo) {
		return nil
	}
	return stream
}
