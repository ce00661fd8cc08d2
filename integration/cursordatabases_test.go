//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

func writeDatabase(t *testing.T, path, statements string) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	conn, err := sqlite3.Open(path)
	check(t, err)
	check(t, conn.Exec(statements))
	check(t, conn.Close())
}

const cursorEditorRows = `CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
INSERT INTO cursorDiskKV VALUES
	('composerData:` + cursorID + `', '{"name":"Crazing","fullConversationHeadersOnly":[{"bubbleId":"a"},{"bubbleId":"b"}]}'),
	('bubbleId:` + cursorID + `:a', '{"type":1,"text":"Why is the glaze crazing?"}'),
	('bubbleId:` + cursorID + `:b', '{"type":2,"toolFormerData":{"name":"run_terminal_cmd","status":"completed",
		"params":{"command":"make tiles"},"result":{"output":"twelve cracked"}}}')`

func TestCursorsEditorAndItsTranscriptsAreOneHistory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c, _ := newCursor(dir + "/.cursor")
	c.Close()
	writeDatabase(t, dir+"/.config/Cursor/User/globalStorage/state.vscdb", cursorEditorRows)
	const acpfs = "HOME=$PWD XDG_CONFIG_HOME= acpfs "

	if names := strings.Fields(sh(t, dir, acpfs+"ls sessions")); len(names) != 1 {
		t.Errorf("the sessions are %v", names)
	}
	contains(t, sh(t, dir, acpfs+"cat index/sessions.tsv"), "Crazing")
	page := sh(t, dir, acpfs+"cat sessions/"+cursorID+"/whole/transcript.md")
	for _, text := range []string{"Why is the glaze crazing?", "make tiles", "twelve cracked"} {
		if strings.Count(page, text) != 1 {
			t.Errorf("want %q once in\n%s", text, page)
		}
	}
	if report := sh(t, dir, acpfs+"doctor || true"); strings.Contains(report, "is not read") {
		t.Errorf("doctor says\n%s", report)
	}
}

func TestCursorsDatabasesCanBeNamedByThemselves(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeDatabase(t, dir+"/editor.bak", cursorEditorRows)
	contains(t, sh(t, dir, "acpfs --store editor.bak grep cracked"), cursorID, "twelve cracked")

	writeDatabase(t, dir+"/cli.bak", `CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
		CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB);
		INSERT INTO meta VALUES ('0', hex('{"agentId":"mulch","latestRootBlobId":"01"}'));
		INSERT INTO blobs VALUES ('01', x'0a0102'), ('02', '{"role":"user","content":"How much bark?"}')`)
	contains(t, sh(t, dir, "acpfs --store cli.bak cat sessions/mulch/latest.md"), "How much bark?")
}

// numbers makes a table of 8,000 messages of 6 KB. Every 40th is a prompt.
const numbers = `CREATE TEMP TABLE numbers AS
	WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 7999)
	SELECT i, i % 40 = 0 AS isPrompt, 'Message ' || i || '.' || iif(i % 40, printf('%.6000c', 'x'), '') AS text FROM n;`

const longEditorChat = numbers + `CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
	INSERT INTO cursorDiskKV SELECT 'bubbleId:long:' || i, json_object('type', 2 - isPrompt, 'text', text) FROM numbers;
	INSERT INTO cursorDiskKV SELECT 'composerData:long', json_object('name', 'Long', 'fullConversationHeadersOnly',
		json_group_array(json_object('bubbleId', '' || i, 'type', 2 - isPrompt))) FROM numbers`

// longCLIChat has ids of two bytes. A message's is its number, and its turn's and that one's prompt's follow from it.
const longCLIChat = numbers + `CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
	CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB);
	INSERT INTO meta VALUES ('0', hex('{"agentId":"long","name":"Long","latestRootBlobId":"ffff"}'));
	INSERT INTO blobs SELECT printf('%04x', i), json_object('role', iif(isPrompt, 'user', 'assistant'), 'content', text)
		FROM numbers;
	INSERT INTO blobs SELECT printf('%04x', 10000 + i), unhex(printf('0a040a02%04x', 20000 + i)) FROM numbers WHERE isPrompt;
	INSERT INTO blobs SELECT printf('%04x', 20000 + i), char(10, length(text)) || text FROM numbers WHERE isPrompt;
	INSERT INTO blobs SELECT 'ffff',
		unhex(group_concat(printf('0a02%04x', i) || iif(isPrompt, printf('4202%04x', 10000 + i), ''), '')) FROM numbers`

func TestTheNewestPageOfACursorChatReadsItsEnd(t *testing.T) {
	t.Parallel()
	for name, rows := range map[string]string{"globalStorage/state.vscdb": longEditorChat, "chats/0/long/store.db": longCLIChat} {
		dir := t.TempDir()
		writeDatabase(t, filepath.Join(dir, name), rows)
		m := mountStores(t, dir)
		m.readsAtMost(t, 3<<20, "the newest page of 50 MB in "+name, func() {
			contains(t, read(t, m.session("long", "latest.md")), "Message 7999.")
		})
	}
}
