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
	format.Processes = processes
	format.ProcessOutput = func(p *event.Process) (*safeopen.File, error) { return openShellOutput(root, p.TaskID) }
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
	case kind == "compaction":
		r.Add(compactionOf(data))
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
	case name == "MessageAbortedError" || name == "aborted":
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

// sideFileName trusts only the last names of a recorded path, which is stale once a store moves.
func sideFileName(recorded string) string {
	dir, name := path.Split(strings.ReplaceAll(recorded, `\`, "/"))
	switch project := path.Base(dir); {
	case !safeopen.IsPlainName(strings.TrimSuffix(name, ".out")):
	case strings.HasPrefix(name, "tool_"):
		return path.Join("tool-output", name)
	case strings.HasPrefix(name, "sh_") && safeopen.IsPlainName(project):
		return path.Join(shellDir, project, name)
	}
	return ""
}

func (decoder) usage(r *store.Record, l store.Line, _ store.Context) []event.Usage {
	created := event.TimeOf(r.Line.Get("created"))
	usage := event.Usage{
		At:       cmp.Or(l.Time(), created),
		Reply:    r.Line.Get("messageID").Copy(),
		Model:    r.Line.Get("modelID").Copy(),
		Tokens:   tokensOf(r.Line),
		IsCopy:   r.Line.Get("copied").True(),
		PriceUSD: r.Line.Get("cost").Float(),
	}
	usage.Likeness = fmt.Sprintf("%d/%d", created, usage.Tokens.Output) // a fork's copy has a new id
	if usage.Tokens == (event.Tokens{}) && usage.PriceUSD == 0 {
		return nil
	}
	return []event.Usage{usage}
}

// tokensOf counts a reply's reasoning as output, once.
func tokensOf(reply jsonv.Value) event.Tokens {
	counts := reply.Get("tokens")
	tokens := event.Tokens{
		Input: counts.Get("input").Int(), Output: counts.Get("output").Int(),
		CacheRead: counts.Get("cache", "read").Int(), CacheWrite: counts.Get("cache", "write").Int(),
	}
	if reasoning := counts.Get("reasoning").Int(); reasoning != 0 && !hasReasoningInOutput(reply, tokens) {
		tokens.Output += reasoning
	}
	return tokens
}

// reasoningSetApart is 2026-04-01, about when the client began to take reasoning out of the output.
const reasoningSetApart event.Time = 1_775_001_600_000

// hasReasoningInOutput goes by the total. The oldest releases and release 2 have none: until
// reasoningSetApart, the output is the provider's own figure, and OpenAI's includes reasoning.
func hasReasoningInOutput(reply jsonv.Value, logged event.Tokens) bool {
	counts := reply.Get("tokens")
	if total, isKnown := counts.Get("total").Number(); isKnown {
		return total == logged.Input+logged.Output+logged.CacheRead+logged.CacheWrite
	}
	isOpenAI := reply.Get("providerID").Text() == "openai" || strings.Contains(reply.Get("modelID").Str(), "gpt-")
	isOld := event.TimeOf(reply.Get("created")) < reasoningSetApart
	return isOpenAI && isOld && logged.Output >= counts.Get("reasoning").Int()
}
