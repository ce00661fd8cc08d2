package generate

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"acpfs/internal/synth"
)

// Gemini writes a session of Gemini CLI.
type Gemini struct {
	*synth.Source
	*synth.Log
}

// NewGemini starts a session in the store at root. id has at least eight characters.
func NewGemini(s *synth.Source, root, cwd, id string) *Gemini {
	project := filepath.Join(root, "tmp", filepath.Base(cwd))
	synth.WriteFile(filepath.Join(project, ".project_root"), cwd)
	name := s.Now.Format("session-2006-01-02T15-04-") + id[:8] + ".jsonl"
	g := &Gemini{Source: s, Log: synth.NewLog(filepath.Join(project, "chats", name))}
	g.Line(`{"sessionId":%q,"projectHash":"%x","startTime":%q,"lastUpdated":%[3]q,"kind":"main"}`,
		id, sha256.Sum256([]byte(cwd)), s.Timestamp())
	g.Prompt("<session_context>\n" + s.Code(2000) + "</session_context>")
	return g
}

func (g *Gemini) touch() { g.Line(`{"$set":{"lastUpdated":%q}}`, g.Timestamp()) }

func (g *Gemini) user(part string) {
	g.Line(`{"id":%q,"timestamp":%q,"type":"user","content":[%s]}`, g.UUID(), g.Timestamp(), part)
	g.touch()
}

// Prompt appends what the user typed.
func (g *Gemini) Prompt(text string) { g.user(`{"text":` + synth.Quote(text) + `}`) }

// Answer appends a reply, and returns its members, which later lines may repeat.
func (g *Gemini) Answer(text string) (reply string) {
	reply = fmt.Sprintf(`"id":%q,"timestamp":%q,"type":"gemini","content":%s,"thoughts":[],`+
		`"tokens":{"input":1400,"output":50,"cached":800,"thoughts":0,"tool":0,"total":1450},"model":"gemini-sample"`,
		g.UUID(), g.Timestamp(), synth.Quote(text))
	g.Line("{%s}", reply)
	g.touch()
	return reply
}

// call appends a reply three times: alone, with the call, and with its result. The model is told
// one thing, and the person is shown display, which is JSON.
func (g *Gemini) call(text, tool, arguments, told, display string) {
	reply := g.Answer(text)
	id := fmt.Sprintf("%s_%d_0", tool, g.Now.UnixMilli())
	call := fmt.Sprintf(`"id":%q,"name":%q,"args":%s`, id, tool, arguments)
	g.Line(`{%s,"toolCalls":[{%s,"status":"scheduled","timestamp":%q}]}`, reply, call, g.Timestamp())
	result := fmt.Sprintf(`{"functionResponse":{"id":%q,"name":%q,"response":{"output":%s}}}`, id, tool, synth.Quote(told))
	g.Line(`{%s,"toolCalls":[{%s,"status":"success","timestamp":%q,"result":[%s],"resultDisplay":%s}]}`,
		reply, call, g.Timestamp(), result, display)
	g.user(result)
}

// Shell appends a reply that runs a command.
func (g *Gemini) Shell(text, command, output string, exit int) {
	told := "<untrusted_context>\nOutput: " + output
	if exit != 0 {
		told += fmt.Sprintf("\nExit Code: %d", exit)
	}
	told += "\nProcess Group PGID: 70\n</untrusted_context>"
	g.call(text, "run_shell_command", `{"command":`+synth.Quote(command)+`}`, told, synth.Quote(output))
}

// Write appends a reply that makes a file.
func (g *Gemini) Write(path, text string) {
	arguments := `{"file_path":` + synth.Quote(path) + `,"content":` + synth.Quote(text) + `}`
	display := fmt.Sprintf(`{"filePath":%s,"originalContent":"","newContent":%s,"isNewFile":true}`,
		synth.Quote(path), synth.Quote(text))
	g.call("", "write_file", arguments, "Successfully created and wrote to new file: "+path+".", display)
}

// Turn appends a prompt, a few commands with outputs of about outputBytes, and an answer.
func (g *Gemini) Turn(outputBytes int) {
	g.Prompt(g.Words(40 + g.IntN(200)))
	for range 2 + g.IntN(4) {
		output := g.Code(outputBytes/2 + g.IntN(outputBytes+1))
		g.Shell(g.Words(g.IntN(120)), fmt.Sprintf("go test -run %d ./...", g.IntN(1000)), output, g.IntN(12)/11)
	}
	g.Answer(g.Words(100 + g.IntN(600)))
}
