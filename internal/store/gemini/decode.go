package gemini

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// decoder reads the lines of one log.
type decoder struct {
	root safeopen.Root
	store.Facts
}

func (d *decoder) format() store.Format {
	return store.Format{
		Decode:        d.decode,
		IsRecord:      isRecord,
		Omitted:       omitted,
		Envelope:      envelope,
		SideFile:      d.readSideFile,
		SideFileAt:    store.SideFilesAt(d.root),
		Setting:       func() string { return store.SettingOf(d.Facts) },
		ProcessOutput: d.openProcessLog,
		Edits:         store.Edits{Hints: editHints, Complete: completeEdits},
		Processes:     &store.Extractor[event.ProcessChange]{Hints: processHints, Extract: extractProcesses},
		Usage:         &store.Extractor[event.Usage]{Hints: usageHints, Extract: d.extractUsage},
		Titles:        &store.Extractor[store.LoggedTitle]{Hints: titleHints, Extract: d.extractTitles},
	}
}

// line is the members of any line. A message has a kind.
type line struct {
	id, kind, model                  jsonv.Text
	at                               event.Time
	content, typed                   jsonv.Value
	thoughts, tokens, calls, changed jsonv.Value
	rewindTo                         jsonv.Text
	isHeader                         bool
}

func lineOf(members []jsonv.Member) line {
	var l line
	for _, member := range members {
		switch value := member.Value; member.Key {
		case "id":
			l.id = value.Text()
		case "type":
			l.kind = value.Text()
		case "model":
			l.model = value.Text()
		case "timestamp":
			l.at = event.ParseTime(value.Text())
		case "content":
			l.content = value
		case "displayContent":
			l.typed = value
		case "thoughts":
			l.thoughts = value
		case "tokens":
			l.tokens = value
		case "toolCalls":
			l.calls = value
		case "$set":
			l.changed = value
		case "$rewindTo":
			l.rewindTo = value.Text()
		case "sessionId":
			l.isHeader = true
		}
	}
	return l
}

func parseLine(object jsonv.Value) line {
	var members [10]jsonv.Member
	return lineOf(object.AppendMembers(members[:0]))
}

var envelope = &store.Envelope{Type: "type", Time: "timestamp", ID: "id"}

func isRecord(object jsonv.Value) bool {
	l := parseLine(object)
	isMessage := l.id != "" && l.kind != "" && l.at != 0
	return isMessage || l.isHeader || l.changed != "" || l.rewindTo != "" || object.Get("$patch") != ""
}

func (d *decoder) decode(r *store.Record, c store.Context) {
	l := lineOf(r.Members())
	r.At = l.at
	switch {
	case l.kind == "user":
		d.decodeUser(r, &l, c)
	case l.kind == "gemini":
		d.decodeReply(r, &l, c)
	case l.kind == "info", l.kind == "warning", l.kind == "error":
		decodeNotice(r, &l)
	case l.kind != "":
		omitted.Skip(r, l.kind)
	case l.changed != "":
		r.At = event.ParseTime(l.changed.Get("lastUpdated").Text())
		decodeSummary(r, &l, c)
	case l.rewindTo != "":
		decodeRewind(r, l.rewindTo, c)
	case l.isHeader:
		r.At = event.ParseTime(r.Line.Get("startTime").Text())
	case len(r.Members()) > 0:
		omitted.Skip(r, r.Members()[0].Key)
	}
}

func decodeNotice(r *store.Record, l *line) {
	text := contentOf(l.content)
	switch {
	case text == "":
	case l.kind == "error":
		r.Add(tool.Error(text))
	case text == cancelledNotice:
		r.Add(tool.Interrupted())
	case text.HasPrefix(importPrefix):
		source := jsonv.Escape(text.Plain()[len(importPrefix):])
		r.Add(tool.Remark("Forked from", source))
	case l.kind == "warning":
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Warning", Text: text})
	default:
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Notice", Text: text})
	}
}

// inherits reports whether a fork has taken a message from its source.
func (d *decoder) inherits(l *line) bool { return d.ForkOf != "" && l.at < d.Created }

var (
	titleHints = store.Hints("summary")
	usageHints = store.Hints(`"tokens"`)
)

// extractTitles passes over an agent's summary, which is its answer.
func (d *decoder) extractTitles(titles []store.LoggedTitle, r *store.Record, _ store.Context) []store.LoggedTitle {
	summary := r.Line.Get("$set", "summary").Text()
	if summary == "" || d.IsAgent {
		return titles
	}
	return append(titles, store.LoggedTitle{Text: store.Title(summary), Rank: 1})
}

func (d *decoder) extractUsage(reports []event.Usage, r *store.Record, _ store.Context) []event.Usage {
	l := lineOf(r.Members())
	if !l.tokens.IsObject() {
		return reports
	}
	count := func(key jsonv.Text) int64 { return l.tokens.Get(key).Int() }
	usage := event.Usage{At: l.at, Reply: string(l.id.Clone()), Model: l.model.Clone().Plain(), IsCopy: d.inherits(&l)}
	usage.Tokens = event.Tokens{
		Input:     count("input") - count("cached") + count("tool"),
		Output:    count("output") + count("thoughts"), // as other agents count it
		CacheRead: count("cached"),
	}
	if len(reports) > 0 && reports[len(reports)-1] == usage {
		return reports
	}
	return append(reports, usage)
}
