package pi

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store/tool"
)

// asTyped returns the command that pi has expanded into a prompt, and any other prompt as it is.
// "/skill:harvest plan the week" is logged as
//
//	<skill name="harvest" location="/skills/harvest/SKILL.md">
//	The skill's whole text.
//	</skill>
//
//	plan the week
func asTyped(prompt jsonv.Text) jsonv.Text {
	const start = `<skill name="`
	if !prompt.HasPrefix(start) {
		return prompt
	}
	tag, rest, _ := strings.Cut(prompt.Plain(), ">\n")
	_, words, isClosed := strings.Cut(rest, "\n</skill>")
	if !isClosed || !strings.Contains(tag, `" location="`) {
		return prompt
	}
	command := "/skill:" + tool.Between(tag, start, `"`)
	return jsonv.Escape(strings.TrimSpace(command + " " + strings.TrimSpace(words)))
}
