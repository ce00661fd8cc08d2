package generate

import (
	"fmt"
	"path/filepath"
	"time"

	"acpfs/internal/synth"
)

// Antigravity writes the full transcript of one of Antigravity's conversations.
type Antigravity struct {
	*synth.Source
	*synth.Log
	cwd   string
	steps int
}

// NewAntigravity starts a conversation in the store at root.
func NewAntigravity(s *synth.Source, root, cwd, id string) *Antigravity {
	path := filepath.Join(root, "brain", id, ".system_generated", "logs", "transcript_full.jsonl")
	return &Antigravity{Source: s, Log: synth.NewLog(path), cwd: cwd}
}

func (a *Antigravity) step(source, kind, members string) {
	a.Line(`{"step_index":%d,"source":%q,"type":%q,"status":"DONE","created_at":%q,%s}`,
		a.steps, source, kind, a.Tick().Format(time.RFC3339), members)
	a.steps++
}

func (a *Antigravity) reply(members string) {
	a.step("MODEL", "PLANNER_RESPONSE", `"input_tokens":1400,"output_tokens":50,"cache_read_tokens":800,`+members)
}

func (a *Antigravity) call(tool, arguments, result string) {
	a.reply(fmt.Sprintf(`"tool_calls":[{"name":%q,"args":{%s}}]`, tool, arguments))
	times := fmt.Sprintf("Created At: %s\nCompleted At: %[1]s\n", a.Now.Format(time.RFC3339))
	a.step("MODEL", "GENERIC", `"content":`+synth.Quote(times+result))
}

// Prompt appends what the user typed. Only the first names the model.
func (a *Antigravity) Prompt(text string) {
	content := "<USER_REQUEST>\n" + text + "\n</USER_REQUEST>"
	if a.steps == 0 {
		content += "\n<USER_SETTINGS_CHANGE>\nThe user changed setting `Model Selection` from None to Gemini 3.1 Pro (High)." +
			" No need to comment.\n</USER_SETTINGS_CHANGE>"
	}
	a.step("USER_EXPLICIT", "USER_INPUT", `"content":`+synth.Quote(content))
}

// Answer appends what the agent said.
func (a *Antigravity) Answer(text string) { a.reply(`"content":` + synth.Quote(text)) }

// Bash appends a command with its output.
func (a *Antigravity) Bash(command, output string, exit int) {
	a.call("run_command", `"CommandLine":`+synth.Quote(command)+`,"Cwd":`+synth.Quote(a.cwd),
		fmt.Sprintf("The command exited with code %d.\nOutput:\n%s", exit, output))
}

// Write appends the making of a file.
func (a *Antigravity) Write(path, text string) {
	a.call("write_to_file", `"TargetFile":`+synth.Quote(path)+`,"CodeContent":`+synth.Quote(text),
		"Created file file://"+path+" with requested content.")
}

// Turn appends a prompt, a few commands with outputs of about outputBytes, and an answer.
func (a *Antigravity) Turn(outputBytes int) { writeTurn(a, a.Source, outputBytes) }
