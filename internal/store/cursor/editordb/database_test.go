package editordb

import (
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store"
	"acpfs/internal/synth"
	"acpfs/safeopen"
)

func emptyDatabase(t *testing.T) *Database {
	dir := t.TempDir()
	conn, err := sqlite3.Open(dir + "/state.vscdb")
	synth.Must(err)
	synth.Must(conn.Exec(`CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
		CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`))
	synth.Must(conn.Close())
	return New(safeopen.Root(dir), "state.vscdb", store.Nowhere)
}

func TestEveryQueryGoesByKey(t *testing.T) {
	d := emptyDatabase(t)
	for _, query := range []string{valueQuery, valuesQuery, sizesQuery, anyKeyQuery, revisionQuery} {
		steps, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]string, error) {
			return sqlitefile.Rows(r, func(row sqlitefile.Row) string { return row.Text(3) }, "EXPLAIN QUERY PLAN "+query)
		})
		if err != nil || len(steps) != 1 || !strings.HasPrefix(steps[0], "SEARCH") || !strings.Contains(steps[0], "(key") {
			t.Errorf("%s: the plan is %q, %v", query, steps, err)
		}
	}
}

func TestTheLoginsTableCannotBeQueried(t *testing.T) {
	_, err := sqlitefile.Read(emptyDatabase(t).file, func(r *sqlitefile.Reader) ([]string, error) {
		return sqlitefile.Rows(r, firstColumn, "SELECT value FROM ItemTable")
	})
	if err == nil || !strings.Contains(err.Error(), "prohibited") {
		t.Errorf("got %v, want a refusal", err)
	}
}
