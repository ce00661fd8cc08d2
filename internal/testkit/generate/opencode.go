package generate

import (
	"fmt"
	"os"
	"path/filepath"

	"acpfs/internal/synth"

	"github.com/ncruces/go-sqlite3"
)

const openCodeSchema = `PRAGMA journal_mode = wal; PRAGMA synchronous = off;
CREATE TABLE IF NOT EXISTS session (id text PRIMARY KEY, parent_id text, directory text, title text, revert text,
	time_created integer, time_updated integer);
CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text, session_id text,
	time_created integer, time_updated integer, data text);
CREATE INDEX IF NOT EXISTS session_parent_idx ON session (parent_id);
CREATE INDEX IF NOT EXISTS message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE INDEX IF NOT EXISTS part_session_idx ON part (session_id);
CREATE INDEX IF NOT EXISTS part_message_id_id_idx ON part (message_id, id);`

// OpenCode writes an OpenCode database. Each row is committed as it is written, as by the client.
type OpenCode struct {
	*synth.Source
	// Size counts the bytes of the current session's rows.
	Size    int64
	conn    *sqlite3.Conn
	session string
	rows    int
}

// NewOpenCode opens the database of the store at root, and makes it if there is none.
func NewOpenCode(s *synth.Source, root string) *OpenCode {
	synth.Must(os.MkdirAll(root, 0o700))
	conn, err := sqlite3.Open(filepath.Join(root, "opencode.db"))
	synth.Must(err)
	synth.Must(conn.Exec(openCodeSchema))
	count, _, err := conn.Prepare(`SELECT (SELECT count(*) FROM message) + (SELECT count(*) FROM part)`)
	synth.Must(err)
	count.Step()
	o := &OpenCode{Source: s, conn: conn, rows: count.ColumnInt(0)}
	synth.Must(count.Close())
	return o
}

// Close folds the write-ahead log into the database, and removes it.
func (o *OpenCode) Close() { synth.Must(o.conn.Close()) }

// Exec runs a statement.
func (o *OpenCode) Exec(query string, args ...any) { execute(o.conn, query, args...) }

func execute(conn *sqlite3.Conn, query string, args ...any) {
	statement, _, err := conn.Prepare(query)
	synth.Must(err)
	for i, arg := range args {
		synth.Must(statement.BindText(i+1, fmt.Sprint(arg)))
	}
	synth.Must(statement.Exec())
	synth.Must(statement.Close())
}

// NextMilli returns a later moment each time, in Unix milliseconds.
func (o *OpenCode) NextMilli() int64 { return o.Tick().UnixMilli() }

// Session starts the session that later rows belong to.
func (o *OpenCode) Session(id, cwd string) {
	o.session = id
	o.Size = 0
	o.Exec(`INSERT INTO session VALUES (?1, NULL, ?2, ?3, NULL, ?4, ?4)`, id, cwd, o.Words(30), o.NextMilli())
}

func (o *OpenCode) newID(prefix string) string {
	o.rows++
	return fmt.Sprintf("%s_%026d", prefix, o.rows)
}

// Message adds a message, and returns its id.
func (o *OpenCode) Message(role string) string {
	id := o.newID("msg")
	now := o.NextMilli()
	data := fmt.Sprintf(`{"role":%q,"time":{"created":%d},"modelID":"claude-sample"}`, role, now)
	o.Exec(`INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)`, id, o.session, now, data)
	return id
}

// Complete ends a reply.
func (o *OpenCode) Complete(message, finish string) {
	const tokens = `{"input":11,"output":50,"reasoning":0,"cache":{"read":1100,"write":200}}`
	o.Exec(`UPDATE message SET time_updated = ?2,
		data = json_set(data, '$.time.completed', ?2 + 0, '$.finish', ?3, '$.tokens', json(?4)) WHERE id = ?1`,
		message, o.NextMilli(), finish, tokens)
}

// Part adds a part whose data is JSON, and returns its id.
func (o *OpenCode) Part(message, data string) string {
	id := o.newID("prt")
	o.Size += int64(len(data))
	o.Exec(`INSERT INTO part VALUES (?1, ?2, ?3, ?4, ?4, ?5)`, id, message, o.session, o.NextMilli(), data)
	return id
}

// Rewrite replaces a part's data.
func (o *OpenCode) Rewrite(part, data string) {
	o.Exec(`UPDATE part SET time_updated = ?2, data = ?3 WHERE id = ?1`, part, o.NextMilli(), data)
}

// Prompt adds what the user typed.
func (o *OpenCode) Prompt(text string) {
	o.Part(o.Message("user"), `{"type":"text","text":`+synth.Quote(text)+`}`)
}

// Answer adds a reply that ends the turn.
func (o *OpenCode) Answer(text string) {
	reply := o.Message("assistant")
	times := fmt.Sprintf(`{"start":%d,"end":%d}`, o.NextMilli(), o.NextMilli())
	o.Part(reply, `{"type":"text","text":`+synth.Quote(text)+`,"time":`+times+`}`)
	o.Complete(reply, "stop")
}

// call adds a reply with one call. state is the members that tell of its input and its result.
func (o *OpenCode) call(tool, state string) {
	reply := o.Message("assistant")
	o.Part(reply, `{"type":"step-start"}`)
	o.Part(reply, fmt.Sprintf(`{"type":"tool","tool":%q,"callID":"toolu_%016x","state":{"status":"completed",`+
		`%s,"time":{"start":%d,"end":%d}}}`, tool, o.Uint64(), state, o.NextMilli(), o.NextMilli()))
	o.Part(reply, `{"type":"step-finish","reason":"tool-calls"}`)
	o.Complete(reply, "tool-calls")
}

// Bash adds a reply that runs a command.
func (o *OpenCode) Bash(command, output string, exit int) {
	o.call("bash", fmt.Sprintf(`"input":{"command":%s},"output":%s,"metadata":{"output":%[2]s,"exit":%d}`,
		synth.Quote(command), synth.Quote(output), exit))
}

// Write adds a reply that makes a file.
func (o *OpenCode) Write(path, text string) {
	o.call("write", fmt.Sprintf(`"input":{"filePath":%s,"content":%s},"output":"Wrote file successfully.",`+
		`"metadata":{"filepath":%[1]s,"exists":false}`, synth.Quote(path), synth.Quote(text)))
}

// Turn adds a prompt, a few commands with outputs of about outputBytes, and an answer.
func (o *OpenCode) Turn(outputBytes int) { writeTurn(o, o.Source, outputBytes) }
