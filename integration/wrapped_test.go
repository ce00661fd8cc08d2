//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
)

// wrappedChat writes a chat of so many prompts, each of 8 KiB, into Claude Code's store and
// acpmux's. Its last prompt says LASTWORD. It returns the wrapper's directory.
func wrappedChat(t *testing.T, claude, mux string, prompts int) string {
	t.Helper()
	const line = `{"seq":%d,"at":%d,"dir":"mux","kind":"user_message","msg":{"text":%q}}` + "\n"
	var inner, outer strings.Builder
	for i := range prompts {
		at := january(5).Add(time.Duration(i) * time.Minute)
		text := strings.Repeat("tidal range ", 8<<10/12)
		if i == prompts-1 {
			text = "LASTWORD"
		}
		inner.WriteString(spoken("/p", at, text))
		fmt.Fprintf(&outer, line, i+1, at.UnixMilli(), text)
	}
	const meta = `{"schema":"acpmux.session.v1","id":"outer","family":"claude","createdAt":%d,"agentSessionId":"inner"}`
	dir := mux + "/sessions/outer"
	writeDated(t, claude+"/projects/p/inner.jsonl", inner.String(), january(9))
	writeDated(t, dir+"/session.json", fmt.Sprintf(meta, january(5).UnixMilli()), january(9))
	writeDated(t, dir+"/events/000001.ndjson", outer.String(), january(9))
	return dir
}

// sessionsWithLastWord returns the sessions in which grep finds it, sorted, on one line.
func sessionsWithLastWord(t *testing.T, claude, mux string) string {
	t.Helper()
	return sh(t, "/", `acpfs grep --store "$1" --store "$2" -l LASTWORD | cut -d/ -f2 | sort | xargs`, claude, mux)
}

func TestALongWrappedChatIsFoundOnce(t *testing.T) {
	claude, mux := t.TempDir(), t.TempDir()
	wrappedChat(t, claude, mux, 1200) // each log is over 9 MiB
	equal(t, "held", sessionsWithLastWord(t, claude, mux), "outer")

	// Far from both ends, one prompt is moved to a time at which the wrapper logged nothing.
	path := claude + "/projects/p/inner.jsonl"
	write(t, path, strings.Replace(read(t, path), "T22:00:00Z", "T22:00:30Z", 1))
	equal(t, "used elsewhere", sessionsWithLastWord(t, claude, mux), "inner outer")
}

func TestAnArchivedWrappedChatIsFoundOnce(t *testing.T) {
	claude, mux := t.TempDir(), t.TempDir()
	synth.Archive(wrappedChat(t, claude, mux, 5))
	equal(t, "hits", sessionsWithLastWord(t, claude, mux), "outer")
}

func TestAWrapperThatWasCompactedBeforeItWasArchivedHidesNothing(t *testing.T) {
	claude, mux := t.TempDir(), t.TempDir()
	dir := wrappedChat(t, claude, mux, 5)
	write(t, dir+"/events/compacted.json", "{}")
	synth.Archive(dir)
	equal(t, "hits", sessionsWithLastWord(t, claude, mux), "inner outer")
}
