package opencode

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

var schema = store.Schema[decoder]{
	Envelope: &store.Envelope{Type: "type", Time: "time"},
	Omitted:  omitted,
	Lines: store.Lines[decoder]{
		promptLine: {Decode: decoder.prompt},
		partLine:   {Decode: decoder.replyPart},
		callLine:   {Decode: decoder.call},
		resultLine: {Decode: decoder.result},
		replyLine:  {Decode: decoder.replyEnd, Usage: decoder.usage},
		forkLine:   {Decode: decoder.fork},
		undoLine:   {Decode: decoder.undo},

		// Left out, since info.json shows them.
		headerLine: {},
		titleLine:  {},
	},
}

var editHints = store.Hints("edit", "write", "patch")

func newFormat(root safeopen.Root, isSubagent bool) store.Format {
	format := schema.Format(decoder{isSubagent})
	format.SideFile = store.SideFiles(root)
	format.SideFileAt = store.SideFilesAt(root)
	format.Setting = func() string { return strconv.FormatBool(isSubagent) }
	format.Edits = store.Edits{Hints: editHints, Complete: completeEdits}
	return format
}

type decoder struct{ isSubagent bool }

func (decoder) call(r *store.Record, _ store.Line, _ store.Context) {
	r.Add(callOf(r.Member("part")))
}

func (decoder) result(r *store.Record, _ store.Line, _ store.Context) {
	decodeResult(r, r.Member("part"))
}

func (decoder) fork(r *store.Record, _ store.Line, _ store.Context) {
	mark := tool.Remark("Forked", "")
	mark.Detail = "The turns above were copied from another session"
	r.Add(mark)
}

func (decoder) undo(r *store.Record, _ store.Line, _ store.Context) {
	turns := int(r.Member("turns").Int())
	mark := tool.Rewound(turns)
	if turns == 0 {
		mark.Detail = "abandons part of the last turn above"
	}
	r.Add(mark)
}

func (decoder) replyPart(r *store.Record, _ store.Line, _ store.Context) {
	data := r.Member("part")
	id := r.Line.Get("messageID").Text()
	text := data.Get("text").Text()
	switch kind := data.Get("type").Text(); {
	case kind == "text" && r.Line.Get("summary").True():
		r.Add(tool.Notice(event.Compaction, "", text))
	case kind == "text":
		r.Add(event.Event{Kind: event.Answer, ID: id, Text: text})
	case kind == "reasoning":
		r.Add(event.Event{Kind: event.Thought, ID: id, Text: text})
	case kind == "file":
		r.Add(event.Event{Kind: event.Answer, ID: id, Attachments: []event.Attachment{attachmentOf(data)}})
	case kind == "retry":
		cause := data.Get("error", "message").Text()
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Retried", Text: cause})
	case !omitted.HasType(kind):
		r.Add(tool.Unrecognised(kind, data))
	}
}

func (decoder) replyEnd(r *store.Record, _ store.Line, _ store.Context) {
	failure := r.Line.Get("error")
	name := failure.Get("name").Text()
	finish := r.Line.Get("finish").Text()
	switch {
	case name == "MessageAbortedError":
		r.Add(tool.Interrupted())
	case failure.IsSet():
		text := cmp.Or(failure.Get("message").Text(), name)
		r.Add(tool.Error(text))
	case finish != "" && finish != "tool-calls":
		r.Add(event.Event{Kind: event.TurnEnd})
	}
}

func attachmentOf(file jsonv.Value) event.Attachment {
	mediaType := file.Get("mime").Text()
	attachment := event.AttachmentAt(file.Get("url").Text())
	attachment.Type = mediaType
	attachment.Name = cmp.Or(file.Get("filename").Text(), attachment.Name)
	attachment.IsDocument = !mediaType.HasPrefix("image/")
	return attachment
}

// sideFileName trusts only the last name of a recorded path, which is stale once a store moves.
func sideFileName(recorded string) string {
	name := recorded[strings.LastIndexAny(recorded, `/\`)+1:]
	if !strings.HasPrefix(name, "tool_") || !safeopen.IsPlainName(name) {
		return ""
	}
	return path.Join("tool-output", name)
}

func (decoder) usage(r *store.Record, l store.Line, _ store.Context) []event.Usage {
	var facts []event.Usage
	created := event.TimeOf(r.Line.Get("created"))
	usage := event.Usage{
		At:     cmp.Or(l.Time(), created),
		Reply:  r.Line.Get("messageID").Copy(),
		Model:  r.Line.Get("modelID").Copy(),
		Tokens: tokensOf(r.Line.Get("tokens")),
		IsCopy: r.Line.Get("copied").True(),
	}
	usage.Likeness = fmt.Sprintf("%d/%d", created, usage.Tokens.Output) // a fork's copy has a new id
	if usage.Tokens != (event.Tokens{}) {
		facts = append(facts, usage)
	}
	if cost := r.Line.Get("costSoFar").Float(); cost != 0 {
		facts = append(facts, event.Usage{At: usage.At, CostUSD: cost})
	}
	return facts
}

// tokensOf counts reasoning as output, unless the total shows that the output includes it.
func tokensOf(counts jsonv.Value) event.Tokens {
	tokens := event.Tokens{
		Input: counts.Get("input").Int(), Output: counts.Get("output").Int(),
		CacheRead: counts.Get("cache", "read").Int(), CacheWrite: counts.Get("cache", "write").Int(),
	}
	if counts.Get("total").Int() != tokens.Input+tokens.Output+tokens.CacheRead+tokens.CacheWrite {
		tokens.Output += counts.Get("reasoning").Int()
	}
	return tokens
}
