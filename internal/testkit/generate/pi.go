package generate

import (
	"fmt"
	"path/filepath"
	"strings"

	"acpfs/internal/synth"
)

// Pi writes a session of pi.
type Pi struct {
	*synth.Source
	*synth.Log
	// Leaf is the id of the next entry's parent. Setting it to an earlier one rewinds.
	Leaf string
}

// NewPi starts a session in the store at root.
func NewPi(s *synth.Source, root, cwd, id string) *Pi {
	started := s.Timestamp()
	project := "-" + strings.ReplaceAll(cwd, "/", "-") + "--"
	name := strings.NewReplacer(":", "-", ".", "-").Replace(started) + "_" + id + ".jsonl"
	p := &Pi{Source: s, Log: synth.NewLog(filepath.Join(root, "sessions", project, name))}
	p.Line(`{"type":"session","version":3,"id":%q,"timestamp":%q,"cwd":%s}`, id, started, synth.Quote(cwd))
	p.Append("model_change", `"provider":"local","modelId":"model-a"`)
	p.message(`"role":"system","content":` + synth.Quote(s.Words(5<<10)))
	return p
}

// Append appends an entry with these members.
func (p *Pi) Append(kind, members string) {
	parent := "null"
	if p.Leaf != "" {
		parent = synth.Quote(p.Leaf)
	}
	p.Leaf = fmt.Sprintf("%08x", p.Uint32())
	p.Line(`{"type":%q,"id":%q,"parentId":%s,"timestamp":%q,%s}`, kind, p.Leaf, parent, p.Timestamp(), members)
}

func (p *Pi) message(members string) {
	p.Append("message", fmt.Sprintf(`"message":{%s,"timestamp":%d}`, members, p.Now.UnixMilli()))
}

func (p *Pi) reply(block, stopReason string) {
	p.message(fmt.Sprintf(`"role":"assistant","content":[%s],"api":"messages","provider":"local","model":"model-a",`+
		`"usage":{"input":11,"output":50,"cacheRead":1100,"cacheWrite":200,"totalTokens":1361,`+
		`"cost":{"input":0.00003,"output":0.00075,"cacheRead":0.00033,"cacheWrite":0.00075,"total":0.00186}},`+
		`"stopReason":%q,"responseId":"msg_%x"`, block, stopReason, p.Uint64()))
}

// Prompt appends what the user typed.
func (p *Pi) Prompt(text string) {
	p.message(`"role":"user","content":[{"type":"text","text":` + synth.Quote(text) + `}]`)
}

func (p *Pi) call(tool, arguments, output string, isError bool) {
	id := fmt.Sprintf("toolu_%016x", p.Uint64())
	p.reply(fmt.Sprintf(`{"type":"toolCall","id":%q,"name":%q,"arguments":%s}`, id, tool, arguments), "toolUse")
	p.message(fmt.Sprintf(
		`"role":"toolResult","toolCallId":%q,"toolName":%q,"content":[{"type":"text","text":%s}],"isError":%t`,
		id, tool, synth.Quote(output), isError))
}

// Bash appends a command with its output.
func (p *Pi) Bash(command, output string, exit int) {
	if exit != 0 {
		output += fmt.Sprintf("\n\nCommand exited with code %d", exit)
	}
	p.call("bash", `{"command":`+synth.Quote(command)+`}`, output, exit != 0)
}

// Write appends the making of a file.
func (p *Pi) Write(path, text string) {
	p.call("write", `{"path":`+synth.Quote(path)+`,"content":`+synth.Quote(text)+`}`, "Successfully wrote to "+path, false)
}

// Turn appends a prompt, a few commands with outputs of about outputBytes, and an answer.
func (p *Pi) Turn(outputBytes int) {
	p.Prompt(p.Words(40 + p.IntN(200)))
	for range 2 + p.IntN(4) {
		output := p.Code(outputBytes/2 + p.IntN(outputBytes+1))
		p.Bash(fmt.Sprintf("go test -run %d ./...", p.IntN(1000)), output, p.IntN(12)/11)
	}
	p.reply(`{"type":"text","text":`+synth.Quote(p.Words(100+p.IntN(600)))+`}`, "stop")
}
