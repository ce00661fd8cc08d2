//go:build linux

package integration

import (
	"path/filepath"
	"testing"

	"acpfs/internal/synth"
)

func TestAnEmptiedGeminiDocumentIsFoundByItsID(t *testing.T) {
	root := t.TempDir()
	synth.WriteFile(filepath.Join(root, "tmp/0a/chats/session-2026-09-21T00-00-4f2a91c0.json"), "")
	emptied := try(t, root, `acpfs --store . cat sessions/4f2a91c0-1111-4111-8111-111111111111/latest.md`)
	contains(t, emptied.stderr, "not one whole JSON document")
	other := try(t, root, `acpfs --store . cat sessions/5f2a91c0-1111-4111-8111-111111111111/latest.md`)
	contains(t, other.stderr, "no such")
}

func TestAGeminiSessionGoesOnInTheDocumentOfACompaction(t *testing.T) {
	document := func(at, said string) string {
		at = `"2026-01-01T` + at + `:00Z"`
		return `{"sessionId": "old", "startTime": ` + at + `, "messages": [
			{"id": ` + at + `, "timestamp": ` + at + `, "type": "user", "content": "` + said + `"}]}`
	}
	root := t.TempDir()
	synth.WriteFile(filepath.Join(root, "tmp/0a/chats/session-1.json"), document("10:00", "Try the walrus."))
	mnt := mountStores(t, root)
	follower := open(t, mnt.session("old", "whole/transcript.md"))
	followed := rest(t, follower)

	later := filepath.Join(root, "tmp/0a/chats/session-2.json")
	for _, written := range []string{document("11:00", "Try the narwhal."), "", `{"sessionId": "old", "mess`} {
		write(t, later, written)
		settle()
		equal(t, "the sessions", len(names(t, filepath.Dir(mnt.session("old")))), 1)
		followed += rest(t, follower)
		contains(t, followed, "walrus", "narwhal")
		equal(t, "what was followed", followed, read(t, mnt.session("old", "whole/transcript.md")))
	}
}
