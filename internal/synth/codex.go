package synth

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Codex writes a paginated Codex rollout.
type Codex struct {
	*Source
	*Log
	ID string
	// Ordinal is the next line's.
	Ordinal int
}

// Codex starts a thread in the store at root. header adds members to its first line.
func (s *Source) Codex(root, cwd string, firstOrdinal int, header string) *Codex {
	c := &Codex{Source: s, ID: s.TimeUUID(), Ordinal: firstOrdinal}
	name := s.Now.Format("2006/01/02/rollout-2006-01-02T15-04-05-") + c.ID + ".jsonl"
	c.Log = NewLog(filepath.Join(root, "sessions", name))
	if header != "" {
		header = "," + header
	}
	c.Append("session_meta", fmt.Sprintf(
		`{"id":%q,"timestamp":%q,"cwd":%s,"cli_version":"0.177.4","source":"cli","base_instructions":{"text":%s},`+
			`"history_mode":"paginated","git":{"branch":"main"}%s}`,
		c.ID, c.Timestamp(), Quote(cwd), Quote(c.Words(20<<10)), header))
	return c
}

// Append appends a line whose payload is JSON.
func (c *Codex) Append(kind, payload string) {
	c.Line(`{"timestamp":%q,"ordinal":%d,"type":%q,"payload":%s}`, c.Timestamp(), c.Ordinal, kind, payload)
	c.Ordinal++
}

func (c *Codex) item(item string) {
	c.Append("event_msg", fmt.Sprintf(`{"type":"item_completed","thread_id":%q,"item":%s}`, c.ID, item))
}

// Prompt appends what the user typed, in both streams.
func (c *Codex) Prompt(text string) {
	c.Append("event_msg", `{"type":"task_started"}`)
	c.Append("response_item",
		`{"type":"message","role":"user","content":[{"type":"input_text","text":`+Quote(text)+`}]}`)
	c.item(`{"type":"UserMessage","content":[{"type":"text","text":` + Quote(text) + `}]}`)
}

// Answer appends what the agent said, in both streams, and ends the turn.
func (c *Codex) Answer(text string) {
	c.item(`{"type":"AgentMessage","content":[{"type":"Text","text":` + Quote(text) + `}],"phase":"final_answer"}`)
	c.Append("response_item",
		`{"type":"message","role":"assistant","content":[{"type":"output_text","text":`+Quote(text)+`}]}`)
	c.Append("token_usage_record", fmt.Sprintf(`{"response_id":"resp_%x","model":"gpt-5-mini",`+
		`"usage":{"input_tokens":1400,"cached_input_tokens":800,"output_tokens":50}}`, c.Uint64()))
	c.Append("event_msg", `{"type":"task_complete"}`)
}

// Exec appends a command with its output.
func (c *Codex) Exec(command, output string, exit int) {
	id := fmt.Sprintf("call_%016x", c.Uint64())
	status := "completed"
	if exit != 0 {
		status = "failed"
	}
	c.Append("response_item", fmt.Sprintf(`{"type":"function_call","name":"exec_command","arguments":%s,"call_id":%q}`,
		Quote(`{"cmd":`+Quote(command)+`}`), id))
	c.item(fmt.Sprintf(`{"type":"CommandExecution","id":%q,"process_id":"%d","command":["/bin/bash","-lc",%s],`+
		`"status":%q,"aggregated_output":%s,"exit_code":%d,"duration":{"secs":1,"nanos":0}}`,
		id, 1000+c.IntN(90000), Quote(command), status, Quote(output), exit))
	result := fmt.Sprintf("Chunk ID: 0a1b2c\nWall time: 1.0 seconds\nProcess exited with code %d\nOutput:\n%s",
		exit, output)
	c.Append("response_item",
		fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":%s}`, id, Quote(result)))
}

// Write appends the making of a file.
func (c *Codex) Write(path, text string) {
	id := fmt.Sprintf("call_%016x", c.Uint64())
	added := "+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+")
	patch := "*** Begin Patch\n*** Add File: " + path + "\n" + added + "\n*** End Patch"
	c.Append("response_item",
		fmt.Sprintf(`{"type":"custom_tool_call","name":"apply_patch","input":%s,"call_id":%q}`, Quote(patch), id))
	c.item(fmt.Sprintf(`{"type":"FileChange","id":%q,"changes":{%s:{"type":"add","content":%s}},"status":"completed"}`,
		id, Quote(path), Quote(text)))
	c.Append("response_item", fmt.Sprintf(`{"type":"custom_tool_call_output","call_id":%q,"output":%s}`,
		id, Quote("Success. Updated the following files:\nA "+path+"\n")))
}

// Turn appends a prompt, a few commands with outputs of about outputBytes, and an answer.
func (c *Codex) Turn(outputBytes int) {
	c.Prompt(c.Words(40 + c.IntN(200)))
	for range 2 + c.IntN(4) {
		command := fmt.Sprintf("go test -run %d ./...", c.IntN(1000))
		output := c.Code(outputBytes/2 + c.IntN(outputBytes+1))
		c.Exec(command, output, c.IntN(12)/11)
	}
	c.Answer(c.Words(100 + c.IntN(600)))
}
