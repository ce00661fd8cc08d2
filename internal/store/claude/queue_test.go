package claude_test

import "testing"

func TestAQueuedPromptShowsOnce(t *testing.T) {
	const (
		words      = "Use the small kiln."
		taskRecord = `{"task_id":"b1","description":"Fire","task_type":"local_bash"}`
		turnEnd    = `"type":"system","subtype":"turn_duration"`
		lastReply  = `"type":"assistant","message":{"stop_reason":"end_turn","content":"Done."}`
	)
	var (
		working = call("Bash", `{}`)
		text    = reply(`{"type":"text","text":"Lit."}`)
		enqueue = queued("enqueue", words)
		dequeue = queued("dequeue", "")
		remove  = queued("remove", "")
		once    = wording{said: said{words: midTurn}}
		asTurn  = wording{said: said{words: "User"}, hidden: list{"queued at"}}
	)
	for name, test := range map[string]struct {
		lines []string
		want  wording
	}{
		"exit during a call":       {list{working, enqueue}, once},
		"exit before any reply":    {list{enqueue}, once},
		"exit after a text":        {list{text, enqueue}, once},
		"exit, and a resume":       {list{working, enqueue, user("Go on."), working, remove}, once},
		"typed as a turn begins":   {list{text, enqueue, user("Fire."), working, remove}, once},
		"typed as the next begins": {list{turnEnd, enqueue, user("Fire."), working, remove}, once},
		"runs as the next turn": {
			list{working, enqueue, result("ok", false), lastReply, dequeue, user(words)},
			wording{said: once.said, chat: list{"Z · queued at 09:00:02\n"}},
		},
		"runs two turns later": {
			list{working, queued("enqueue", "First."), enqueue, text, dequeue, user("First."), text, dequeue, user(words)},
			wording{said: said{"First.": midTurn, words: midTurn}},
		},
		"is taken back": {
			list{working, enqueue, queued("popAll", words)},
			wording{said: once.said, chat: list{"taken back · queued at 09:00:02\n"}},
		},
		"is typed again": {
			list{working, enqueue, remove, lastReply, user(words)},
			wording{chat: list{"mid-turn\n\n" + words, "Z\n\n" + words}},
		},
		"is sent to an idle client": {list{lastReply, enqueue, dequeue, user(words)}, asTurn},
		"is sent by a program, to a release with no stop reasons": {
			list{turnEnd, queued("enqueue", "First."), dequeue, user("First."), text, enqueue, dequeue, user(words)},
			asTurn,
		},
		"is a timer's": {
			list{text, turnEnd, enqueue, dequeue, user(words, `"isMeta":true,"scheduledTaskId":"t"`)},
			wording{said: said{words: "From `timer` · a scheduled prompt"}},
		},
		"waits behind the record of a task": {
			list{working, queued("enqueue", taskRecord), enqueue, remove, remove},
			wording{said: once.said, hidden: list{"task_id"}},
		},
	} {
		t.Run(name, func(t *testing.T) { checkMade(t, test.lines, test.want) })
	}
}
