//go:build linux

package integration

import (
	"path/filepath"
	"strings"
	"testing"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
)

func TestGeminiRepliesShowOnceAsTheyAreAppendedAgain(t *testing.T) {
	home := t.TempDir()
	const id = "tidetables"
	log := generate.NewGemini(synth.New(1), filepath.Join(home, ".gemini"), "/srv/shop", id)
	log.Prompt("Try the walrus.")
	log.Flush()
	for _, variable := range []string{"HOME=" + home, "GEMINI_CLI_HOME=" + home} {
		contains(t, sh(t, home, `env "$1" acpfs grep walrus`, variable), "sessions/"+id, "Try the walrus.")
	}
	contains(t, sh(t, home, `acpfs --store "$1" grep walrus`, log.Path), "sessions/"+id)

	promptEnd := log.Size
	log.Shell("Asking the narwhal.", "make tusk", "one tusk", 0)
	log.Close()
	whole := read(t, log.Path)
	write(t, log.Path, whole[:promptEnd])
	appended := synth.NewLog(log.Path)
	defer appended.Close()

	mnt := start(t, []string{"env", "HOME=" + home})
	follower := open(t, mnt.session(id, "whole/transcript.md"))
	followed := rest(t, follower)
	pages := map[string]string{}
	for line := range strings.Lines(whole[promptEnd:]) {
		appended.Raw(line)
		appended.Flush()
		settle()
		followed += rest(t, follower)
		for _, name := range names(t, mnt.session(id, "pages")) {
			if pages[name] == "" {
				pages[name] = read(t, mnt.session(id, "pages", name))
			}
		}
	}
	equal(t, "what was followed", followed, read(t, mnt.session(id, "whole/transcript.md")))
	equal(t, "the replies", strings.Count(followed, "narwhal"), 1)
	equal(t, "the results", strings.Count(followed, "one tusk"), 1)
	for name, page := range pages {
		equal(t, name, read(t, mnt.session(id, "pages", name)), page)
	}
}

func TestAGeminiDocumentThatIsHalfWrittenKeepsItsLastState(t *testing.T) {
	document := func(updated, calls string) string {
		return `{"sessionId": "old", "lastUpdated": "` + updated + `", "messages": [
			{"id": "u", "timestamp": "2026-01-01T10:00:00Z", "type": "user", "content": "Try the walrus."},
			{"id": "r", "timestamp": "2026-01-01T10:00:01Z", "type": "gemini", "content": "Looking."` + calls + "}\n]}"
	}
	root := t.TempDir()
	path := filepath.Join(root, "tmp/0a/chats/session-1.json")
	synth.WriteFile(path, document("1", ""))
	mnt := mountStores(t, root)
	follower := open(t, mnt.session("old", "whole/transcript.md"))
	followed := rest(t, follower)
	page := read(t, mnt.session("old", "latest.md"))
	contains(t, page, "walrus")

	next := document("2", `, "toolCalls": [{"id": "c", "name": "count_tusks", "args": {}, "status": "success"}]`)
	for _, written := range []string{"", next[:len(next)/2]} {
		write(t, path, written)
		settle()
		equal(t, "the page", read(t, mnt.session("old", "latest.md")), page)
		equal(t, "what a follower gains", rest(t, follower), "")
	}
	// With no earlier state to show, a command says why.
	fresh := try(t, root, `acpfs --store . cat sessions/old/latest.md`)
	contains(t, fresh.stderr, "not one whole JSON document")

	write(t, path, next)
	settle()
	followed += rest(t, follower)
	contains(t, followed, "count_tusks")
	equal(t, "what was followed", followed, read(t, mnt.session("old", "whole/transcript.md")))
}
