package generate

import (
	"fmt"

	"acpfs/internal/synth"
)

// chat is a session whose turns are a prompt, commands and an answer.
type chat interface {
	Prompt(text string)
	Bash(command, output string, exit int)
	Answer(text string)
}

// writeTurn adds one such turn, with outputs of about outputBytes.
func writeTurn(to chat, s *synth.Source, outputBytes int) {
	to.Prompt(s.Words(40 + s.IntN(200)))
	for range 2 + s.IntN(4) {
		output := s.Code(outputBytes/2 + s.IntN(outputBytes+1))
		to.Bash(fmt.Sprintf("go test -run %d ./...", s.IntN(1000)), output, s.IntN(12)/11)
	}
	to.Answer(s.Words(100 + s.IntN(600)))
}
