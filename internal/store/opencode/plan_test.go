package opencode

import (
	"strings"
	"testing"

	"acpfs/internal/sqlitefile"
	"acpfs/internal/store/storetest"
	"acpfs/safeopen"
)

// A sort would copy every byte of a session, and a scan would read other sessions.
func TestABatchIsReadInTheOrderOfTheClientsIndexes(t *testing.T) {
	d := newDatabase(safeopen.Root(storetest.Sample(t, "opencode")), "opencode.db")
	for _, count := range []int{1, 2, 32} {
		steps, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]string, error) {
			detail := func(row sqlitefile.Row) string { return row.Text(3) }
			return sqlitefile.Rows(r, detail, "EXPLAIN QUERY PLAN "+storedQuery(count))
		})
		check(t, err)
		plan := strings.Join(steps, "\n")
		if len(steps) != 2 || strings.Count(plan, "SEARCH") != 2 {
			t.Errorf("the plan for %d messages is\n%s", count, plan)
		}
	}
}
