package claude

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// owner is whose transcript is read: a session's, an agent's, or that of an inline agent, whose
// lines are in its session's log.
type owner struct {
	isAgent    bool
	only       map[event.Position]bool // the lines of an inline agent of release 1.0
	inProgress jsonv.Text              // the id of an inline agent that is read from progress lines
}

func (p *project) format(o owner) store.Format {
	format := store.Format{
		Decode:     o.decode,
		IsRecord:   isRecord,
		Omitted:    omitted,
		Envelope:   envelope,
		SideFile:   store.SideFiles(p.root),
		SideFileAt: store.SideFilesAt(p.root),
		Edits:      store.Edits{Hints: editHints, Complete: completeEdits},
		Processes:  &store.Extractor[event.ProcessChange]{Hints: processHints, Extract: o.extractProcesses},
		Usage:      &store.Extractor[event.Usage]{Hints: usageHints, Extract: o.extractUsage},
	}
	if !o.isAgent {
		format.Titles = titles
	}
	return format
}

// read parses a record's line and sets its time. Another owner's line reads as empty.
func (o owner) read(r *store.Record) line {
	if o.only != nil && !o.only[r.Position] {
		return line{}
	}
	l := lineOf(r.Members())
	if o.inProgress != "" {
		step, agent := l.step()
		if agent != o.inProgress {
			return line{}
		}
		l = step
	}
	r.At = l.time()
	if l.sidechain && !o.isAgent {
		return line{} // an inline agent's, though its time counts as the session's activity
	}
	return l
}

func (o owner) decode(r *store.Record, c store.Context) {
	l := o.read(r)
	if l.isInChain() && isReplay(r, r.Member("uuid").Text(), c.History()) {
		r.At = 0
		return
	}
	decodeAlone(r, &l)
	switch l.kind {
	case "user":
		tidyResults(r, &l, c)
		markDequeued(r, &l, c)
		markRewind(r, &l, c)
	case "attachment":
		dropShownByQueue(r, &l, c)
		markModelChange(r, &l, c)
	case "queue-operation":
		addQueueWords(r, &l, c)
	}
}

// decodeAlone adds the events that a line has without regard to earlier ones.
func decodeAlone(r *store.Record, l *line) {
	switch l.kind {
	case "user":
		decodeUser(r, l)
	case "assistant":
		decodeAssistant(r, l)
	case "attachment":
		decodeAttachment(r, l)
	case "system":
		decodeSystem(r, l)
	case "queue-operation":
		decodeEnqueued(r, l)
	default:
		omitted.Skip(r, l.kind)
	}
}
