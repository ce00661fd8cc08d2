package generate

import (
	"fmt"
	"path/filepath"

	"acpfs/internal/synth"
)

// Copilot writes a session of Copilot CLI.
type Copilot struct {
	*synth.Source
	*synth.Log
	id, lastLine string
}

// NewCopilot starts a session in the store at root.
func NewCopilot(s *synth.Source, root, cwd, id string) *Copilot {
	dir := filepath.Join(root, "session-state", id)
	c := &Copilot{Source: s, Log: synth.NewLog(filepath.Join(dir, "events.jsonl")), id: id}
	synth.WriteFile(filepath.Join(dir, "workspace.yaml"),
		fmt.Sprintf("id: %s\ncwd: %s\nbranch: main\nname: %s\nuser_named: false\n", id, synth.Quote(cwd), synth.Quote(s.Words(40))))
	c.append("session.start", `"sessionId":%q,"producer":"copilot-agent","context":{"cwd":%s,"branch":"main"}`,
		id, synth.Quote(cwd))
	c.append("system.message", `"role":"system","content":%s`, synth.Quote(s.Words(20<<10)))
	return c
}

func (c *Copilot) append(kind, members string, args ...any) {
	id := c.UUID()
	c.Line(`{"type":%q,"data":{%s},"id":%q,"timestamp":%q,"parentId":%q}`,
		kind, fmt.Sprintf(members, args...), id, c.Timestamp(), c.lastLine)
	c.lastLine = id
}

// Prompt appends what the user typed.
func (c *Copilot) Prompt(text string) {
	c.append("user.message", `"content":%s,"transformedContent":%[1]s,"delivery":"idle"`, synth.Quote(text))
}

func (c *Copilot) reply(text, requests string) {
	c.append("assistant.turn_start", `"turnId":"0"`)
	c.append("session.usage_record", `"usage":{"model":"sample","inputTokens":1400,"outputTokens":50,`+
		`"cacheReadTokens":1100,"cacheWriteTokens":200,"accounting":{"sourceSessionId":%q}}`, c.id)
	c.append("assistant.message", `"messageId":%q,"model":"sample","content":%s,"toolRequests":[%s]`,
		c.UUID(), synth.Quote(text), requests)
}

// Answer appends what the agent said.
func (c *Copilot) Answer(text string) {
	c.reply(text, "")
	c.append("assistant.turn_end", `"turnId":"0"`)
}

func (c *Copilot) call(tool, arguments string) (id string) {
	id = fmt.Sprintf("toolu_%016x", c.Uint64())
	c.reply("", fmt.Sprintf(`{"toolCallId":%q,"name":%q,"arguments":%s}`, id, tool, arguments))
	c.append("tool.execution_start", `"toolCallId":%q,"toolName":%q,"arguments":%s,"model":"sample"`, id, tool, arguments)
	return id
}

// Bash appends a command with its output.
func (c *Copilot) Bash(command, output string, exit int) {
	id := c.call("bash", `{"command":`+synth.Quote(command)+`}`)
	output += fmt.Sprintf("\n<shellId: 0 completed with exit code %d>", exit)
	c.append("tool.execution_complete",
		`"toolCallId":%q,"shellExecution":{"exitCode":%d},"success":true,"result":{"content":%s}`,
		id, exit, synth.Quote(output))
	c.append("assistant.turn_end", `"turnId":"0"`)
}

// Write appends the making of a file.
func (c *Copilot) Write(path, text string) {
	id := c.call("create", `{"path":`+synth.Quote(path)+`,"file_text":`+synth.Quote(text)+`}`)
	c.append("tool.execution_complete", `"toolCallId":%q,"success":true,"result":{"content":"Created file"}`, id)
	c.append("assistant.turn_end", `"turnId":"0"`)
}

// Turn appends a prompt, a few commands with outputs of about outputBytes, and an answer.
func (c *Copilot) Turn(outputBytes int) { writeTurn(c, c.Source, outputBytes) }
