package opencode

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

func newFormat(root safeopen.Root, isSubagent bool) decode.Format {
	return decode.Format{
		Decode:     decoder{isSubagent}.decode,
		IsRecord:   func(object jsonv.Value) bool { return object.Get("type").IsString() && object.Get("time") != "" },
		Omitted:    omitted,
		Time:       func(line jsonv.Value) event.Time { return event.TimeOf(line.Get("time")) },
		SideFile:   store.SideFiles(root),
		SideFileAt: store.SideFilesAt(root),
		Setting:    func() string { return strconv.FormatBool(isSubagent) },

		Edits: decode.Edits{Hints: decode.Hints("edit", "write", "patch"), Complete: completeEdits},
		Usage: &decode.Extractor[event.Usage]{Hints: decode.Hints("costSoFar"), Extract: extractUsage},
	}
}

type decoder struct{ isSubagent bool }

func (d decoder) decode(r *decode.Record, _ decode.Context) {
	r.At = event.TimeOf(r.Line.Get("time"))
	switch kind := r.Line.Get("type").Text(); kind {
	case promptLine:
		d.decodePrompt(r)
	case partLine:
		decodeReplyPart(r, r.Line.Get("part"))
	case callLine:
		r.Add(callOf(r.Line.Get("part")))
	case resultLine:
		decodeResult(r, r.Line.Get("part"))
	case replyLine:
		decodeReplyEnd(r)
	case forkLine:
		const detail = "The turns above were copied from another session"
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Forked", Detail: detail})
	case undoLine:
		r.Add(rewindNotice(int(r.Line.Get("turns").Int())))
	default:
		omitted.Skip(r, kind)
	}
}

func rewindNotice(turns int) event.Event {
	mark := tool.Rewound(turns)
	if turns == 0 {
		mark.Detail = "abandons part of the last turn above"
	}
	return mark
}

func decodeReplyPart(r *decode.Record, data jsonv.Value) {
	id := r.Line.Get("messageID").Text()
	text := data.Get("text").Text()
	switch kind := data.Get("type").Text(); {
	case kind == "text" && r.Line.Get("summary").True():
		r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Text: text, Style: event.Quoted})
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

func decodeReplyEnd(r *decode.Record) {
	failure := r.Line.Get("error")
	name := failure.Get("name").Text()
	finish := r.Line.Get("finish").Text()
	switch {
	case name == "MessageAbortedError":
		r.Add(event.Event{Kind: event.Notice, Topic: event.Interrupt, Title: "Interrupted"})
	case failure.IsSet():
		text := cmp.Or(failure.Get("message").Text(), name)
		r.Add(event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error", Text: text})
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

func extractUsage(facts []event.Usage, r *decode.Record, _ decode.Context) []event.Usage {
	if r.Line.Get("type").Text() != replyLine {
		return facts
	}
	created := event.TimeOf(r.Line.Get("created"))
	usage := event.Usage{
		At:     cmp.Or(event.TimeOf(r.Line.Get("time")), created),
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
