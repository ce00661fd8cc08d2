package markdown

import (
	"slices"

	"github.com/dustin/go-humanize"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Part is a part of a call that a newer update replaces.
type Part uint8

// The parts.
const (
	titlePart Part = iota
	subjectPart
	detailPart
	bodyPart
	diffsPart
	processPart
	agentPart
	OutputPart
	Parts
)

// Cost bounds the bytes that an item adds to a page, whatever else is on it.
type Cost struct {
	Fixed int
	// Opening is due once for a streamed message, and once for a call.
	Opening int
	// Parts is due for the newest item of a call that has each.
	Parts [Parts]int
}

// OrphanCost is due besides for a call whose start is not on the page.
const OrphanCost = len("Result of  · called on an older page") + wordsBound + spanBound

// Total is the cost of an item alone on a page.
func (c *Cost) Total(it *Item) int {
	total := c.Fixed + c.Opening
	for _, part := range &c.Parts {
		total += part
	}
	if it.Kind == event.Update {
		total += OrphanCost
	}
	return total
}

// callOpening covers a call's headings without its name, and its line of failure.
const callOpening = len("\n## Assistant · "+dateAndClock+"\n") +
	len("\n### a call · "+clock+"\n") +
	len("\n**Failed:** exit -9223372036854775808\n")

// messageOpening covers all of an answer or a thought but its text.
var messageOpening = func() int {
	b := blocks{writer: writer{measuring: true}}
	b.block(&Item{Event: event.Event{Kind: event.Answer}})
	return b.bound
}()

// takeBound returns what has been measured since the last call.
func (w *writer) takeBound() int {
	bound := w.bound
	w.bound = 0
	return bound
}

// MeasureChunk returns the parts of the Cost of some text of a streamed message.
func MeasureChunk(text jsonv.Text) (fixed, opening int) { return proseBound(text), messageOpening }

// Measure bounds an item by laying it out without writing it.
func (l Layout) Measure(it *Item) (cost Cost) {
	if it.isPlainChunk() {
		cost.Fixed, cost.Opening = MeasureChunk(it.Text)
		return cost
	}
	b := blocks{writer: writer{measuring: true}, Layout: l}
	if !isCallOrUpdate(&it.Event) {
		b.block(it)
		cost.Fixed = b.takeBound()
		return cost
	}
	cost.Opening = callOpening
	if l.Chat {
		b.measureChatLine(it, &cost)
		return cost
	}
	b.words(it.Title)
	b.wordsInFull(it.Title)
	cost.Parts[titlePart] = b.takeBound()
	if it.Subject != "" {
		if cut := b.name("", it.Subject); cut {
			b.subjectInFull(&it.Event)
		}
		cost.Parts[subjectPart] = b.takeBound()
	}
	b.tooLarge(it.Position, it.TooLarge)
	if it.SideFile != "" {
		b.preview(it.Position)
	}
	cost.Fixed = b.takeBound()
	if it.Detail != "" {
		b.prose(it.Detail, plainProse)
		cost.Parts[detailPart] = b.takeBound()
	}
	b.body(&it.Event)
	cost.Parts[bodyPart] = b.takeBound()
	b.diffs("", it.Diffs)
	cost.Parts[diffsPart] = b.takeBound()
	b.backgroundStart(&it.Event)
	cost.Parts[processPart] = b.takeBound()
	b.trajectory(it.Trajectory)
	cost.Parts[agentPart] = b.takeBound()
	if it.Change != event.KeepOutput {
		b.text(it.Style, it.Text)
		b.attachments(it.Attachments)
		cost.Parts[OutputPart] = b.takeBound() + 1 // an empty output replaces too
	}
	return cost
}

func (b *blocks) measureChatLine(it *Item, cost *Cost) {
	b.words(it.Title)
	cost.Parts[titlePart] = b.takeBound()
	if it.Subject != "" {
		b.name("", b.brief(it.Subject, it.IsCommand))
		cost.Parts[subjectPart] = b.takeBound() + 1 // a blank subject replaces too
	}
	if it.AsksPerson {
		b.text(it.BodyStyle, it.Body)
		cost.Parts[bodyPart] = b.takeBound()
	}
	if it.IsReport {
		b.prose(it.Text, reportProse)
		cost.Parts[OutputPart] = b.takeBound()
	}
	b.tooLarge(it.Position, it.TooLarge)
	if it.IsReport && it.SideFile != "" {
		b.preview(it.Position)
	}
	cost.Fixed = b.takeBound()
}

// Drop removes a part that a newer item replaces.
func (it *Item) Drop(part Part) {
	switch part {
	case titlePart:
		it.Title = ""
	case subjectPart:
		it.Subject = ""
	case detailPart:
		it.Detail = ""
	case bodyPart:
		it.Body = ""
		it.Steps = nil
	case diffsPart:
		it.Diffs = nil
	case processPart:
		it.Process = ""
	case agentPart:
		it.Trajectory = event.Trajectory{}
	default:
		it.Text = ""
		it.Attachments = nil
		it.Change = event.KeepOutput
	}
}

// Stub cuts the items of a record of size bytes to their heads and tails, until they
// fit in room. Texts give way before items do: the first item may be only a mark of damage.
func (l Layout) Stub(items []Item, size int64, room int) []Item {
	const mostItems, shortText = 4, 64
	kept := min(2048, room/4) // bytes of each text
	entries := 4              // images, steps and diffs of each item
	items = slices.Clone(items[:min(len(items), mostItems)])
	for i := range items {
		items[i].Diffs = patched(items[i].Diffs)
	}
	for {
		stub := slices.Clone(items)
		total := 0
		stub[0].TooLarge = size
		for i := range stub {
			stub[i].shorten(kept, entries)
			cost := l.Measure(&stub[i])
			total += cost.Total(&stub[i])
		}
		if total <= room || kept == 0 {
			return stub
		}
		kept /= 2
		entries = max(entries/2, 1)
		if kept < shortText {
			items = items[:max(len(items)/2, 1)]
		}
	}
}

func (it *Item) shorten(kept, entries int) {
	it.Attachments = slices.Clone(it.Attachments[:min(len(it.Attachments), entries)])
	it.Steps = slices.Clone(it.Steps[:min(len(it.Steps), entries)])
	it.Diffs = slices.Clone(it.Diffs[:min(len(it.Diffs), entries)])
	long := []*jsonv.Text{&it.Subject, &it.Text, &it.Body}
	short := []*jsonv.Text{&it.Title, &it.Verb, &it.Detail}
	for i := range it.Attachments {
		short = append(short, &it.Attachments[i].Name, &it.Attachments[i].Type)
	}
	for i := range it.Steps {
		long = append(long, &it.Steps[i].Text)
	}
	for i := range it.Diffs {
		long = append(long, &it.Diffs[i].Unified)
		short = append(short, &it.Diffs[i].Path, &it.Diffs[i].MovedTo)
	}
	for _, text := range long {
		*text = headAndTail(*text, kept)
	}
	for _, text := range short {
		*text = text.Head(kept)
	}
}

func headAndTail(text jsonv.Text, kept int) jsonv.Text {
	if len(text) <= kept {
		return text
	}
	head := text.Head(kept / 2).WholeLines()
	tail := text.Tail(kept / 2).FromNextLine()
	leftOut := int64(len(text)-len(head)-len(tail)) + text.Abridged()
	return jsonv.Join(head, jsonv.Text("[… "+humanize.IBytes(uint64(leftOut))+" left out …]"), tail)
}
