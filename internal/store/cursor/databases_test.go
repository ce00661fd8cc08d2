package cursor_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"google.golang.org/protobuf/encoding/protowire"

	"acpfs/internal/synth"
)

// This file writes made-up databases in the shapes of Cursor's.

// secret is put wherever Cursor keeps a login, a key or the account's id.
const secret = "hunter2-must-not-show"

type database struct{ conn *sqlite3.Conn }

func newDatabase(t testing.TB, path, schema string) database {
	synth.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	conn, err := sqlite3.Open(path)
	synth.Must(err)
	t.Cleanup(func() { _ = conn.Close() })
	synth.Must(conn.Exec("PRAGMA synchronous = off;" + schema))
	return database{conn}
}

func (d database) put(table, key, value string) {
	statement, _, err := d.conn.Prepare("INSERT OR REPLACE INTO " + table + " VALUES (?, ?)")
	synth.Must(err)
	synth.Must(statement.BindText(1, key))
	synth.Must(statement.BindBlob(2, []byte(value)))
	synth.Must(statement.Exec())
	synth.Must(statement.Close())
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

type editor struct{ database }

func newEditor(t testing.TB, user string) editor {
	e := editor{newDatabase(t, user+"/globalStorage/state.vscdb", `
		CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
		CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`)}
	e.put("ItemTable", "cursorAuth/accessToken", secret)
	return e
}

func (e editor) set(key, value string) { e.put("cursorDiskKV", key, value) }

// chat writes bubbles whose keys are in the opposite order. members starts with a comma. "" is a lost bubble.
func (e editor) chat(id, members string, bubbles ...string) {
	var order []string
	for i, bubble := range bubbles {
		name := fmt.Sprint("b", 999-i)
		order = append(order, `{"bubbleId":"`+name+`"}`)
		if bubble != "" {
			e.set("bubbleId:"+id+":"+name, bubble)
		}
	}
	e.set("composerData:"+id, `{"createdAt":1790000000000,"speculativeSummarizationEncryptionKey":"`+secret+
		`","fullConversationHeadersOnly":[`+strings.Join(order, ",")+`]`+members+`}`)
}

func typed(text string) string { return `{"type":1,"text":` + quote(text) + `}` }

func answered(text string) string { return `{"type":2,"text":` + quote(text) + `}` }

func called(name, status, args, params, result string) string {
	return fmt.Sprintf(`{"type":2,"toolFormerData":{"name":%q,"status":%q,"rawArgs":%s,"params":%s,"result":%s}}`,
		name, status, quote(args), quote(params), quote(result))
}

func writeEditorSample(t testing.TB, user string) {
	e := newEditor(t, user)
	e.set("composer.content.1", "cone 6\n")
	e.set("composer.content.2", "cone 7\n")
	e.set("other", secret)
	e.chat("editor", `,"name":"Kiln schedule","lastUpdatedAt":1790000900000,"subagentComposerIds":["helper"],
		"workspaceIdentifier":{"id":"w","uri":{"fsPath":"/srv/kiln"}},
		"trackedGitRepos":[{"branches":[{"branchName":"glaze"}]}]`,
		`{"type":1,"text":"<timestamp>Why</timestamp> is it cold?","createdAt":"2026-09-21T14:14:00.000Z",
			"modelInfo":{"modelName":"made-up-1"},"context":{"selections":[{"text":"hold 10 min"}]}}`,
		`{"type":2,"thinking":{"text":"Test it first.","signature":"`+secret+`"}}`,
		called("run_terminal_command_v2", "completed", "", `{"command":"make fire","cwd":"/srv/kiln"}`,
			`{"output":"no gas left\n","exitCodeV2":2}`),
		called("codebase_search", "completed", "", `{"query":"gas valve","repositoryInfo":{"repoOwner":"`+secret+`"}}`,
			`{"codeResults":[{"codeBlock":{"relativeWorkspacePath":"valve.py","contents":"open the valve"}}]}`),
		called("edit_file_v2", "completed", "", `{"relativeWorkspacePath":"/srv/kiln/cone.txt"}`,
			`{"beforeContentId":"composer.content.1","afterContentId":"composer.content.2"}`),
		called("edit_file_v2", "completed", "", `{"relativeWorkspacePath":"stray.txt"}`, `{"afterContentId":"other"}`),
		called("search_replace", "completed", `{"file_path":"dos.txt","old_string":"b","new_string":"c"}`, "",
			`{"contentsAfterEdit":"a\r\nc\r\n","diff":{"chunks":[{"diffString":"  a\r\n- b\r\n+ c\r\n  ","newStart":1}]}}`),
		called("write", "completed", `{"file_path":"new.txt","contents":"fresh clay\n"}`, "",
			`{"contentsAfterEdit":"fresh clay\n","diff":{"chunks":[{"diffString":"+ fresh clay\n  ","newStart":1}]}}`),
		`{"type":2,"toolFormerData":{"name":"write","status":"completed","userDecision":"rejected",
			"rawArgs":{"file_path":"no.txt","contents":"x"},"result":{"afterContentId":"composer.content.2"}}}`,
		called("todo_write", "completed", `{"merge":true,"todos":[{"id":"1","status":"completed"}]}`, "",
			`{"finalTodos":[{"id":"1","content":"Order gas","status":"completed"}]}`),
		called("task_v2", "completed", "", `{"description":"Count tiles","prompt":"Count the tiles."}`, `{"agentId":"helper"}`),
		"", "not JSON "+secret,
		`{"type":2,"text":"It is out of gas.","tokenCount":{"inputTokens":700,"outputTokens":80}}`,
		`{"type":1,"text":"The task has ended.","isSimulatedMsg":true}`,
		called("read_file_v2", "loading", "", `{"targetFile":"log.txt"}`, ""))
	e.chat("helper", `,"subagentInfo":{"parentComposerId":"editor","subagentTypeName":"explore"}`,
		typed("Count the tiles."), answered("Forty."))
	e.chat("orphan", `,"subagentInfo":{"parentComposerId":"gone"}`, typed("Count the pots."))
	e.chat("draft", "")
	e.set("composerData:damaged", "{")
	e.set("composerData:inline", `{"createdAt":1700000000000,"conversation":[`+typed("An old question.")+`,`+
		answered("An old answer.")+`]}`)
	e.chat("chunked", `,"createdAt":1790000000000`)
	e.set("composerConvHeaders:chunked:000001", `[{"bubbleId":"a"}]`)
	e.set("composerConvHeaders:chunked:000000", `[{"bubbleId":"z"}]`)
	e.set("bubbleId:chunked:z", typed("A new question."))
	e.set("bubbleId:chunked:a", answered("A new answer."))
}

type cli struct{ database }

func newCLI(t testing.TB, root, id string) cli {
	return cli{newDatabase(t, root+"/chats/0/"+id+"/store.db",
		`CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT)`)}
}

// blob returns the id as a state has it.
func (c cli) blob(data string) string {
	id := sha256.Sum256([]byte(data))
	c.put("blobs", hex.EncodeToString(id[:]), data)
	return string(id[:])
}

// messages returns field 1 of a state or an archive.
func (c cli) messages(messages ...string) (fields string) {
	for _, message := range messages {
		fields += field(1, c.blob(message))
	}
	return fields
}

// commit makes a state the newest. members starts with a comma.
func (c cli) commit(id, members, state string) {
	meta := fmt.Sprintf(`{"agentId":%q,"latestRootBlobId":"%x","createdAt":1790000000000,"blobEncryptionKey":%q%s}`,
		id, c.blob(state), secret, members)
	c.put("meta", "0", hex.EncodeToString([]byte(meta)))
}

func field(number protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
}

func varint(number protowire.Number, value uint64) string {
	return string(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), value))
}

