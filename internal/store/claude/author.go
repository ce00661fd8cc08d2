package claude

import (
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
)

// author says who wrote a user line that is no tool result. Most are not the user's.
type author uint8

const (
	byPerson  author = iota
	byChannel        // the person, from a chat application
	byCommand
	byInterrupt
	byCompaction
	byInjection
	byParent
	byPeer // a teammate, or another session
	byHook
	byTimer
	byClient
	byTask
	byOther // an origin that is not known here
)

// The senders that have no name in the log.
const (
	parentSender  = "parent"
	hookSender    = "hook"
	timerSender   = "timer"
	monitorSender = "monitor"
	clientSender  = "Claude Code"
)

var authorsByOrigin = map[jsonv.Text]author{
	"channel":           byChannel,
	"coordinator":       byParent,
	"peer":              byPeer,
	"task-notification": byTask,
	"auto-continuation": byClient,
}

var (
	peerElements    = []string{"teammate-message", "cross-session-message"}
	commandElements = []string{
		"command-name", "command-message", "command-args", "command-contents", "skill-format",
		"local-command-stdout", "local-command-stderr", "bash-input", "bash-stdout", "bash-stderr",
	}
)

var interruptions = []string{"[Request interrupted by user]", "[Request interrupted by user for tool use]"}

// nudges are how the client starts when it tells the model to go on, in a line that it marks as its own.
var nudges = []string{"Continue from where you left off.", "Output token limit hit.", "Your response was cut off"}

const emptyReplyNudge = "[Your previous response had no visible output. " +
	"Please continue and produce a user-visible response.]"

var hookFeedback = lazy.Regexp(`^(Stop|SubagentStop|TeammateIdle|TaskCompleted) hook feedback:\n`)

// author goes by what the line says of itself, and only then by its text.
func (l *line) author(text jsonv.Text) author {
	origin := l.origin.Get("kind").Text()
	switch {
	case l.compactSummary:
		return byCompaction
	case l.scheduled:
		return byTimer
	case origin == "auto-continuation" && text.HasPrefix(planIntroduction):
		return byPerson
	case origin != "" && origin != "human":
		if by, isKnown := authorsByOrigin[origin]; isKnown {
			return by
		}
		return byOther
	case !l.injected && isWrappedIn(text, commandElements...):
		return byCommand
	case slices.ContainsFunc(interruptions, text.Is):
		return byInterrupt
	case l.isTyped():
		return byPerson
	}
	return l.authorByText(text)
}

// isTyped reports whether the client vouches that a person wrote the line.
func (l *line) isTyped() bool {
	isHuman := l.promptSource == "typed" || l.origin.Get("kind") == `"human"`
	return isHuman && !l.injected && !l.sidechain
}

func (l *line) authorByText(text jsonv.Text) author {
	isFirstOfAgent := l.sidechain && l.parent == ""
	switch {
	case isWrappedIn(text, notificationElements...):
		return byTask
	case isWrappedIn(text, peerElements...), isIntroducedAsPeer(text):
		return byPeer
	case isWrappedIn(text, "channel"):
		return byChannel
	case hookFeedback().MatchString(text.Head(64).Plain()):
		return byHook
	case text.Is(emptyReplyNudge), l.injected && slices.ContainsFunc(nudges, text.HasPrefix):
		return byClient
	case l.injected && !isFirstOfAgent:
		return byInjection
	case l.sidechain:
		return byParent
	}
	return byPerson
}

// isIntroducedAsPeer holds whatever follows the first element, so that no message can close its
// own tag and pass for the person's.
func isIntroducedAsPeer(text jsonv.Text) bool {
	if !text.HasPrefix(peerIntroduction) {
		return false
	}
	elements, _ := cutElements(text.Plain(), peerElements...)
	return elements != nil
}
