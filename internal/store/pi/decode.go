package pi

import (
	"cmp"
	"fmt"
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store/onefile"
)

// decoder reads the log of a session, or of one of its agents.
type decoder struct {
	header  *lazyHeader // the session's
	isAgent bool
}

func formatOf(engine *transcript.Engine, file onefile.File) decode.Format {
	d := decoder{header: &lazyHeader{engine: engine, storage: file.Storage}}
	edits := decode.Edits{Hints: editHints}
	derived, _ := file.Storage.(ndjson.Derived)
	if agent, isAgent := derived.Derivation.(agentLog); isAgent {
		d = decoder{header: &lazyHeader{engine: engine, storage: agent.host}, isAgent: true}
		if agent.MayBeElsewhere {
			edits.Complete = doubtRelativePaths
		}
	}
	return decode.Format{
		Decode:   d.decode,
		IsRecord: isRecord,
		Omitted:  omitted,
		Setting:  func() string { return fmt.Sprint(d.header.recall(), edits.Complete != nil) },
		Time:     timeOf,
		Edits:    edits,
		Usage:    &decode.Extractor[event.Usage]{Hints: usageHints, Extract: d.extractUsage},
		Titles:   names,
	}
}

func isRecord(object jsonv.Value) bool {
	return object.Get("type").IsString() && object.Get("timestamp").IsString()
}

func timeOf(line jsonv.Value) event.Time { return event.ParseTime(line.Get("timestamp").Text()) }

// entry is the envelope of a line. Version 1 of the format has no id or parent.
type entry struct {
	kind, id        jsonv.Text
	parent, message jsonv.Value
	at              event.Time
}

func entryOf(r *decode.Record) entry {
	var e entry
	for _, member := range r.Members() {
		switch member.Key {
		case "type":
			e.kind = member.Value.Text()
		case "id":
			e.id = member.Value.Text()
		case "parentId":
			e.parent = member.Value
		case "message":
			e.message = member.Value
		case "timestamp":
			e.at = event.ParseTime(member.Value.Text())
		}
	}
	return e
}

// name tells an entry from the others of its log.
func (e *entry) name(r *decode.Record) string {
	if e.id == "" {
		return strconv.FormatInt(int64(r.Position), 10)
	}
	return string(e.id)
}

func (d decoder) decode(r *decode.Record, c decode.Context) {
	e := entryOf(r)
	r.At = e.at
	m := parseMessage(e.message)
	if !d.isAgent && m.role != "toolResult" { // which always follows its call
		d.markPlace(r, &e, c)
	}
	switch e.kind {
	case "message":
		d.decodeMessage(r, &e, &m, c)
	case "custom_message":
		decodeCustom(r, r.Line)
	case "session":
		if !d.isAgent {
			d.header.note(r)
		}
		if source := parseHeader(r.Line).ForkOf; source != "" {
			r.Add(remark("Forked from session", jsonv.Escape(source)))
		}
	case "compaction":
		decodeCompaction(r)
	case "branch_summary":
		decodeBranchSummary(r)
	case "model_change":
		markModelChange(r, c)
	default:
		omitted.Skip(r, e.kind)
	}
}

func remark(title, subject jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Remark, Title: title, Subject: subject}
}

func decodeCompaction(r *decode.Record) {
	notice := event.Event{Kind: event.Notice, Topic: event.Compaction, Title: "Compacted", Style: event.Quoted}
	notice.Text = r.Line.Get("summary").Text()
	r.Add(notice)
}

var modelChanges = &decode.Index{
	Hints: decode.Hints(`"model_change"`),
	Keys: linesWhere(`"model_change"`, func(line jsonv.Value) bool {
		return line.Get("type").Text() == "model_change"
	}),
}

// markModelChange leaves out the entry that names a session's first model.
func markModelChange(r *decode.Record, c decode.Context) {
	model := r.Line.Get("modelId").Text()
	before := cmp.Or(newest(modelChanges, c).Get("modelId").Text(), model)
	if model != before {
		r.Add(remark("Model changed to", model))
	}
}

// linesWhere is the Keys of an index that has under "" the lines which hold a word and pass a test.
func linesWhere(word string, test func(line jsonv.Value) bool) func([]jsonv.Text, string) []jsonv.Text {
	hint := needle.New(word, false)
	return func(keys []jsonv.Text, text string) []jsonv.Text {
		if !hint.In(text) {
			return keys
		}
		if test(jsonv.Unchecked(text)) {
			return append(keys, "")
		}
		return keys
	}
}

// newest returns the nearest whole line that an index has under "", or "".
func newest(index *decode.Index, c decode.Context) jsonv.Value {
	earlier, _ := c.Newest(decode.Query{Index: index})
	return earlier.Line
}
