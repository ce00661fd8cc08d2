package synth

import (
	"fmt"
	"strings"
)

// lifelikeLine returns a line of the kinds that real output has, and that cost a search or a
// page more than plain words do: escapes, tabs, numbers and other scripts.
func (s *Source) lifelikeLine(name string) string {
	const colourOdds = 150 // few commands colour what they write to a pipe
	if s.IntN(colourOdds) == 0 {
		return fmt.Sprintf("\x1b[32m✓\x1b[0m %s \x1b[2m(%d ms)\x1b[22m\r\n", name, s.IntN(100))
	}
	switch s.IntN(12) {
	case 0:
		return fmt.Sprintf("WARN %s: timeout after %d ms\n", name, s.IntN(100))
	case 1, 2:
		return fmt.Sprintf("\t// %s: 潮位表の時刻を計算する — таблица приливов\n", name)
	case 3, 4:
		return fmt.Sprintf(`{"%s": "C:\\srv\\almanac\\%[1]s", "match": "^\\d+\\.\\w*$"}`+"\n", name)
	case 5, 6:
		return fmt.Sprintf("\t<a href=\"https://example.com/%s?a=1&b=2\">%s</a>\n", name, s.Words(20))
	}
	return fmt.Sprintf("%6d→\tconst %s = await load('%s');\n", 1+s.IntN(99), name, s.Words(10))
}

// progress appends what Claude Code logs while a command runs: its output so far, again and again.
func (c *Claude) progress(call, output string) {
	updates := c.IntN(3)
	for i := range updates {
		soFar := strings.ToValidUTF8(output[:len(output)*(i+1)/(updates+1)], "")
		lastLine := soFar[strings.LastIndexByte(soFar, '\n')+1:]
		c.Chain("progress", fmt.Sprintf(
			`"data":{"type":"bash_progress","output":%s,"fullOutput":%s,"elapsedTimeSeconds":%d},`+
				`"toolUseID":"bash-progress-%[3]d","parentToolUseID":%q`,
			Quote(lastLine), Quote(soFar), i+1, call))
	}
}
