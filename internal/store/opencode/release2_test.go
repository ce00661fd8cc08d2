package opencode

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

// Sessions of the sample opencode2.
const (
	copiedSession  = "ses_d1efb4524ffeVEGtsFv20eC3ij"
	deletedSession = "ses_d1efb2c6effeur6yfkvkv0wtgj"
	emptySession   = "ses_d1efac8d3ffeYKtbWJw6bQ8L2r"
)

// change runs statements on the database of a store.
func change(t *testing.T, dir, statements string) {
	t.Helper()
	conn, err := sqlite3.Open(filepath.Join(dir, "opencode.db"))
	check(t, err)
	check(t, conn.Exec(`PRAGMA foreign_keys = off; `+statements))
	check(t, conn.Close())
}

// release2Writer writes the rows of the sample's empty session, ten minutes ago.
type release2Writer struct {
	t   *testing.T
	dir string
	now int64
}

func newRelease2Writer(t *testing.T) *release2Writer {
	w := &release2Writer{t, copyOfSample(t, "opencode2"), time.Now().Add(-10 * time.Minute).UnixMilli()}
	change(t, w.dir, `UPDATE session_v2 SET time_created = 1`)
	return w
}

// put makes or rewrites a row. In data, NOW stands for the time.
func (w *release2Writer) put(seq int, kind, data string) {
	w.now += 10
	change(w.t, w.dir, fmt.Sprintf(`INSERT INTO session_message VALUES ('msg_%d', '%s', '%s', %[1]d, %[4]d, %[4]d, '%s')
		ON CONFLICT (id) DO UPDATE SET time_updated = excluded.time_updated, data = excluded.data`,
		seq, emptySession, kind, w.now, strings.ReplaceAll(data, "NOW", fmt.Sprint(w.now))))
}

func (w *release2Writer) read(name string) string {
	return storetest.Open(w.t, Kind, w.dir).Read("sessions/" + emptySession + "/" + name)
}

func TestASessionIsDeletedOnlyIfTheUpgradeIsComplete(t *testing.T) {
	dir := copyOfSample(t, "opencode2")
	isListed := func() bool { return slices.Contains(storetest.Open(t, Kind, dir).List("sessions"), deletedSession) }
	synth.WriteFile(filepath.Join(dir, sessionsDir, "global", deletedSession+".json"), `{"title":"Secret recipe"}`)
	if isListed() {
		t.Error("an older copy brings a deleted session back")
	}
	change(t, dir, `UPDATE kv SET value = '{"phase":"sessions"}'`)
	if !isListed() {
		t.Error("a session that is yet to be copied is not listed")
	}
}

func TestRelease1AddsToACopiedSessionAndBringsNothingBack(t *testing.T) {
	dir := copyOfSample(t, "opencode2")
	change(t, dir, `DELETE FROM session_message WHERE data LIKE '%A loaf now costs 4.%';
		INSERT INTO message (id, session_id, time_created, time_updated, data)
			VALUES ('msg_1', '`+copiedSession+`', 1799071599000, 1799071599000, '{"role":"user"}');
		INSERT INTO part (id, message_id, session_id, time_created, time_updated, data)
			VALUES ('prt_1', 'msg_1', '`+copiedSession+`', 1799071599000, 1799071599000, '{"type":"text","text":"Buns?"}')`)
	text := storetest.Open(t, Kind, dir).Read("sessions/" + copiedSession + "/whole/transcript.md")
	checkCounts(t, text, map[string]int{"Raise the price": 1, "A loaf now costs 4.": 0, "And of a roll?": 1, "Buns?": 1})
	if !strings.HasSuffix(strings.TrimSpace(text), "Buns?") {
		t.Errorf("the newest prompt is not last in\n%s", text)
	}
}

func TestRowsFollowTheirSeqThoughTheClockGoesBack(t *testing.T) {
	w := newRelease2Writer(t)
	w.put(1, "user", `{"time":{},"text":"First."}`)
	w.now -= 60_000
	w.put(2, "assistant", `{"time":{"completed":NOW},"finish":"stop","content":[{"type":"text","text":"Second."}]}`)
	if text := w.read("whole/chat.md"); !strings.HasSuffix(strings.TrimSpace(text), "Second.") {
		t.Errorf("got\n%s", text)
	}
}

