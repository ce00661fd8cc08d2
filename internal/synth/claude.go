package synth

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"acpfs/internal/base/lazy"
)

// Claude writes a Claude Code transcript.
type Claude struct {
	*Source
	*Log
	ID, Cwd string
	// Dir is the session's folder, beside its log.
	Dir string
	// Parent is the uuid of the last line, as JSON. Setting it to an earlier one rewinds.
	Parent string
	agent  string
}

var notAlphanumeric = lazy.Regexp(`[^A-Za-z0-9]`)

// Claude starts a session in the store at root.
func (s *Source) Claude(root, cwd, id string) *Claude {
	dir := filepath.Join(root, "projects", notAlphanumeric().ReplaceAllString(cwd, "-"), id)
	return &Claude{Source: s, Log: NewLog(dir + ".jsonl"), ID: id, Cwd: cwd, Dir: dir, Parent: "null"}
}

// Agent starts a subagent's transcript, in a workflow run unless run is "".
func (c *Claude) Agent(run, id, meta string) *Claude {
	path := filepath.Join(c.Dir, "subagents", "agent-"+id)
	if run != "" {
		path = filepath.Join(c.Dir, "subagents", "workflows", run, "agent-"+id)
	}
	WriteFile(path+".meta.json", meta)
	return &Claude{
		Source: c.Source,
		Log:    NewLog(path + ".jsonl"),
		ID:     c.ID,
		Cwd:    c.Cwd,
		Dir:    c.Dir,
		Parent: "null",
		agent:  id,
	}
}

// Chain appends a line of the conversation. fields are its own members, as JSON.
func (c *Claude) Chain(kind, fields string) {
	uuid := Quote(c.UUID())
	c.Line(`{"parentUuid":%s,"isSidechain":%t,"type":%q,%s,"uuid":%s,"timestamp":%q,"userType":"external",`+
		`"entrypoint":"cli","cwd":%s,"sessionId":%q,"version":"2.1.358","gitBranch":"main"}`,
		c.Parent, c.agent != "", kind, fields, uuid, c.Timestamp(), Quote(c.Cwd), c.ID)
	c.Parent = uuid
}

// Title appends a title that the user chose.
func (c *Claude) Title(title string) {
	c.Line(`{"type":"custom-title","customTitle":%s,"sessionId":%q}`, Quote(title), c.ID)
}

// Prompt appends what the user typed.
func (c *Claude) Prompt(text string) {
	c.Chain("user", `"message":{"role":"user","content":`+Quote(text)+`}`)
}

func (c *Claude) reply(block, stop string) {
	c.Chain("assistant", fmt.Sprintf(
		`"message":{"id":"msg_%x","type":"message","role":"assistant","model":"claude-opus-5","content":[%s],`+
			`"stop_reason":%q,"usage":{"input_tokens":12,"cache_creation_input_tokens":200,`+
			`"cache_read_input_tokens":18000,"output_tokens":50}}`,
		c.Uint64(), block, stop))
}

// Answer appends what the agent said.
func (c *Claude) Answer(text string) { c.reply(`{"type":"text","text":`+Quote(text)+`}`, "end_turn") }

// Think appends what the agent thought.
func (c *Claude) Think(text string) {
	c.reply(`{"type":"thinking","thinking":`+Quote(text)+`,"signature":"c2ln"}`, "tool_use")
}

// Call appends a tool call with its input as JSON, and returns its id.
func (c *Claude) Call(tool, input string) string {
	id := fmt.Sprintf("toolu_%016x", c.Uint64())
	c.reply(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, tool, input), "tool_use")
	return id
}

// Result appends a call's result. details is toolUseResult, which agents' logs lack.
func (c *Claude) Result(call, text string, failed bool, details string) {
	fields := fmt.Sprintf(
		`"message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result","content":%s,"is_error":%t}]}`,
		call, Quote(text), failed)
	if c.agent == "" {
		fields += `,"toolUseResult":` + details
	}
	c.Chain("user", fields)
}

// Picture appends a call that reads a picture, and its result. data is in base64.
func (c *Claude) Picture(path, mediaType, data string) {
	call := c.Call("Read", `{"file_path":`+Quote(path)+`}`)
	image := fmt.Sprintf(`{"type":"image","source":{"type":"base64","media_type":%q,"data":%s}}`, mediaType, Quote(data))
	c.Chain("user", fmt.Sprintf(
		`"message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result","content":[%s]}]}`, call, image))
}