func asked(query string) string {
	return `{"role":"user","content":[{"type":"text","text":` + quote("<user_query>\n"+query+"\n</user_query>") + `}]}`
}

func replied(text string) string { return `{"role":"assistant","content":` + quote(text) + `}` }

func returned(id, name, result string) string {
	return fmt.Sprintf(`{"role":"tool","content":[{"type":"tool-result","toolCallId":%q,"toolName":%q,"result":%q}]}`,
		id, name, result)
}

func writeCLISample(t testing.TB, root string) {
	c := newCLI(t, root, "cli")
	c.commit("cli", "", c.messages(asked("An abandoned turn.")))
	archive := c.messages(
		`{"role":"user","content":"<user_info>OS: linux</user_info>"}`, asked("Fire the kiln."),
		`{"role":"assistant","content":[{"type":"redacted-reasoning","data":"`+secret+`"},
			{"type":"reasoning","text":"Try it.","signature":"`+secret+`"},
			{"type":"tool-call","toolCallId":"c1","toolName":"Shell","args":{"command":"make fire"}},
			{"type":"tool-call","toolCallId":"c2","toolName":"StrReplace",
				"args":{"path":"/srv/kiln/gas.txt","old_string":"off","new_string":"on"}}]}`,
		returned("c2", "StrReplace", "Updated."), returned("c1", "Shell", "no gas left"),
	) + field(2, "The gas was off.")
	shell := field(2, field(57, "c1"), field(1, field(2, field(2, varint(3, 7)))))
	edit := field(2, field(57, "c2"),
		field(12, field(2, field(1, field(1, "/srv/kiln/gas.txt"), field(6, "gas off\n"), field(7, "gas on\n")))))
	turns := field(8, c.blob(field(1, field(1, c.blob(field(1, "Fire the kiln."))),
		field(2, c.blob(shell)), field(2, c.blob(edit))))) +
		field(8, c.blob(field(2, field(1, c.blob(field(1, "ls pots"))), field(2, c.blob(field(1, "jug")))))) +
		field(8, c.blob(field(1, field(1, c.blob(field(1, "Go on.")+varint(5, 1))))))
	inner := field(1, c.messages(asked("Weigh the clay."), replied("Nine kilos."))) + varint(2, 1790000001000)
	c.commit("cli", `,"name":"First firing"`, field(13, c.blob(archive))+turns+
		c.messages(`{"role":"system","content":"You help."}`,
			`{"role":"user","content":"The gas was off.","providerOptions":{"cursor":{"isSummary":true}}}`,
			asked("Go on."), replied("It burns."))+
		field(9, "file:///srv/kiln")+field(19, "glaze")+field(16, field(1, "weigher"), field(2, inner)))

	child := newCLI(t, root, "counter")
	child.commit("counter", `,"subagentInfo":{"parentAgentId":"cli","typeName":"explore"}`,
		child.messages(asked("Count the shelves."), replied("Three.")))
	newCLI(t, root, "unused").commit("unused", "", "")
}
