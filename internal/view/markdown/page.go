package markdown

import (
	"cmp"
	"fmt"
	"math"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// entry is a block of a page: a call, or any other item with its chunks joined.
type entry struct {
	*call
	key    event.CallKey
	turn   int // counts the resets before the call
	item   *Item
	chunks []jsonv.Text
}

// Folded is a run of items as the blocks that show it.
type Folded struct {
	entries []entry
	// orphans are the calls that started before the items, by key.
	orphans map[event.CallKey]*call
	// First and Last are the times of the oldest and newest item that has one.
	First, Last event.Time
}

// Fold joins streamed chunks and gives each call its updates. Items are oldest first.
func (l Layout) Fold(items []*Item) *Folded {
	f := &Folded{orphans: map[event.CallKey]*call{}, entries: make([]entry, 0, len(items))}
	calls := map[event.CallKey]*call{}
	turn := 0
	open := -1 // the entry of the streamed message that further chunks join
	openFlow := event.Passes
	for _, it := range items {
		flow := it.Flow()
		if flow != event.Passes && (flow != openFlow || it.TooLarge > 0 || it.Attachments != nil) {
			open = -1
			openFlow = event.Passes
		}
		if it.Resets {
			turn++
			clear(calls)
		}
		if !l.Shows(&it.Event) {
			continue
		}
		f.First = cmp.Or(f.First, it.At)
		f.Last = cmp.Or(it.At, f.Last)
		switch {
		case it.Kind == event.Update && calls[it.CallKey()] != nil:
			calls[it.CallKey()].fold(it)
		case isCallOrUpdate(&it.Event):
			c := newCall(it)
			calls[it.CallKey()] = c
			if !c.started && turn == 0 {
				f.orphans[it.CallKey()] = c
			}
			f.entries = append(f.entries, entry{call: c, key: it.CallKey(), turn: turn})
		case open >= 0:
			f.entries[open].chunks = append(f.entries[open].chunks, it.Text)
		default:
			f.entries = append(f.entries, entry{item: it})
			if it.Streamed {
				open = len(f.entries) - 1
				openFlow = flow
				f.entries[open].chunks = []jsonv.Text{it.Text}
			}
		}
	}
	return f
}

// Wants reports whether a look-back could still name a call.
func (f *Folded) Wants() bool { return len(f.orphans) > 0 }

// LookAt takes the names of calls from an older record. Records come newest first.
func (f *Folded) LookAt(record *event.Record) {
	for i := len(record.Events) - 1; i >= 0; i-- {
		e := &record.Events[i]
		if e.Resets {
			clear(f.orphans)
		}
		c := f.orphans[e.CallKey()]
		if c == nil || !isCallOrUpdate(e) {
			continue
		}
		if c.Subject == "" && e.Subject != "" {
			c.Subject = e.Subject.Clone() // whole, since the outline looks for git commit in it
			c.subjectShown = true
		}
		c.takeName(e)
		if c.startFound {
			delete(f.orphans, e.CallKey())
		}
	}
}

// takeName takes what an older event says of a call's name, and notes whether it is the start.
func (c *call) takeName(e *event.Event) {
	if c.Title == "" {
		c.Title = e.Title.Head(keptTitleLimit).Clone()
		c.IsCommand = e.IsCommand
	}
	if c.Subject == "" && e.Subject != "" {
		c.Subject = e.Subject.Head(keptSubjectLimit).Clone()
		c.subjectShown = true
	}
	c.startFound = e.Kind == event.Call
}

func (b *blocks) folded(f *Folded) {
	f.joinEarlyResults()
	for _, e := range f.entries {
		switch {
		case e.call != nil:
			b.call(e.call)
		case len(e.chunks) > 1:
			joined := *e.item
			joined.Text = concat(e.chunks)
			b.block(&joined)
		default:
			b.block(e.item)
		}
	}
}

// AppendBlocks appends the blocks alone, for a file that has a heading of its own.
func (l Layout) AppendBlocks(out []byte, f *Folded) []byte {
	b := blocks{writer: writer{out: out}, Layout: l}
	b.folded(f)
	return b.out
}

// Frame is what surrounds a page's blocks. It has no title or rank, and does not say
// whether a newer page exists, since those change and a page must not.
type Frame struct {
	Heading     string
	First, Last event.Position
	// Older is the name of the page before, or "" at the start of the transcript.
	Older string
	// Newer is the cursor to what follows the page.
	Newer string
}

// AppendPage appends a whole page.
func (l Layout) AppendPage(out []byte, frame Frame, f *Folded) []byte {
	b := blocks{writer: writer{out: out}, Layout: l}
	b.page(frame, f)
	return b.out
}

// FrameCost bounds a page without its blocks, given the longest name of a cursor.
func (l Layout) FrameCost(heading, cursor string) int {
	b := blocks{writer: writer{measuring: true}, Layout: l}
	b.page(Frame{heading, math.MaxInt64, math.MaxInt64, cursor, cursor}, &Folded{First: 1, Last: math.MaxInt32})
	return b.bound
}

func (b *blocks) page(frame Frame, f *Folded) {
	older := "Nothing is older."
	if frame.Older != "" {
		older = "Older: `" + b.Dir + "pages/" + frame.Older + "`"
	}
	b.title(frame.Heading, f)
	b.put(fmt.Sprintf("\nPositions %d-%d. Title and directory: `info.json`. ", frame.First, frame.Last))
	b.put("Newer, if any: `", b.Dir, "pages/", frame.Newer, "`. ", older, "\n")
	b.folded(f)
	b.put("\n---\n\n", older, "\n")
}

func (b *blocks) title(heading string, f *Folded) {
	b.put("# ")
	b.words(jsonv.Escape(heading))
	b.period(f)
	b.put("\n")
}

func (b *blocks) period(f *Folded) {
	b.time(f.First, dateAndClock)
	first := f.First.UTC().Format(dateAndClock)
	last := f.Last.UTC().Format(dateAndClock)
	const day = len("2006-01-02 ")
	if first[:day] != last[:day] {
		b.put(" to ", last)
	} else if first != last {
		b.put(" to ", last[day:])
	}
}

// Record returns one record as a file of its own.
func (l Layout) Record(heading string, position event.Position, f *Folded) []byte {
	b := blocks{Layout: l}
	b.title(fmt.Sprintf("%s, record %d", heading, position), f)
	b.folded(f)
	if len(f.entries) == 0 {
		b.put(fmt.Sprintf("\nPages show nothing of this record. As logged: `%srecords/%d.json`\n", l.Dir, position))
	}
	return b.out
}

// Title returns the first line of a file about a whole transcript.
func Title(heading string) []byte {
	var b blocks
	b.title(heading, &Folded{})
	return b.out
}
