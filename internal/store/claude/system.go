package claude

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// The client's own lines: those of the types system and attachment.

func remark(title, text jsonv.Text) event.Event { return tool.Notice(event.Remark, title, text) }

func decodeSystem(r *store.Record, l *line) {
	text := l.content.Text()
	switch l.subtype {
	case "compact_boundary":
		detail := describeCompaction(r.Line.Get("compactMetadata"))
		r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Title: "Compacted", Detail: detail})
	case "local_command":
		decodeCommand(r, text)
	case "api_error":
		r.Add(failedRequest(r.Line))
	case "away_summary":
		r.Add(remark("Recap", text))
	case "model_fallback", "model_refusal_fallback":
		r.Add(remark("Model changed", text))
	case "informational", "":
		if text.HasPrefix(promptBlocked) {
			decodeBlockedPrompt(r, text)
		} else if text != "" {
			r.Add(remark("Notice", text))
		}
	default:
		omitted.Skip(r, l.subtype)
	}
}

func failedRequest(object jsonv.Value) event.Event {
	failure := object.Get("error")
	message := cmp.Or(
		failure.Get("error", "error", "message"), failure.Get("error", "message"), failure.Get("message"),
		object.Get("content"), failure.Get("cause", "code"),
	)
	detail := "the request failed"
	if attempt := object.Get("retryAttempt").Int(); attempt > 0 {
		detail += fmt.Sprintf(", retry %d of %d", attempt, object.Get("maxRetries").Int())
	}
	return event.Event{
		Kind: event.Notice, Topic: event.Error, Title: "Error", Detail: jsonv.Text(detail), Text: message.Text(),
	}
}

func describeCompaction(metadata jsonv.Value) jsonv.Text {
	detail := metadata.Get("trigger").Text()
	if detail == "auto" {
		detail = "automatic"
	}
	if tokens := metadata.Get("preTokens").Int(); tokens > 0 {
		detail += jsonv.Text(", at " + humanize.Comma(tokens) + " tokens")
	}
	return detail
}

func decodeAttachment(r *store.Record, l *line) {
	field := func(keys ...jsonv.Text) jsonv.Text { return l.attachment.Get(keys...).Text() }
	switch kind := field("type"); kind {
	case "queued_command":
		decodeQueuedCommand(r, l)
	case "hook_blocking_error":
		isSaidAgain := field("hookEvent").HasSuffix("Stop") // in a user line, as feedback
		if !isSaidAgain {
			reason := cmp.Or(field("blockingError", "blockingError"), field("blockingError"))
			r.Add(hookMessage(field("hookName"), reason))
		}
	case "hook_stopped_continuation":
		r.Add(hookMessage(field("hookName"), field("message")))
	case "hook_system_message":
		r.Add(remark("Hook", field("content")))
	case "hook_non_blocking_error", "hook_error_during_execution":
		r.Add(remark("Hook failed", jsonv.Join(field("content"), field("stdout"), field("stderr"))))
	default:
		omitted.Skip(r, kind)
	}
}

// markModelChange reads the attachment that tells a model its name, which also comes when nothing has changed.
func markModelChange(r *store.Record, l *line, c store.Context) {
	model := l.attachment.Get("identity", "modelId").Text()
	if model == "" {
		return
	}
	name, _, _ := strings.Cut(string(model), "[") // replies do not have an option such as [1m]
	reply := c.Find(replyLines, "").Line
	if reply != "" && !reply.Get("message", "model").Text().HasPrefix(name) {
		r.Add(tool.ModelChanged(model))
	}
}

var replyLines = store.LinesWhere(func(object jsonv.Value) bool {
	l := parseLine(object)
	return l.kind == "assistant" && !l.isSynthetic()
}, `"assistant"`)
