package opencode

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
	"acpfs/internal/testkit/storetest"
	"acpfs/safeopen"
)

const rawLines = "sessions/ses_1/whole/raw.jsonl"

// addAnything adds a message or two of any sort that bears on its neighbours' lines.
func addAnything(o *generate.OpenCode) {
	switch o.IntN(6) {
	case 0:
		o.Prompt(o.Words(20))
	case 1:
		o.Part(o.Message("user"), `{"type":"text","synthetic":true,"text":"`+userCommandNote+`"}`)
		o.Bash("ls", o.Words(20), 0)
	case 2:
		reply := o.Message("assistant")
		o.Prompt("Also this.")
		o.Part(reply, fmt.Sprintf(`{"type":"text","text":"Nearly.","time":{"end":%d}}`, o.NextMilli()))
		o.Complete(reply, "tool-calls")
	case 3:
		o.Answer(o.Words(20))
	default:
		o.Bash("make", o.Words(20), 0)
	}
}

// asOneRun returns the lines that a session would have if it were not cut.
func asOneRun(t *testing.T, dir string) string {
	d := newDatabase(safeopen.Root(dir), "opencode.db")
	headers, err := d.headers(selection{id: "ses_1"})
	check(t, err)
	outline, err := d.outline(look{headers[0], event.Time(time.Now().UnixMilli())}, nil)
	check(t, err)
	whole, err := outline.OpenRun(0, outline.Len())
	check(t, err)
	var lines strings.Builder
	check(t, whole.WriteLines(&lines))
	return lines.String()
}

func TestRunsEndToEndAreTheSessionsLines(t *testing.T) {
	const (
		nth  = `(SELECT %s FROM message ORDER BY time_created LIMIT 1 OFFSET ?1)`
		fork = `UPDATE session SET time_created = ` + nth
		undo = `UPDATE session SET revert = json_object('messageID', ` + nth + `)`
	)
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	defer o.Close()
	o.Session("ses_1", "/srv")
	o.Prompt("Start.")
	o.Answer("Started.")
	for range 150 {
		addAnything(o)
	}
	for range 140 { // so that one run is empty
		o.Prompt("Hello?")
	}
	o.Answer("Yes.")
	for _, at := range []int{10, 63, 64, 65, 66, 67, 127, 128, 129, 130, 131, 250} {
		o.Exec(fmt.Sprintf(fork, "time_created"), at)
		o.Exec(fmt.Sprintf(undo, "id"), 260-at)
		if got, want := storetest.Open(t, Kind, dir).Read(rawLines), asOneRun(t, dir); got != want {
			t.Fatalf("with a fork at message %d, the runs have\n%s\nand not\n%s", at, got, want)
		}
	}
	storetest.CheckPages(t, Kind, dir)
}

func TestAnUndoThatSpansRunsCountsAllItsTurns(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	defer o.Close()
	o.Session("ses_1", "/srv")
	for range 110 {
		o.Prompt("Again.")
		o.Answer("Done.")
	}
	o.Exec(`UPDATE session SET revert = json_object('messageID', (SELECT id FROM message ORDER BY id LIMIT 1 OFFSET 20))`)
	undone := storetest.Open(t, Kind, dir).Read(rawLines)
	checkCounts(t, undone, map[string]int{`"type":"undo"`: 1, `"turns":100`: 1})

	// The next prompt deletes the rows, of which the event table has copies.
	const isUndone = ` >= (SELECT revert ->> 'messageID' FROM session)`
	o.Exec(`CREATE TABLE event (seq integer PRIMARY KEY, aggregate_id, type, data)`)
	o.Exec(`INSERT INTO event SELECT NULL, session_id, 'message.updated.1',
		json_object('info', json_set(data, '$.id', id)) FROM message`)
	o.Exec(`INSERT INTO event SELECT NULL, session_id, 'message.part.updated.1',
		json_object('part', json_set(data, '$.id', id, '$.messageID', message_id), 'time', time_created) FROM part`)
	o.Exec(`INSERT INTO event SELECT NULL, session_id, 'message.removed.1',
		json_object('messageID', id) FROM message WHERE id` + isUndone)
	o.Exec(`DELETE FROM message WHERE id` + isUndone)
	o.Exec(`UPDATE session SET revert = NULL`)
	o.Prompt("Otherwise.")
	o.Answer("As you say.")
	added, hasGrown := strings.CutPrefix(storetest.Open(t, Kind, dir).Read(rawLines), undone)
	if !hasGrown || strings.Count(added, "\n") != 3 {
		t.Errorf("the lines go on with\n%s", added)
	}

	d := newDatabase(safeopen.Root(dir), "opencode.db")
	at := look{header: header{id: "ses_1"}}
	known, err := d.outline(at, nil)
	check(t, err)
	o.Exec(`DELETE FROM event WHERE type != 'message.removed.1'`)
	o.Prompt("Go on.")
	later, err := d.outline(at, known)
	check(t, err)
	if later.Len() != known.Len()+1 {
		t.Errorf("%d messages become %d, so a new one has the events read again", known.Len(), later.Len())
	}
}

