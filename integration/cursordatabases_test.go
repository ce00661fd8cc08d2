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
