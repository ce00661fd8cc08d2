package markdown

import (
	"cmp"
	"container/list"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Stream writes events as they come and never takes a byte back, so what it has
// written of some records is the start of what it writes of more. A message is written
// once it is closed, a call when it starts, and its result when it ends.
type Stream struct {
	blocks
	// lookBack names a call that started before the stream did.
	// It is nil after a reset, since no earlier call goes on.
	lookBack func(event.CallKey) *CallNames

	message *Item      // streamed, and still open
	flow    event.Flow // of that message
	chunks  []byte     // its text so far
	calls   map[event.CallKey]*streamedCall
	waiting list.List // the calls with something unwritten, in order
	// Of the calls started since each was last emptied, those that had no heading, and those that might be early.
	unannounced, early []*streamedCall
	newest             *streamedCall // the one that the last block belongs to
	items              []Item
}

type streamedCall struct {
	*call
	announced bool
	inWaiting *list.Element // nil unless it waits
	// mayBeEarly is set for a result that is held back, as its call may come next.
	mayBeEarly bool
	linked     string // the trajectory that has been written, which progress reports repeat
}

// NewStream returns a stream that appends to out. lookBack finds a call in the records before the stream.
func (l Layout) NewStream(out []byte, lookBack func(event.CallKey) *CallNames) *Stream {
	return &Stream{
		blocks:   blocks{writer: writer{out: out}, Layout: l},
		lookBack: lookBack,
		calls:    map[event.CallKey]*streamedCall{},
	}
}

// Bytes returns what has been written.
func (s *Stream) Bytes() []byte { return s.out }

// Held returns about how many bytes the stream holds.
func (s *Stream) Held() int {
	const callCost, chunkCost = 1 << 10, 32
	held := cap(s.out) + callCost*len(s.calls) + cap(s.chunks)
	for waiting := s.waiting.Front(); waiting != nil; waiting = waiting.Next() {
		for _, output := range waiting.Value.(*streamedCall).output {
			held += chunkCost + len(output)
		}
	}
	return held
}

// Add writes what a record completes.
func (s *Stream) Add(record *event.Record) {
	s.items = AppendItems(s.items[:0], record)
	for i := range s.items {
		it := &s.items[i]
		if s.endsMessage(it) {
			s.closeMessage()
			s.announceWaiting()
		}
		if it.Resets || it.Kind == event.TurnEnd {
			s.Close()
		}
		if it.Resets {
			clear(s.calls)
			s.lookBack = nil
		}
		if !s.Shows(&it.Event) {
			continue
		}
		if isCallOrUpdate(&it.Event) {
			s.addToCall(it)
			continue
		}
		s.releaseEarly()
		if it.Streamed {
			s.chunks = append(s.chunks, it.Text...)
			if s.message == nil {
				s.message = s.Keep(it)
				s.flow = it.Flow()
			}
		} else {
			s.block(it)
			s.newest = nil
		}
	}
}

// endsMessage reports whether what is open must be written before an item.
func (s *Stream) endsMessage(it *Item) bool {
	flow := it.Flow()
	if flow == event.Passes {
		return false
	}
	return s.message == nil || flow != s.flow || it.Attachments != nil
}

// Close writes what is still open. It is for a point that no message runs across.
func (s *Stream) Close() {
	s.closeMessage()
	for s.waiting.Len() > 0 {
		s.finish(s.waiting.Front().Value.(*streamedCall))
	}
}

func (s *Stream) closeMessage() {
	if s.message != nil {
		s.message.Text = jsonv.Text(s.chunks)
		s.block(s.message)
		s.message = nil
		s.chunks = s.chunks[:0]
		s.newest = nil
	}
}

func (s *Stream) addToCall(it *Item) {
	c := s.calls[it.CallKey()]
	mayBeHeldBack := c == nil && it.Kind == event.Update || c != nil && c.mayBeEarly
	isWrittenAtOnce := it.Status.Ended() && !mayBeHeldBack
	if !isWrittenAtOnce { // so it outlives its line
		it.Detach()
	}
	if c == nil || it.Kind == event.Call {
		c = s.start(it)
	} else {
		s.update(c, it)
	}
	if c.inWaiting == nil {
		c.inWaiting = s.waiting.PushBack(c)
	}
	if c.mayBeEarly {
		return
	}
	if c.Status.Ended() {
		s.finish(c)
	} else if c.Subject != "" || hasInput(&c.Event) { // some agents send the input after the start
		s.announce(c)
	}
}

// start begins a call at its start, or at the first update that the stream has of it.
func (s *Stream) start(it *Item) *streamedCall {
	key := it.CallKey()
	earlier := s.calls[key]
	c := &streamedCall{call: newCall(it), announced: it.Kind == event.Update}
	s.calls[key] = c
	if !c.announced {
		s.unannounced = append(s.unannounced, c)
	}
	switch {
	case it.Kind == event.Update:
		if s.lookBack != nil {
			s.lookBack(key).name(key, c.call)
		}
		c.mayBeEarly = !c.startFound
		s.early = append(s.early, c)
	case earlier != nil && earlier.mayBeEarly && c.lacksResult():
		c.takeEarlyResult(earlier.call)
		s.stopWaiting(earlier)
	}
	return c
}

func (s *Stream) update(c *streamedCall, it *Item) {
	if it.Subject != "" && !it.Subject.Is(c.Subject.Plain()) {
		c.subjectShown = false
		if s.newest == c {
			s.newest = nil // the new name needs a heading
		}
	}
	c.fold(it)
	if c.announced {
		c.At = it.At
	}
}

func (s *Stream) announceWaiting() {
	for _, c := range s.unannounced {
		s.announce(c)
	}
	s.unannounced = s.unannounced[:0]
}

func (s *Stream) announce(c *streamedCall) {
	if c.announced {
		return
	}
	s.callHeading(c.call, "")
	s.input(c.call)
	// The input is written, so a later block shows only what updates bring.
	c.Detail = ""
	c.Body = ""
	c.Steps = nil
	c.announced = true
	c.started = false
	c.subjectShown = true
	s.newest = c
}

func (s *Stream) finish(c *streamedCall) {
	s.announce(c)
	if c.Trajectory.ID == c.linked {
		c.Trajectory = event.Trajectory{}
	}
	c.linked = cmp.Or(strings.Clone(c.Trajectory.ID), c.linked)
	c.Text = concat(c.output)
	c.output = append(c.output[:0], c.Text)
	if hasInput(&c.Event) || hasResult(&c.Event) || c.Status == event.Failed || c.Status == event.Unrecorded {
		if s.newest != c {
			s.callHeading(c.call, "")
		}
		s.input(c.call)
		s.result(c.call)
		s.newest = c
	}
	// Only the name is kept, for a late update.
	name := event.Event{
		IsCommand: c.IsCommand,
		Title:     c.Title.Head(keptTitleLimit).Clone(),
		Subject:   c.Subject.Head(keptSubjectLimit).Clone(),
	}
	if c.Status.Ended() {
		name.Status = event.Completed
	}
	*c.call = call{Item: Item{Event: name}, subjectShown: true}
	s.stopWaiting(c)
}

func (s *Stream) stopWaiting(c *streamedCall) {
	c.mayBeEarly = false
	if c.inWaiting != nil {
		s.waiting.Remove(c.inWaiting)
		c.inWaiting = nil
	}
}