func TestPagesKeepTheirNamesAsRunsAreAdded(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(2), dir)
	defer o.Close()
	o.Session("ses_1", "/srv")
	o.Prompt("Start.")
	for range 70 { // the first turn outlasts the first run
		o.Bash("make", "ok", 0)
	}
	var lines, name, page string
	for range 70 {
		addAnything(o)
		tree := storetest.Open(t, Kind, dir)
		now := tree.Read(rawLines)
		if !strings.HasPrefix(now, lines) || name != "" && tree.Read(name) != page {
			t.Fatalf("%s or the lines have changed, from\n%s\nto\n%s", name, lines, now)
		}
		lines = now
		_, positions, _ := strings.Cut(tree.List("sessions/ses_1/pages")[0], "_")
		name = "sessions/ses_1/pages/" + positions
		page = tree.Read(name)
	}
	checkCounts(t, lines, map[string]int{`"type":"title"`: 1, `"type":"opencode"`: 1})
}

func TestARunIsMeasuredByTheClientsIndexes(t *testing.T) {
	for sample, tables := range map[string][]string{
		"opencode": {"message", "part"}, "opencode2": {"session_message", "session_part"},
	} {
		d := newDatabase(safeopen.Root(storetest.Sample(t, sample)), "opencode.db")
		for _, table := range tables {
			steps, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]string, error) {
				detail := func(row sqlitefile.Row) string { return row.Text(3) }
				return sqlitefile.Rows(r, detail, "EXPLAIN QUERY PLAN "+measureQuery(table, 64))
			})
			check(t, err)
			if len(steps) != 1 || !strings.HasPrefix(steps[0], "SEARCH") {
				t.Errorf("the plan for %s is %q", table, steps)
			}
		}
	}
}

func TestLinesOnlyGrowWhileRowsAreRewritten(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	defer o.Close()
	o.Now = time.Now().Add(-30 * time.Minute) // settled, and not abandoned
	o.Session("ses_1", "/srv")
	var lines string
	look := func() {
		t.Helper()
		now := storetest.Open(t, Kind, dir).Read(rawLines)
		if !strings.HasPrefix(now, lines) {
			t.Fatalf("\n%s\nturns into\n%s", lines, now)
		}
		lines = now
	}
	command := func(status, end string) string {
		return fmt.Sprintf(`{"type":"tool","tool":"bash","callID":"a","state":{"status":%q,"input":{"command":"make"},`+
			`"time":{"start":%d%s}}}`, status, o.NextMilli(), end)
	}
	o.Prompt("Build it.")
	reply := o.Message("assistant")
	text := o.Part(reply, `{"type":"text","text":"I will","time":{"start":1}}`)
	look()
	o.Prompt("Quickly.")
	o.Rewrite(text, `{"type":"text","text":"I will build","time":{"start":1}}`)
	call := o.Part(reply, command("pending", ""))
	look()
	o.Rewrite(text, fmt.Sprintf(`{"type":"text","text":"I will build it.","time":{"start":1,"end":%d}}`, o.NextMilli()))
	o.Prompt("And quietly.")
	look()
	o.Rewrite(call, command("running", ""))
	look()
	o.Prompt("And test it.")
	look()
	checkCounts(t, lines, map[string]int{"I will build it.": 1, `"type":"call"`: 1, `"type":"prompt"`: 4})
	o.Rewrite(call, command("running", "")) // which moves its start past the prompt
	look()
	o.Rewrite(call, command("completed", fmt.Sprintf(`,"end":%d`, o.NextMilli())))
	o.Complete(reply, "tool-calls")
	look()
	checkCounts(t, lines, map[string]int{`"type":"result"`: 1, `"type":"reply"`: 1})
}