func TestRelease2sLinesOnlyGrowWhileATurnIsWritten(t *testing.T) {
	w := newRelease2Writer(t)
	var lines string
	put := func(seq int, kind, data string) {
		t.Helper()
		w.put(seq, kind, data)
		now := w.read("whole/raw.jsonl")
		if !strings.HasPrefix(now, lines) {
			t.Fatalf("%s turns\n%s\ninto\n%s", data, lines, now)
		}
		lines = now
	}
	call := func(id, status string, ended int64) string {
		return fmt.Sprintf(`{"type":"tool","id":%q,"name":"shell","state":{"status":%q,"input":{"command":"make %[1]s"}},`+
			`"time":{"ran":%[3]d,"completed":%d}}`, id, status, w.now/1000*1000+1000, ended)
	}
	w.now = w.now / 1000 * 1000
	ended := w.now + 1500
	const text = `{"time":{"streamed":1},"content":[{"type":"text","text":"Building."},`
	put(1, "user", `{"time":{},"text":"Build it."}`)
	put(2, "assistant", `{"time":{},"content":[{"type":"text","text":""}]}`)
	put(2, "assistant", text+`{"type":"tool","id":"a","name":"shell","state":{"status":"streaming","input":"{"}}]}`)
	put(2, "assistant", text+call("a", "running", 0)+`,`+call("b", "running", 0)+`]}`)
	put(2, "assistant", text+call("a", "running", 0)+`,`+call("b", "completed", ended)+`]}`)
	change(t, w.dir, fmt.Sprintf(`INSERT INTO session_inbox
		VALUES ('msg_3', '%s', 'user', '{"text":"And test it."}', 'steer', 3, %d)`, emptySession, w.now))
	both := text + call("a", "completed", ended+1) + `,` + call("b", "completed", ended) + `],"finish":"tool-calls"}`
	w.now += 2000
	put(2, "assistant", strings.Replace(both, `"streamed":1`, `"streamed":1,"completed":NOW`, 1))
	change(t, w.dir, `DELETE FROM session_inbox`)
	put(3, "user", `{"time":{},"text":"And test it."}`)
	put(4, "compaction", `{"time":{},"status":"running","reason":"auto","summary":"It bu"}`)
	put(4, "compaction", `{"time":{},"status":"completed","reason":"auto","summary":"It builds."}`)
	put(5, "idle", `{"time":{},"outcome":"failed","error":{"message":"No such model.","response":{"body":"crumb"}}}`)
	put(6, "shell", `{"time":{"created":NOW},"command":"ls","status":"running"}`)
	put(6, "shell", `{"time":{"completed":NOW},"command":"ls","status":"exited","output":{"output":"a.out"}}`)
	checkCounts(t, lines, map[string]int{"crumb": 0})
	checkCounts(t, w.read("whole/transcript.md"), map[string]int{
		"And test it.": 1, "mid-turn": 1, "automatic\n\n> It builds.": 1, "No such model.": 1, "a.out": 1,
	})
}

func TestARepliesContentMayBeRowsOfItsOwn(t *testing.T) {
	w := newRelease2Writer(t)
	w.put(1, "assistant", `{"time":{"completed":NOW},"content":[{"type":"text","text":"Stale."}]}`)
	change(t, w.dir, `INSERT INTO session_part VALUES
		('msg_1', '`+emptySession+`', 1, 'text', NULL, 1, 1, '{"type":"text","text":"Two."}'),
		('msg_1', '`+emptySession+`', 0, 'text', NULL, 1, 1, '{"type":"text","text":"One."}')`)
	checkCounts(t, w.read("whole/chat.md"), map[string]int{"Stale.": 0, "One.\n\nTwo.": 1})
}

func TestARulesRefusalIsNotThePersons(t *testing.T) {
	w := newRelease2Writer(t)
	w.put(1, "assistant", `{"time":{"completed":NOW},"content":[{"type":"tool","id":"a","name":"shell","state":`+
		`{"status":"error","error":{"type":"permission.rejected","message":"Permission denied: shell"}}}]}`)
	checkCounts(t, w.read("whole/transcript.md"), map[string]int{"## User": 0, "Permission denied: shell": 1})
}

func TestAMovedFileHasItsOldNameFromTheCall(t *testing.T) {
	w := newRelease2Writer(t)
	w.put(1, "assistant", `{"time":{"completed":NOW},"content":[{"type":"tool","id":"a","name":"patch","state":`+
		`{"status":"completed","input":{"patchText":"*** Update File: x/a\n*** Move to: a\n@@\n-1\n+2\n"},`+
		`"metadata":{"files":[{"file":"a","status":"modified","patch":"--- x/a\n+++ x/a\n@@ -1,1 +1,1 @@\n-1\n+2\n"}]}}}]}`)
	checkCounts(t, w.read("whole/changes.diff"), map[string]int{"rename from x/a\nrename to a\n": 1, "-1\n+2\n": 1})
}

func TestBackgroundCommandsAreProcesses(t *testing.T) {
	tree := storetest.Open(t, Kind, storetest.Sample(t, "opencode2"))
	const dir = "sessions/ses_d1efaae54ffed6jCSpJX1vbAdB/processes/by-id/"
	const ended, unended = dir + "sh_2e105597b001xA19ESNPQkaQYM", dir + "sh_2e105677a0014thKQtgBAvGbi8"
	checkCounts(t, tree.Read(ended+"/info.json"), map[string]int{`"state": "failed"`: 1, `"exitCode": 4`: 1})
	checkCounts(t, tree.Read(unended+"/info.json"), map[string]int{`"state": "unknown"`: 1})
	if got := tree.Read(unended + "/output"); got != "serving\n" {
		t.Errorf("the output is %q", got)
	}
}