// Bash appends a command with its output.
func (c *Claude) Bash(command, output string, exit int) {
	call := c.Call("Bash", `{"command":`+Quote(command)+`}`)
	if c.Lifelike {
		c.progress(call, output)
	}
	if exit != 0 {
		output = "Exit code " + strconv.Itoa(exit) + "\n" + output
		c.Result(call, output, true, Quote("Error: "+output))
		return
	}
	c.Result(call, output, false, `{"stdout":`+Quote(output)+`,"stderr":"","interrupted":false,"isImage":false}`)
}

// Edit appends the replacement of one line, with a result that lacks the file's text.
func (c *Claude) Edit(path string, line int, before, after string) {
	c.edit(path, line, before, after, "")
}

// EditIn is Edit with a result that has the file as it was.
func (c *Claude) EditIn(path, file, before, after string) {
	above, _, _ := strings.Cut(file, before)
	c.edit(path, 1+strings.Count(above, "\n"), before, after, `,"originalFile":`+Quote(file))
}

func (c *Claude) edit(path string, line int, before, after, moreDetails string) {
	call := c.Call("Edit",
		fmt.Sprintf(`{"file_path":%s,"old_string":%s,"new_string":%s}`, Quote(path), Quote(before), Quote(after)))
	c.Result(call, "The file "+path+" has been updated successfully.", false, fmt.Sprintf(
		`{"filePath":%s,"oldString":%s,"newString":%s,`+
			`"structuredPatch":[{"oldStart":%d,"oldLines":1,"newStart":%[4]d,"newLines":1,"lines":[%s,%s]}]%s}`,
		Quote(path), Quote(before), Quote(after), line, Quote("-"+before), Quote("+"+after), moreDetails))
}

// Background appends the start of a background command.
func (c *Claude) Background(task, command, outputFile string) {
	call := c.Call("Bash", `{"command":`+Quote(command)+`,"run_in_background":true}`)
	text := fmt.Sprintf("Command running in background with ID: %s. Output is being written to: %s. "+
		"You will be notified when it completes.", task, outputFile)
	details := fmt.Sprintf(`{"stdout":"","stderr":"","backgroundTaskId":%s,"backgroundOutputPath":%s}`,
		Quote(task), Quote(outputFile))
	c.Result(call, text, false, details)
}

// Ended appends the notification that a background command has ended.
func (c *Claude) Ended(task, description, outputFile string, exit int) {
	status := "completed"
	summary := "completed (exit code 0)"
	if exit != 0 {
		status = "failed"
		summary = "failed with exit code " + strconv.Itoa(exit)
	}
	c.Chain("user", `"origin":{"kind":"task-notification"},"message":{"role":"user","content":`+Quote(fmt.Sprintf(
		"<task-notification>\n<task-id>%s</task-id>\n<output-file>%s</output-file>\n<status>%s</status>\n"+
			"<summary>Background command %q %s</summary>\n</task-notification>",
		task, outputFile, status, description, summary))+`}`)
}

// Compact appends a compaction.
func (c *Claude) Compact(summary string) {
	last := c.Parent
	c.Parent = "null"
	c.Chain("system", `"logicalParentUuid":`+last+`,"subtype":"compact_boundary",`+
		`"content":"Conversation compacted","compactMetadata":{"trigger":"auto","preTokens":167204}`)
	c.Chain("user", `"isCompactSummary":true,"message":{"role":"user","content":`+
		Quote("This session is being continued from a previous conversation.\n\n"+summary)+`}`)
}

// Turn appends a prompt, a few calls with outputs of about outputBytes, and an answer.
func (c *Claude) Turn(outputBytes int) {
	c.Prompt(c.Words(40 + c.IntN(200)))
	c.Think(c.Words(100 + c.IntN(400)))
	for range 2 + c.IntN(4) {
		path := c.Cwd + "/" + strings.Fields(c.Words(1))[0] + ".go"
		if c.IntN(5) == 0 {
			c.Edit(path, 1+c.IntN(400), "\t// "+c.Words(50), "\t// "+c.Words(50))
		} else {
			command := "go test -run " + strconv.Itoa(c.IntN(1000)) + " ./..."
			output := c.Code(outputBytes/2 + c.IntN(outputBytes+1))
			c.Bash(command, output, c.IntN(12)/11)
		}
	}
	c.Answer(c.Words(100 + c.IntN(600)))
}
