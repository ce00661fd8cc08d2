package pi

import (
	"cmp"
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// Version 1 of the format has no id or parent.
var envelope = &store.Envelope{Type: "type", Time: "timestamp", ID: "id", Parent: "parentId"}

var schema = store.Schema[decoder]{
	Envelope: envelope,
	Before:   decoder.markPlace,
	Omitted:  omitted,
	Lines: store.Lines[decoder]{
		"session":        {Decode: decoder.start},
		"message":        {Decode: decoder.message},
		"custom_message": {Decode: decoder.customMessage},
		"compaction":     {Decode: decoder.compaction},
		"branch_summary": {Decode: decoder.branchSummary},
		"model_change":   {Decode: decoder.modelChange},
		"session_info":   {Titles: decoder.name},

		// Left out: counts, which are in usage.json, and what the client or an extension keeps for itself.
		"usage":                 {},
		"context_edit":          {},
		"thinking_level_change": {},
		"label":                 {},
		"custom":                {},
	},
}

// decoder reads the log of a session, or of one of its agents.
type decoder struct {
	header func() store.Facts // for an agent with no file, its session's
	// logName is the file's path in its store, or "" if no file beside it is read.
	logName                string
	isAgent, isForkedChild bool
}

func formatOf(file store.File) store.Format {
	d := decoder{header: file.Header, isAgent: file.IsAgent, isForkedChild: isForkedChild(file)}
	if !file.IsLone() {
		d.logName = file.Name
	}
	edits := store.Edits{Hints: editHints}
	if file.IsElsewhere {
		edits.Complete = doubtRelativePaths
	}
	format := schema.Format(d)
	format.Setting = func() string { return d.logName }
	format.DescribedSetting = file.Setting
	format.Edits = edits
	format.Usage = &store.Extractor[event.Usage]{Hints: usageHints, Extract: d.extractUsage} // any line may have some
	return format
}

// isParents reports whether a line is one that a child has copied from its parent, on whose pages it shows.
func (d decoder) isParents(l store.Line) bool { return d.isForkedChild && isCopy(d.header(), l.Time()) }

// nameOf tells an entry from the others of its log.
func nameOf(r *store.Record, l store.Line) string {
	if l.ID == "" {
		return strconv.FormatInt(int64(r.Position), 10)
	}
	return string(l.ID)
}

func (decoder) start(r *store.Record, _ store.Line, _ store.Context) {
	if source := sourceOf(r.Line); source != "" {
		r.Add(tool.Remark("Forked from session", jsonv.Escape(source)))
	}
}

func (decoder) customMessage(r *store.Record, _ store.Line, _ store.Context) {
	decodeCustom(r, r.Line)
}

func (decoder) compaction(r *store.Record, _ store.Line, _ store.Context) {
	r.Add(tool.Compacted(r.Member("summary").Text()))
}

// clearedName stands for an empty name, which ends the one before it. No title is blank.
const clearedName = " "

func (decoder) name(r *store.Record, _ store.Line, _ store.Context) []store.LoggedTitle {
	name := cmp.Or(store.Title(r.Member("name").Text()), clearedName)
	return []store.LoggedTitle{{Text: name, Rank: 1}}
}

// modelChange leaves out the entry that names a session's first model.
func (decoder) modelChange(r *store.Record, l store.Line, c store.Context) {
	model := r.Member("modelId").Text()
	before := c.Previous(l.Type).Get("modelId").Text()
	if before != "" && before != model {
		r.Add(tool.ModelChanged(model))
	}
}
