package claude

import (
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// owner is whose transcript is read: a session's, an agent's, or in release 1.0, which
// wrote both to one log, an inline agent's.
type owner struct {
	isAgent bool
	only    map[event.Position]bool // the lines of an inline agent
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
	r.At = l.time()
	if l.sidechain && !o.isAgent {
		return line{} // an inline agent's, though its time counts as the session's activity
	}
	return l
}

func (o owner) decode(r *store.Record, c store.Context) {
	l := o.read(r)
	if isReplay(r, &l, c.History()) {
		r.At = 0
		return
	}
	decodeAlone(r, &l)
	switch l.kind {
	case "user":
		tidyResults(r, &l, c)
		markRewind(r, &l, c)
	case "attachment":
		dropShownByRemoval(r, &l, c)
		markModelChange(r, &l, c)
	case "queue-operation":
		addUnqueued(r, &l, c)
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
