package generate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"acpfs/internal/synth"
)

// Cursor writes one of Cursor's transcripts.
type Cursor struct {
	*synth.Source
	*synth.Log
	cwd string
}

// NewCursor starts a session in the store at root.
func NewCursor(s *synth.Source, root, cwd, id string) *Cursor {
	slug := strings.ReplaceAll(strings.TrimPrefix(cwd, "/"), "/", "-")
	path := filepath.Join(root, "projects", slug, "agent-transcripts", id, id+".jsonl")
	return &Cursor{Source: s, Log: synth.NewLog(path), cwd: cwd}
}

// Prompt logs the person's words.
func (c *Cursor) Prompt(text string) {
	at := c.Tick().Format("Monday, Jan 2, 2006, 3:04 PM (UTC)")
	wrapped := fmt.Sprintf("<timestamp>%s</timestamp>\n<user_query>\n%s\n</user_query>", at, text)
	c.Line(`{"role":"user","message":{"content":[{"type":"text","text":%s}]}}`, synth.Quote(wrapped))
}

// Answer logs the model's words.
func (c *Cursor) Answer(text string) { c.reply(`{"type":"text","text":` + synth.Quote(text) + `}`) }

// Call logs a call, whose input is the members of an object.
func (c *Cursor) Call(tool, input string) {
	c.reply(fmt.Sprintf(`{"type":"tool_use","name":%q,"input":{%s}}`, tool, input))
}

func (c *Cursor) reply(block string) {
	c.Line(`{"role":"assistant","message":{"content":[%s]}}`, block)
}

// EndTurn logs the line that Cursor removes at the next prompt.
func (c *Cursor) EndTurn() { c.Line(`{"type":"turn_ended","status":"success"}`) }

// Finish ends the turn and closes the file. It sets the mtime too, since nothing else dates an answer.
func (c *Cursor) Finish() {
	c.EndTurn()
	c.Close()
	synth.Must(os.Chtimes(c.Path, time.Time{}, c.Tick()))
}

// Turn logs a prompt, some calls and an answer. It writes a file of about fileBytes.
func (c *Cursor) Turn(fileBytes int) {
	c.Prompt(c.Words(40 + c.IntN(200)))
	path := synth.Quote(fmt.Sprintf("%s/part%d.go", c.cwd, c.IntN(100)))
	c.Call("Read", `"path":`+path)
	c.Call("Write", `"path":`+path+`,"contents":`+synth.Quote(c.Code(fileBytes/2+c.IntN(fileBytes+1))))
	c.Call("StrReplace", `"path":`+path+`,"old_string":`+synth.Quote(c.Code(200))+`,"new_string":`+synth.Quote(c.Code(300)))
	c.Call("Shell", fmt.Sprintf(`"command":"go test -run %d ./...","description":"Run the tests"`, c.IntN(1000)))
	c.Answer(c.Words(100 + c.IntN(600)))
}
