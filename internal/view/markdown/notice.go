package markdown

import (
	"cmp"
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

func (b *blocks) notice(it *Item) {
	if it.ID != "" && !b.measuring {
		repeated := b.rememberNotice(it)
		if repeated && it.TooLarge == 0 {
			return
		}
	}
	showsBody := !b.Chat || it.AsksPerson || bodyShowsInChat(it.Topic)
	cut := false
	if it.Title != "" {
		b.put("\n### ")
		cut = b.name(it.Title, cmp.Or(it.Subject, jsonv.Text(it.Process)))
		if it.Verb != "" {
			b.put(" ")
			b.words(it.Verb)
		}
		b.time(it.At, clock)
		b.remark(it.Detail)
		if !showsBody {
			b.remark(gist(&it.Event))
		}
		b.put("\n")
	}
	b.endOtherBlock()
	if it.Topic == event.UserCommand {
		b.last = lastUser
	}
	b.tooLarge(it.Position, it.TooLarge)
	if !showsBody {
		return
	}
	b.wordsInFull(it.Title, it.Verb, it.Detail)
	if cut {
		b.text(event.Shell, it.Subject)
	}
	b.outcome(&it.Event)
	b.trajectory(it.Trajectory)
	if it.Topic == event.Unrecognised {
		b.put("\nAs logged: `", b.Dir, "records/", strconv.FormatInt(int64(it.Position), 10), ".json`\n")
	}
	if b.Chat && it.AsksPerson {
		b.question(it.Style, it.Text, it.Position)
	} else {
		b.text(it.Style, it.Text)
	}
}

// gist returns what a heading in a chat would otherwise leave one to wonder: what the warning was, or
// that the process failed. It is never content, such as an attached file, which share.md must not have.
func gist(e *event.Event) jsonv.Text {
	switch {
	case e.Topic == event.ProcessEnd && hasFailed(e):
		return "failed"
	case e.Topic == event.Remark && e.Subject == "" && e.Detail == "" && isShortSaying(e):
		return e.Text
	}
	return ""
}

func isShortSaying(e *event.Event) bool {
	return e.Style == event.Quoted && len(e.Text.Head(8*wordsLimit).Plain()) <= wordsLimit
}

// rememberNotice records a notice's id, and reports whether it has come since the last prompt already.
func (b *blocks) rememberNotice(it *Item) (repeated bool) {
	if b.noticed == nil {
		b.noticed = map[string]bool{}
	}
	key := string(it.Topic) + string(it.ID)
	repeated = b.noticed[key]
	b.noticed[key] = true
	return repeated
}

func bodyShowsInChat(topic event.Topic) bool {
	return topic == event.UserCommand || topic == event.Error || topic == event.AgentNews
}

// outcome writes how a process stands, and where to find it.
func (b *blocks) outcome(e *event.Event) {
	if e.Process == "" && !e.Exit.Known {
		return
	}
	b.put("\n")
	switch state := event.ProcessState(e.Status); state {
	case "":
		if e.Process != "" {
			b.put("In the background")
		} else {
			b.put("Ended")
		}
	case event.ProcessExited:
		b.put("Completed")
	case event.ProcessFailed:
		b.put("**Failed**")
	case event.ProcessKilled:
		b.put("Killed")
	case event.ProcessLost:
		b.put("Lost with the agent")
	default:
		b.words(jsonv.Text(state))
	}
	if e.Exit.Known {
		b.put(", exit ", strconv.FormatInt(e.Exit.Code, 10))
	}
	if e.Process != "" {
		b.processPath(e)
	}
	b.put("\n")
}
