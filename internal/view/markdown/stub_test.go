package markdown

import (
	"strings"
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

func TestAStubKeepsThePromptThatFollowsAMark(t *testing.T) {
	prompt := jsonv.Text("first words " + strings.Repeat("`\\n", 4000))
	items := []Item{
		{Event: event.Event{Kind: event.Notice, Topic: event.Damage, Title: "Damaged"}},
		{Event: event.Event{Kind: event.Prompt, Text: prompt}},
	}
	for room := 3000; room < 20000; room += 500 {
		stub := Layout{}.Stub(items, int64(len(prompt)), room)
		if len(stub) != 2 || !stub[1].Text.HasPrefix("first words") {
			t.Errorf("in %d bytes the stub has lost the prompt's start", room)
		}
	}
}
