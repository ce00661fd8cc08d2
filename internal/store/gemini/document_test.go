package gemini_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"acpfs/internal/store/gemini"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
	"acpfs/safeopen"
)

func convert(t *testing.T, w io.Writer, root string) error {
	file, err := safeopen.Root(root).Open("document")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return gemini.Kind.Logs.Sessions[1].Convert(w, file)
}

func linesOf(t *testing.T, document string) (string, error) {
	root := t.TempDir()
	synth.WriteFile(filepath.Join(root, "document"), document)
	var lines strings.Builder
	err := convert(t, &lines, root)
	return lines.String(), err
}

func TestADocumentsLinesDoNotDependOnWhereItsReadsEnd(t *testing.T) {
	const tricky = `\\\"]} \\`
	// Reads are of 64 KiB, so each byte of the tricky text comes last in one.
	for padding := 65400; padding < 65536; padding++ {
		said := strings.Repeat("x", padding) + tricky
		var document bytes.Buffer
		compact := `{"sessionId":"s","lastUpdated":"1","messages":[{"id":"r","content":"` + said +
			`","toolCalls":[{"id":1},{"id":[]}],"model":"m"}],"summary":"S","kind":"main"}`
		if err := json.Indent(&document, []byte(compact), "", " "); err != nil {
			t.Fatal(err)
		}
		want := `{"sessionId":"s","kind":"main"}` + "\n" + `{"id":"r","content":"` + said + `","model":"m"}` + "\n" +
			`{"id":"r","model":"m","toolCalls":[{"id":1}]}` + "\n" + `{"id":"r","model":"m","toolCalls":[{"id":[]}]}` + "\n" +
			`{"$set":{"summary":"S"}}` + "\n"
		if got, err := linesOf(t, "\ufeff"+document.String()+"\n"); got != want || err != nil {
			t.Fatalf("with %d bytes before: %v\n%s", padding, err, strings.ReplaceAll(got, "x", ""))
		}
	}
}

func TestADocumentThatIsNotWholeHasNoLines(t *testing.T) {
	const whole = `{"sessionId": "s", "messages": [{"id": "u", "content": "}]}"}, 7], "kind": "main"}`
	broken := []string{whole + "}", "[]", "{}", `{"messages":7}`, `{"messages":[,]}`, `{"messages":[{"a"}]}`, `{"messages":[}]`}
	for size := range len(whole) {
		broken = append(broken, whole[:size])
	}
	for _, document := range broken {
		if lines, err := linesOf(t, document); lines != "" || !strings.Contains(fmt.Sprint(err), "not one whole") {
			t.Errorf("%s gives %q, %v", document, lines, err)
		}
	}
}

func TestALargeDocumentIsNotHeldInMemory(t *testing.T) {
	root := t.TempDir()
	call := `{"id":"c","result":"` + strings.Repeat("plain words ", 4000) + `"}`
	calls := strings.Repeat(call+",", 400) + call // old releases merge the calls of many replies
	synth.WriteFile(filepath.Join(root, "document"), `{"messages":[{"id":"r","toolCalls":[`+calls+`]}]}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := convert(t, io.Discard, root)
	runtime.ReadMemStats(&after)
	if used := int(after.TotalAlloc - before.TotalAlloc); err != nil || used > len(calls)/10 {
		t.Errorf("%d bytes took %d: %v", len(calls), used, err)
	}
}

// document has one prompt at each of some times of one day.
func document(id, more string, times ...string) string {
	var messages []string
	for _, at := range times {
		messages = append(messages, message(at, "2026-01-01T"+at+":00Z", "user", text("At "+at+".")))
	}
	// A later launch has titled it, which moves lastUpdated.
	return fmt.Sprintf(`{"sessionId":%q,"startTime":"2026-01-01T%s:00Z","lastUpdated":"2026-02-02T00:00:00Z",`+
		`"messages":[%s]%s}`, id, times[0], strings.Join(messages, ","), more)
}

func TestPartsAndAgentsInAFolderAndItsCopy(t *testing.T) {
	root := t.TempDir()
	for _, folder := range []string{"0a", "shop"} {
		writeChat(root, folder+"/chats/session-1.json", document("tides", "", "10:00", "10:30"))
		writeChat(root, folder+"/chats/session-2.json", document("tides", "", "10:10", "10:20"))
		writeChat(root, folder+"/chats/session-3.json", document("tides", "", "10:40", "10:50"))
	}
	want := counts{
		transcript:                         {"At 10:00.": 1, "At 10:10.": 0, "At 10:50.": 1},
		"trajectories/session-2/latest.md": {"## From `parent`": 2},
	}
	checkOnlySession(t, root, want)

	writeChat(root, "shop/chats/session-3.jsonl", strings.Replace(header, "T10:00", "T10:40", 1),
		message("v", after, "user", text("At 10:50.")), message("w", after, "user", text("Resumed.")))
	want[transcript]["Resumed."] = 1
	checkOnlySession(t, root, want)
}

func TestAnAgentWhoseSessionIsGoneIsASession(t *testing.T) {
	root := t.TempDir()
	writeChat(root, "shop/chats/gone/helper.json", document("helper", `,"kind":"subagent"`, "10:00"))
	writeChat(root, "shop/.project_root", "/srv/shop")
	checkOnlySession(t, root, counts{
		"latest.md": {"## From `parent`": 1},
		"info.json": {`"id": "helper"`: 1, `"cwd": "/srv/shop"`: 1, `"resume": null`: 1},
	})
}

func TestAnEditorsSessionsShareAnIDAndNothingElse(t *testing.T) {
	root := t.TempDir()
	writeChat(root, "0a/chats/session-1.json", document("a2a-server", "", "10:00", "10:30"))
	writeChat(root, "0a/chats/session-2.json", document("a2a-server", "", "10:10"))
	writeChat(root, "0a/chats/session-3.json", document("a2a-server", "", "10:40"))
	if sessions := storetest.Open(t, gemini.Kind, root).List("sessions"); len(sessions) != 3 {
		t.Errorf("the sessions are %v", sessions)
	}
}

func TestEitherGuessAtADirectoryIsEnough(t *testing.T) {
	for _, directory := range []string{"/srv/shop", `C:\shop`} {
		hash := fmt.Sprintf("%x", sha256.Sum256([]byte(directory)))
		start := strings.Replace(header, "0a", hash, 1)
		want := counts{"info.json": {`"cwd": ` + synth.Quote(directory): 1}}

		trusted := t.TempDir()
		writeChat(trusted, hash+"/chats/session-1.jsonl", start, message("u", after, "user", text("Go.")))
		synth.WriteFile(filepath.Join(trusted, "trustedFolders.json"), "{"+synth.Quote(directory)+`:"TRUST_FOLDER"}`)
		checkOnlySession(t, trusted, want)

		read := t.TempDir()
		args := `{"file_path":` + synth.Quote(directory+"/src/cart.py") + `}`
		writeChat(read, hash+"/chats/session-1.jsonl", start, called("read_file", args, "text"))
		checkOnlySession(t, read, want)
	}
}
