package generate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"acpfs/internal/synth"
)

const cursorEditorSchema = `PRAGMA journal_mode = wal; PRAGMA synchronous = off;
CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
BEGIN`

// CursorEditor writes a chat into the database of Cursor's editor. Nothing shows until it is closed.
type CursorEditor struct {
	*synth.Source
	// Size counts the bytes of the chat's messages.
	Size    int64
	conn    *sqlite3.Conn
	id, cwd string
	created int64
	order   []string
}

// NewCursorEditor starts a chat in the store at root, and makes the database if there is none.
func NewCursorEditor(s *synth.Source, root, cwd, id string) *CursorEditor {
	dir := filepath.Join(root, "globalStorage")
	synth.Must(os.MkdirAll(dir, 0o700))
	conn, err := sqlite3.Open(filepath.Join(dir, "state.vscdb"))
	synth.Must(err)
	synth.Must(conn.Exec(cursorEditorSchema))
	return &CursorEditor{Source: s, conn: conn, id: id, cwd: cwd, created: s.Tick().UnixMilli()}
}

// Close writes the chat's own row, which has the order of its messages.
func (c *CursorEditor) Close() {
	c.put("composerData:"+c.id, fmt.Sprintf(`{"name":%s,"createdAt":%d,"lastUpdatedAt":%d,`+
		`"workspaceIdentifier":{"uri":{"fsPath":%s}},"modelConfig":{"modelName":"sample"},"fullConversationHeadersOnly":[%s]}`,
		synth.Quote(c.Words(30)), c.created, c.Now.UnixMilli(), synth.Quote(c.cwd), strings.Join(c.order, ",")))
	synth.Must(c.conn.Exec("COMMIT"))
	synth.Must(c.conn.Close())
}

func (c *CursorEditor) put(key, value string) {
	execute(c.conn, "INSERT INTO cursorDiskKV VALUES (?, ?)", key, value)
}

// The types of a message, which Cursor calls a bubble.
const byPerson, byAgent = 1, 2

func (c *CursorEditor) bubble(kind int, members string) {
	id := c.UUID()
	header := fmt.Sprintf(`"bubbleId":%q,"type":%d`, id, kind)
	row := fmt.Sprintf(`{%s,"createdAt":%q,%s}`, header, c.Timestamp(), members)
	c.put("bubbleId:"+c.id+":"+id, row)
	c.order = append(c.order, "{"+header+"}")
	c.Size += int64(len(row))
}

func (c *CursorEditor) call(tool, parameters, result string) {
	c.bubble(byAgent, fmt.Sprintf(
		`"toolFormerData":{"toolCallId":"toolu_%016x","name":%q,"status":"completed","params":%s,"result":%s}`,
		c.Uint64(), tool, synth.Quote(parameters), synth.Quote(result)))
}

// Prompt adds what the user typed.
func (c *CursorEditor) Prompt(text string) { c.bubble(byPerson, `"text":`+synth.Quote(text)) }

// Answer adds a reply that ends the turn.
func (c *CursorEditor) Answer(text string) {
	c.bubble(byAgent, `"text":`+synth.Quote(text)+`,"tokenCount":{"inputTokens":1400,"outputTokens":50}`)
}

// Bash adds a command with its output.
func (c *CursorEditor) Bash(command, output string, exit int) {
	c.call("run_terminal_command_v2", `{"command":`+synth.Quote(command)+`}`,
		fmt.Sprintf(`{"output":%s,"exitCodeV2":%d}`, synth.Quote(output), exit))
}

// Write adds the making of a file, whose text has a row of its own.
func (c *CursorEditor) Write(path, text string) {
	content := fmt.Sprintf("composer.content.%016x", c.Uint64())
	c.put(content, text)
	c.call("edit_file_v2", `{"relativeWorkspacePath":`+synth.Quote(path)+`}`, fmt.Sprintf(`{"afterContentId":%q}`, content))
}

// Turn adds a prompt, a few commands with outputs of about outputBytes, and an answer.
func (c *CursorEditor) Turn(outputBytes int) { writeTurn(c, c.Source, outputBytes) }
