//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARecordBeforeFinalNULsShows(t *testing.T) {
	eachStore(t, func(t *testing.T, w writer) {
		w.prompt("the last words")
		dir := w.edit(t, func(log string) string { return strings.TrimSpace(log) + strings.Repeat("\x00", 4096) })
		eachView(t, dir, func(text string) { contains(t, text, "\nthe last words\n", "### Damaged", "4,096 bytes") })
		doctor := try(t, w.root, "acpfs doctor --store .")
		equal(t, "doctor's status", doctor.status, 1)
		contains(t, doctor.stdout, w.id+": damaged in 1 place", "4,096 bytes")
	})
}

func TestAMissingSegmentIsReported(t *testing.T) {
	root, m := newMux(t, 1<<10, "")
	for range 40 {
		m.Prompt("Go on.")
	}
	m.Close()
	check(t, os.Remove(m.Dir+"/events/000002.ndjson"))
	doctor := try(t, root, "acpfs doctor --store .")
	equal(t, "doctor's status", doctor.status, 1)
	contains(t, doctor.stdout, chat+": damaged in 1 place", "segment 000002 is missing")
}

func TestRecordsAfterADamagedEndAreNotHiddenByItsMark(t *testing.T) {
	t.Parallel()
	root, m := newMux(t, 1<<20, "")
	defer m.Close()
	m.Prompt("before")
	m.Raw("\x00\x00\n")
	m.Flush()
	dir := mountStores(t, root).session(chat)
	contains(t, read(t, dir+"/latest.md"), "### Damaged")
	m.Record("mux", "user_message", `{"text":"after"}`)
	m.Flush()
	settle()
	contains(t, read(t, dir+"/latest.md"), "\nbefore\n", "### Damaged", "\nafter\n")
}

func TestASessionThatIsReadInPartIsNamedAndNotItsStore(t *testing.T) {
	root, m := newMux(t, 1<<10, "")
	for range 40 {
		m.Prompt("Go on.")
	}
	m.Close()
	check(t, os.Remove(m.Dir+"/events/000002.ndjson"))
	write(t, m.Dir+"/events/000002.ndjson.zst", "not an archive")
	said := try(t, root, "acpfs --store . cat whole/prompts.jsonl").stderr
	contains(t, said, "sessions/"+filepath.Base(m.Dir)+" cannot be read in full: ")
	lacks(t, said, "are left out")
}

func TestDoctorCountsUnknownTypesOfLine(t *testing.T) {
	root, c := newClaude(t)
	c.Prompt("Hello.")
	c.Raw(strings.Repeat(`{"type":"from-the-future"}`+"\n", 3))
	c.Close()
	contains(t, sh(t, root, "acpfs doctor --store ."), `skipped 3 lines of the unknown type "from-the-future"`)
}

// A later release may keep its history in a form that acpfs does not know, here compressed.
func TestDoctorNamesAFileThatIsNotRead(t *testing.T) {
	said := sh(t, t.TempDir(), `mkdir -p tmp/shop/chats/0e021239; cd tmp/shop/chats
		echo '{"sessionId":"0e021239","messages":[]}' > session-1.json
		echo '{"sessionId":"oks5jc"}' | gzip > 0e021239/oks5jc.jsonl.gz
		acpfs doctor --store ../../..`)
	contains(t, said, "  tmp/shop/chats/0e021239/oks5jc.jsonl.gz looks like history, but is not read")
	lacks(t, said, "session-1.json")
}
