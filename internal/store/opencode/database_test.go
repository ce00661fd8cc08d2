package opencode

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
	"acpfs/internal/testkit/storetest"
	"acpfs/safeopen"
)

// A sort would copy every byte of a session, and a scan would read other sessions.
func TestAMessageIsReadByTheClientsIndexes(t *testing.T) {
	d := newDatabase(safeopen.Root(storetest.Sample(t, "opencode")), "opencode.db")
	steps, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]string, error) {
		detail := func(row sqlitefile.Row) string { return row.Text(3) }
		return sqlitefile.Rows(r, detail, "EXPLAIN QUERY PLAN "+storedQuery)
	})
	check(t, err)
	if plan := strings.Join(steps, "\n"); len(steps) != 2 || strings.Count(plan, "SEARCH") != 2 {
		t.Errorf("the plan is\n%s", plan)
	}
}

func TestMessagesAndPartsKeepTheirOrderAcrossBatches(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	defer o.Close()
	o.Session("ses_1", "/srv")
	var want []string
	for i := range 70 {
		id := o.Message("user")
		want = append(want, id)
		for j := range i % 4 {
			data := fmt.Sprintf(`{"n":"%d.%d"}`, i, j)
			o.Part(id, data)
			want = append(want, data)
		}
	}
	// As in an older schema, no index has the parts in order. Nor has the table.
	o.Exec(`DROP INDEX part_message_id_id_idx`)
	o.Exec(`CREATE INDEX part_message_idx ON part (message_id)`)
	o.Exec(`UPDATE part SET rowid = -rowid`)
	d := newDatabase(safeopen.Root(dir), "opencode.db")
	all, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]entry, error) { return entries(r, "ses_1", nil) })
	check(t, err)
	var got []string
	for m, err := range d.read(all) {
		check(t, err)
		got = append(got, m.id)
		for _, p := range m.parts {
			got = append(got, string(p.data))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAListingIsNotTrustedAfterAChange(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	defer o.Close()
	o.Session("ses_1", "/srv")
	d := newDatabase(safeopen.Root(dir), "opencode.db")
	_, err := d.headers(selection{})
	check(t, err)
	o.Session("ses_2", "/srv")
	o.Exec(`UPDATE session SET parent_id = 'ses_1' WHERE id = 'ses_2'`)
	for _, which := range []selection{{id: "ses_2"}, {parent: "ses_1"}} {
		found, err := d.headers(which)
		check(t, err)
		if len(found) != 1 || found[0].id != "ses_2" {
			t.Errorf("%+v picks %+v", which, found)
		}
	}
}
